// These assets, exposures and pipelines by owner. Those that have none come last.
UNWIND $ids AS id
MATCH (node:Asset|Exposure|Pipeline {id: id})
WITH DISTINCT node
ORDER BY node.id
RETURN node.owner AS owner, node.ownerEmail AS email, collect(node.id) AS affected
ORDER BY owner, email
