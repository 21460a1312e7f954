// Every pipeline, without its edges.
MATCH (pipeline:Pipeline)
RETURN pipeline.id AS id, pipeline {.namespace, .owner, .ownerEmail} AS properties
