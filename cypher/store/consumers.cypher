// The pipelines that these exposures name as their consumers. One that is not ingested has no id.
UNWIND $ids AS id
MATCH (exposure:Exposure {id: id})
WHERE exposure.consumer IS NOT NULL
OPTIONAL MATCH (pipeline:Pipeline)
WHERE pipeline.id = exposure.consumer OR pipeline.namespace = exposure.consumer
RETURN id AS exposure, exposure.consumer AS consumer, pipeline.id AS pipeline, pipeline.owner AS owner
ORDER BY exposure, pipeline
