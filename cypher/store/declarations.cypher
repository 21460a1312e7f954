// The stored declarations of these pipelines.
UNWIND $ids AS id
MATCH (declaration:TeckelDeclaration {id: id})
RETURN id, declaration.json AS json
