// Where every pipeline came from, or those of one source.
MATCH (d:TeckelDeclaration)
WHERE $source IS NULL OR d.source = $source
RETURN d.id AS id, d.source AS source, d.file AS file, d.fingerprint AS fingerprint, d.documents AS documents
