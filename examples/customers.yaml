version: "3.0"

pipeline:
  name: customers
  namespace: shop.crm
  description: Copies the CRM's customers to the lake, cleaned and without closed accounts.
  owner: {name: CRM team, email: crm@shop.example}
  schedule: "0 2 * * *"

input:
  - name: raw_customers
    format: jdbc
    path: public.customers
    options:
      url: "jdbc:postgresql://${CRM_HOST:crm-db.shop.example}/crm"
      dbtable: public.customers
      password: "{{secrets.crm_password}}"
    description: One row for each account.
    tags: [pii, crm]
    columns:
      - {name: customer_id, constraints: [not_null, unique]}
      - {name: email, tags: [pii], description: Where receipts are sent.}
      - {name: full_name, tags: [pii]}
      - {name: phone, tags: [pii]}
      - {name: region}
      - {name: signed_up_at}

transformation:
  - name: open_accounts
    where:
      from: raw_customers
      filter: "status <> 'closed'"

  - name: customers
    select:
      from: open_accounts
      columns:
        - customer_id
        - "lower(trim(email)) as email"
        - full_name
        - region
        - signed_up_at
        - accepts_marketing

output:
  - name: customers
    format: delta
    path: s3://shop-lake/crm/customers
    mode: overwrite
    freshness: PT24H
