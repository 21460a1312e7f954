// These nodes as a diagram shows them, each with what it reads.
UNWIND $ids AS id
MATCH (node:Asset|Dataset|Exposure {id: id})
RETURN node {.id, .name, .type, .tags, pipelines: [(pipeline:Pipeline)-[:DECLARES]->(node) | pipeline.id]} AS node,
       [(node)-[:DEPENDS_ON]->(read) | read.id] AS reads
ORDER BY id
