// These pipelines and all that they feed, each with the pipelines that it reads.
UNWIND $ids AS id
MATCH (:Pipeline {id: id})<-[:READS_FROM*0..]-(pipeline:Pipeline)
WITH DISTINCT pipeline
RETURN pipeline.id AS id, [(pipeline)-[:READS_FROM]->(read) | read.id] AS reads
