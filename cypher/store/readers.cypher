// The pipelines that read these assets or datasets directly.
UNWIND $ids AS id
MATCH (:Asset|Dataset {id: id})<-[:DEPENDS_ON]-()<-[:DECLARES]-(pipeline:Pipeline)
RETURN DISTINCT pipeline.id AS id
