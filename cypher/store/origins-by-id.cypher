// Where these pipelines came from.
UNWIND $ids AS id
MATCH (d:TeckelDeclaration {id: id})
RETURN d.id AS id, d.source AS source, d.file AS file, d.fingerprint AS fingerprint, d.documents AS documents
