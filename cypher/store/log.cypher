// The log's entries, oldest first: those of one node or all, and with $tag only those that add or remove it.
MATCH (entry:TeckelEntry)
WHERE ($id IS NULL OR entry.node = $id)
  AND ($tag IS NULL
       OR any(tag IN coalesce(entry.gained, []) + coalesce(entry.lost, []) WHERE toLower(tag) = toLower($tag)))
MATCH (change:TeckelChange {revision: entry.revision})
RETURN change.revision AS revision, change.time AS time, change.command AS command, change.source AS source,
       change.commit AS commit, change.user AS user, entry.node AS id, entry.nodeName AS name, entry.nodeType AS type,
       entry.change AS change, coalesce(entry.held, []) AS tags, coalesce(entry.gained, []) AS added,
       coalesce(entry.lost, []) AS removed, coalesce(entry.details, []) AS details,
       coalesce(entry.causes, []) AS pipelines
ORDER BY revision, id
