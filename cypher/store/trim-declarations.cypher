// Deletes past declarations. A row is [pipeline, the revision that replaced it].
UNWIND $rows AS row
MATCH (past:TeckelPastDeclaration {id: row[0], until: row[1]})
DELETE past
