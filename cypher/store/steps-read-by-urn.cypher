// The transformations of these pipelines that another pipeline reads by URN, with no output in between.
UNWIND $ids AS id
MATCH (pipeline:Pipeline {id: id})-[:DECLARES]->(step:Transformation)<-[:DEPENDS_ON]-(reader:Asset)
WHERE reader:Input OR NOT EXISTS { (pipeline)-[:DECLARES]->(reader) }
RETURN DISTINCT step.id AS id
