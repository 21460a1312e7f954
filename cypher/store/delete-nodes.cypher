// Deletes nodes with their edges.
UNWIND $rows AS id
MATCH (n:Labels {id: id})
DETACH DELETE n
