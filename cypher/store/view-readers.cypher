// What reads each of these nodes directly.
UNWIND $ids AS id
MATCH (node:Asset|Dataset {id: id})
RETURN id, [(node)<-[:DEPENDS_ON]-(reader:Asset|Dataset|Exposure) | reader.id] AS readers
