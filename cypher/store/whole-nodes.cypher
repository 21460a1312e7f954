// The nodes with these ids, traced or inferred, and all their edges of the given types.
UNWIND $ids AS id
MATCH (n:{{labels}} {id: id})
RETURN labels(n) AS labels, properties(n) AS properties,
       [(n)-[edge]->(to) WHERE type(edge) IN $types | [type(edge), to.id, labels(to), properties(edge)]] AS edges
