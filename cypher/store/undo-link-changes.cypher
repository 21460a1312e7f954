// Takes back what append-link-changes did with these rows.
UNWIND $rows AS row
MATCH (link:TeckelLink {key: row[1], pipeline: row[2], kind: row[0]})
WHERE last(link.changes) = $revision
SET link.changes = link.changes[..-1], link.heldBefore = link.heldBefore[..-1]
WITH link WHERE link.changes = []
DELETE link
