version: "3.0"

pipeline:
  name: customer_360
  namespace: shop.marketing
  description: One row for each customer, with what they bought and viewed.
  owner: {name: Marketing data, email: marketing-data@shop.example}
  schedule: "0 5 * * *"

input:
  - name: profiles
    format: delta
    path: s3://shop-lake/crm/customers
    tags: [pii]

  - name: purchases
    format: delta
    path: s3://shop-lake/sales/orders

  - name: visits
    format: parquet
    path: s3://shop-lake/web/page_views/*.parquet

transformation:
  - name: customer_360
    sql:
      views: [profiles, purchases, visits]
      query: |
        WITH spending AS (
          SELECT customer_id, sum(amount) AS lifetime_value, max(order_date) AS last_order
          FROM purchases GROUP BY customer_id
        ), browsing AS (
          SELECT customer_id, count(*) AS page_views FROM visits GROUP BY customer_id
        )
        SELECT p.*, s.lifetime_value, s.last_order, b.page_views
        FROM profiles p
        LEFT JOIN spending s ON s.customer_id = p.customer_id
        LEFT JOIN browsing b ON b.customer_id = p.customer_id

output:
  - name: customer_360
    format: delta
    path: s3://shop-lake/marketing/customer_360
    mode: overwrite

exposures:
  - name: churn_training
    type: pipeline
    depends_on: [customer_360]
    meta: {pipeline_id: shop.ml}
