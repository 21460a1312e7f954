// The first pipelines by id. The index gives them in order, so a large store costs no more than a small one.
MATCH (pipeline:Pipeline)
WHERE pipeline.id IS NOT NULL
WITH pipeline
ORDER BY pipeline.id
LIMIT $limit
RETURN pipeline.id AS id, pipeline.name AS name, pipeline.owner AS owner,
       coalesce(pipeline.tablesOnly, false) AS tablesOnly,
       [(pipeline)-[:READS_FROM]->(read:Pipeline) | read.id] AS reads,
       COUNT { (pipeline)-[:DECLARES|DECLARES_TABLE]->(:Input|Output|Exposure|Dataset) } AS ends
