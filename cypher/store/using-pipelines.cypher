// The pipelines that read or write these datasets, or declare their schemas.
UNWIND $ids AS id
MATCH (dataset:Dataset {id: id})
UNWIND [(dataset)-[:DEPENDS_ON]-()<-[:DECLARES]-(user:Pipeline) | user]
  + [(dataset)<-[:DECLARES_TABLE]-(user:Pipeline) | user] AS pipeline
RETURN DISTINCT pipeline.id AS id
