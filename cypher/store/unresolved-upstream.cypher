// The places at or above a node where what feeds it is not known.
MATCH (:Asset|Dataset|Exposure {id: $id})-[:DEPENDS_ON*0..]->(node)
WITH DISTINCT node
WHERE node:Unresolved OR (node:Input AND node.unlocated)
RETURN node.id AS id, CASE WHEN node:Unresolved THEN 'unresolved-reference' ELSE 'unresolved-location' END AS kind
ORDER BY id
