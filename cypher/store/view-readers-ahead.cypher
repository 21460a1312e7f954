// What reads these nodes directly, and what reads those that follow them closely. It saves a round trip for each step.
UNWIND $ids AS id
MATCH (:Asset|Dataset {id: id})<-[:DEPENDS_ON*0..24]-(node)
WITH DISTINCT node
WHERE node:Asset|Dataset|Exposure
RETURN node.id AS id, [(node)<-[:DEPENDS_ON]-(reader:Asset|Dataset|Exposure) | reader.id] AS readers
