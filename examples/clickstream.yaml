version: "3.0"

pipeline:
  name: clickstream
  namespace: shop.web
  description: Lands the web shop's page views from Kafka.
  owner: {name: Web platform, email: web@shop.example}

streamingInput:
  - name: web_events
    format: kafka
    options:
      kafka.bootstrap.servers: kafka.shop.example:9092
      subscribe: web.page_views

transformation:
  - name: page_views
    select:
      from: web_events
      columns:
        - "get_json_object(cast(value as string), '$.customer') as customer_id"
        - "get_json_object(cast(value as string), '$.path') as page"
        - "timestamp as viewed_at"
    tags: [behavioural]

streamingOutput:
  - name: page_views
    format: parquet
    path: s3a://shop-lake/web/page_views/
    outputMode: append
    checkpointLocation: s3a://shop-lake/checkpoints/page_views
