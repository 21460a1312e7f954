// The last revision before a time.
MATCH (change:TeckelChange)
WHERE change.time < $before
RETURN change.revision AS revision
ORDER BY revision DESC
LIMIT 1
