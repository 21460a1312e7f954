// Which of these ids exist.
UNWIND $ids AS id
MATCH (node:Asset|Dataset|Exposure|Pipeline {id: id})
RETURN DISTINCT id, node:Pipeline AS isPipeline
