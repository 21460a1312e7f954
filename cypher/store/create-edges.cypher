// Creates edges of one type. A row is [from, [[to, n], ...]], where n picks the edge's properties from $properties.
UNWIND $rows AS row
MATCH (from:FromLabel {id: row[0]})
UNWIND row[1] AS end
MATCH (to:ToLabel {id: end[0]})
CREATE (from)-[edge:EDGE_TYPE]->(to)
SET edge = $properties[end[1]]
