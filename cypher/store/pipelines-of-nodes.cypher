// The pipelines that have a part in these nodes: they declare one, check it, or declare a table's schema.
UNWIND $ids AS id
MATCH (n:Asset|Dataset|Exposure|Pipeline {id: id})
UNWIND [(n)<-[:DECLARES|DECLARES_TABLE*0..1]-(pipeline:Pipeline) | pipeline.id]
       + [(n)<-[:CHECKS]-(:Check)<-[:DECLARES_CHECK]-(pipeline:Pipeline) | pipeline.id] AS pipeline
RETURN DISTINCT pipeline
