// The nodes of one column of an asset, or of a dataset's readers and writers. A join's `a.id` also answers to `id`.
MATCH (target:Asset|Dataset {id: $id})
UNWIND CASE WHEN target:Dataset THEN [(target)-[:DEPENDS_ON]-(user:Asset) | user] ELSE [target] END AS holder
UNWIND holder.columnIds + [(holder)-[:HAS_COLUMN]->(own) | own.id] AS id
MATCH (node:Column {id: id})
WHERE node.inferred IS NULL AND '.' + toLower(node.name) ENDS WITH '.' + toLower($column)
RETURN DISTINCT id, node.name AS name
