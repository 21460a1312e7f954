// For each node, its number of entries up to a revision, and whether a trim keeps one. A removed node keeps none.
MATCH (entry:TeckelEntry)
WHERE entry.revision <= $revision
WITH entry.node AS id, count(*) AS entries, max([entry.revision, entry.change]) AS last
RETURN id, entries, last[1] <> 'removed' AS kept
