// Takes back the declarations that put-declarations added with these rows.
UNWIND $rows AS row
MATCH (declaration:TeckelDeclaration {id: row.id, since: $revision})
DELETE declaration
