version: "3.0"

pipeline:
  name: revenue
  namespace: shop.finance
  description: Revenue by day and region, for the warehouse.
  owner: {name: Finance analytics, email: finance-data@shop.example}
  schedule: "0 4 * * *"
  catalog: {target: datahub, namespace: finance.revenue}

input:
  - name: sales_orders
    format: delta
    path: s3://shop-lake/sales/orders

  - name: crm_customers
    format: delta
    path: s3://shop-lake/crm/customers
    tags: [pii]

transformation:
  - name: customer_orders
    join:
      left: sales_orders
      right:
        - name: crm_customers
          type: left
          on: ["sales_orders.customer_id = crm_customers.customer_id"]

  - name: daily_revenue
    group:
      from: customer_orders
      by: [order_date, region]
      agg:
        - "sum(amount) as revenue"
        - "count(distinct email) as buyers"
    tags: [aggregated]
    removeTags: [pii]

output:
  - name: daily_revenue
    format: jdbc
    path: finance.daily_revenue
    mode: overwrite
    options:
      url: jdbc:postgresql://warehouse.shop.example/analytics
      dbtable: finance.daily_revenue

exposures:
  - name: revenue_dashboard
    type: dashboard
    url: https://bi.shop.example/dashboards/revenue
    maturity: high
    owner: {name: Finance leadership, email: cfo-office@shop.example}
    depends_on: [daily_revenue]
