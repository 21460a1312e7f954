// These pipelines, what they declare, and its columns.
UNWIND $ids AS id
MATCH (pipeline:Pipeline {id: id})-[:DECLARES|HAS_COLUMN|HAS_UNKNOWN_COLUMNS*0..2]->(n)
WITH DISTINCT n
RETURN labels(n) AS labels, properties(n) AS properties,
       [(n)-[edge]->(to) WHERE type(edge) IN $types | [type(edge), to.id, labels(to), properties(edge)]] AS edges
