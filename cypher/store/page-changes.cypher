// The last few entries of the log for each of these nodes, newest first. With $until, none is of a later revision.
// An entry that a trim has kept is a state, and no change.
UNWIND $ids AS id
CALL (id) {
  MATCH (entry:TeckelEntry {node: id})
  WHERE entry.change <> 'kept' AND ($until IS NULL OR entry.revision <= $until)
  RETURN entry
  ORDER BY entry.revision DESC
  LIMIT $limit
}
MATCH (change:TeckelChange {revision: entry.revision})
RETURN id, entry.revision AS revision, change.time AS time, coalesce(change.author, change.user) AS author,
       change.subject AS subject, entry.change AS change, coalesce(entry.gained, []) AS gained,
       coalesce(entry.lost, []) AS lost, coalesce(entry.details, []) AS details,
       coalesce(entry.edits, '[]') AS edits
ORDER BY revision DESC, id
