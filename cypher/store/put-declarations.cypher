// Keeps what each pipeline declares, so that it can be linked and tagged again without its file.
UNWIND $rows AS row
MERGE (declaration:TeckelDeclaration {id: row.id})
SET declaration = row
