version: "3.0"

pipeline:
  name: churn_features
  namespace: shop.ml
  description: Features for the churn model, which name nobody.
  owner: {name: ML engineering, email: ml@shop.example}
  schedule: "0 7 * * *"

input:
  # The table is mounted under another path here, so its producer is named by URN.
  - name: customer_history
    format: delta
    path: /mnt/training/customer_360
    tags: [pii]
    meta:
      upstream: teckel://shop.marketing/customer_360

transformation:
  - name: churn_features
    select:
      from: customer_history
      columns:
        - "sha2(email, 256) as customer_key"
        - region
        - lifetime_value
        - page_views
        - "datediff(current_date(), last_order) as days_since_order"
    tags: [pseudonymous]
    removeTags: [pii]

output:
  - name: churn_features
    format: parquet
    path: s3://shop-ml/features/churn
    mode: overwrite

exposures:
  - name: churn_model
    type: ml
    depends_on: [churn_features]
