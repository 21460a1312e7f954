// Every source, with its settings and its last sync.
MATCH (source:TeckelSource)
RETURN properties(source) AS record
ORDER BY source.id
