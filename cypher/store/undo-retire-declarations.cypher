// Takes back what retire-declarations did with these rows.
UNWIND $rows AS id
MATCH (declaration:TeckelPastDeclaration {id: id, until: $revision})
REMOVE declaration:TeckelPastDeclaration, declaration.until
SET declaration:TeckelDeclaration
