// Folds the entries of these nodes up to a revision into one each, which holds its state then. A removed node keeps none.
UNWIND $rows AS id
CALL (id) {
  MATCH (entry:TeckelEntry {node: id})
  WHERE entry.revision <= $revision
  WITH entry
  ORDER BY entry.revision, entry.change
  WITH collect(entry) AS entries
  WITH entries, [entry IN entries[-1..] WHERE entry.change <> 'removed'] AS kept
  FOREACH (entry IN entries[..size(entries) - size(kept)] | DELETE entry)
  FOREACH (entry IN kept |
    SET entry += {revision: $revision, change: 'kept', gained: entry.held, lost: null, details: null, edits: null,
                  causes: null})
}
