// Takes back what log-entries did with these rows.
UNWIND $rows AS row
MATCH (entry:TeckelEntry {node: row.node, revision: $revision})
DELETE entry
