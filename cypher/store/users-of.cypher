// Who reads and writes these datasets, or waits for these unresolved URNs.
UNWIND $ids AS id
MATCH (n:Dataset|Asset {id: id})
RETURN id,
       [(n)<-[:DEPENDS_ON]-(reader:Asset|Exposure) | [reader.id, reader.declaredTags, reader.columnTags]] AS readers,
       [(n)-[:DEPENDS_ON]->(writer:Asset)<-[:DECLARES]-(p:Pipeline) | [writer.id, p.id, writer.columnTags]] AS writers
