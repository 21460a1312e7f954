// Every pipeline, by what an export's scope may call it.
MATCH (pipeline:Pipeline)
WHERE pipeline.id IS NOT NULL
RETURN pipeline.id AS id, pipeline.namespace AS namespace, pipeline.name AS name
