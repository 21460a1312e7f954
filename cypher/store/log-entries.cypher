// Appends a revision's entries. They have no relationships, so no path query meets them.
UNWIND $rows AS row
CREATE (entry:TeckelEntry {revision: $revision})
SET entry += row
