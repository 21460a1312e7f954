version: "3.0"

pipeline:
  name: orders
  namespace: shop.sales
  description: Totals the lines of each paid order.
  owner: {name: Sales engineering, email: sales-eng@shop.example}
  schedule: "0 * * * *"

input:
  - name: raw_orders
    format: json
    path: s3://shop-landing/checkout/orders/dt=*/*.json
    tags: [finance]

  - name: raw_order_lines
    format: json
    path: s3://shop-landing/checkout/order_lines/dt=*/*.json
    tags: [finance]

transformation:
  - name: paid_orders
    where:
      from: raw_orders
      filter: "payment_state = 'paid'"

  - name: order_totals
    group:
      from: raw_order_lines
      by: [order_id]
      agg:
        - "sum(quantity * unit_price) as amount"
        - "count(1) as line_count"

  - name: orders_with_totals
    join:
      left: paid_orders
      right:
        - name: order_totals
          type: inner
          on: ["paid_orders.order_id = order_totals.order_id"]

  - name: orders
    select:
      from: orders_with_totals
      columns:
        - paid_orders.order_id
        - paid_orders.customer_id
        - "to_date(paid_orders.placed_at) as order_date"
        - order_totals.amount
        - order_totals.line_count

output:
  - name: orders
    format: delta
    path: s3://shop-lake/sales/orders
    mode: overwrite
