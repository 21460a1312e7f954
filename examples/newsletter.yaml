version: "3.0"

pipeline:
  name: newsletter
  namespace: shop.marketing
  description: The audience of the weekly newsletter.
  owner: {name: Marketing data, email: marketing-data@shop.example}
  schedule: "0 6 * * 1"

input:
  - name: known_customers
    format: delta
    path: s3://shop-lake/marketing/customer_360
    tags: [pii]

transformation:
  - name: subscribers
    where:
      from: known_customers
      filter: "accepts_marketing = true"

  - name: audience
    select:
      from: subscribers
      columns:
        - email
        - full_name
        - "case when lifetime_value > 500 then 'loyal' else 'regular' end as segment"

output:
  - name: audience
    format: csv
    path: s3://shop-exports/newsletter/audience
    mode: overwrite

exposures:
  - name: mailing_service
    type: application
    url: https://mail.shop.example/audiences/weekly
    depends_on: [audience]
