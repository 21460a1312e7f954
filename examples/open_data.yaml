version: "3.0"

pipeline:
  name: open_data
  namespace: shop.public
  description: Monthly figures for each region, published to anyone.
  owner: {name: Communications, email: press@shop.example}
  schedule: "0 8 1 * *"

input:
  - name: revenue_by_day
    format: jdbc
    path: finance.daily_revenue
    options:
      url: jdbc:postgresql://warehouse.shop.example:5432/analytics
      dbtable: finance.daily_revenue

transformation:
  - name: regional_sales
    sql:
      views: [revenue_by_day]
      query: |
        SELECT trunc(order_date, 'MM') AS month, region, sum(revenue) AS revenue
        FROM revenue_by_day
        GROUP BY 1, 2

output:
  - name: regional_sales
    format: csv
    path: s3://shop-public/regional_sales
    mode: overwrite
