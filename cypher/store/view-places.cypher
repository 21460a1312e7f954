// Where these assets and exposures are declared, and whose they are.
UNWIND $ids AS id
MATCH (node:Asset|Exposure {id: id})<-[declares:DECLARES]-(pipeline:Pipeline)
RETURN id, pipeline.id AS pipeline, pipeline.source AS source, pipeline.file AS file, declares.line AS line,
       node.type AS type, node.owner AS owner, node.ownerEmail AS email
