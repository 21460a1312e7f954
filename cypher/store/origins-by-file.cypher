// The pipelines that came from these files of a source.
UNWIND $files AS file
MATCH (d:TeckelDeclaration {file: file})
WHERE d.source = $source
RETURN d.id AS id, d.source AS source, d.file AS file, d.fingerprint AS fingerprint, d.documents AS documents
