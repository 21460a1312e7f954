// The nodes in the log that have one of these ids, or this name.
MATCH (entry:TeckelEntry)
WHERE entry.node IN $ids OR (entry.nodeName = $name AND entry.nodeType <> 'pipeline')
RETURN DISTINCT entry.node AS id
ORDER BY id
