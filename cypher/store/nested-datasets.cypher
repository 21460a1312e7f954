// The datasets that lie inside or around others, and who reads and writes them. A row is [id, ids around it].
UNWIND $rows AS row
CALL (row) {
  MATCH (near:Dataset) WHERE near.id STARTS WITH row[0] + '/' RETURN near, 'inside' AS place
  UNION ALL
  UNWIND row[1] AS id
  MATCH (near:Dataset {id: id}) RETURN near, 'around' AS place
}
RETURN near.id AS id, place, row[0] AS dataset,
       [(near)<-[:DEPENDS_ON]-(reader:Asset) | reader.id] AS readers,
       [(near)-[:DEPENDS_ON]->(writer:Asset) | writer.id] AS writers
ORDER BY id, dataset
