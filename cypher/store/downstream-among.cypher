// The rows of cypher/downstream.cypher for some nodes. The search ends once it has found all $count of them.
MATCH (target:Asset|Dataset|Exposure {id: $id})
CALL (target) {
  MATCH path = (target)<-[:DEPENDS_ON*1..]-(node)
  RETURN node, min(length(path)) AS depth
}
WITH node, depth
WHERE node.id IN $ids
WITH node, depth
LIMIT $count
RETURN node.id AS id, node.name AS name, node.type AS type, depth,
       [(pipeline:Pipeline)-[:DECLARES]->(node) | pipeline.id] AS pipelines, node.tags AS tags, node.owner AS owner
ORDER BY depth, id
