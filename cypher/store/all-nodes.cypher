// Every traced node with a label, and its traced edges of the given types.
MATCH (n:{{labels}})
WHERE n.id IS NOT NULL AND n.inferred IS NULL
RETURN labels(n) AS labels, properties(n) AS properties,
       [(n)-[edge]->(to) WHERE type(edge) IN $types AND edge.inferred IS NULL |
         [type(edge), to.id, labels(to), properties(edge)]] AS edges
