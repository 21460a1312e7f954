// Ends the current declarations of pipelines that change or go. Each stays, as the one in force before $revision.
UNWIND $rows AS id
MATCH (declaration:TeckelDeclaration {id: id})
REMOVE declaration:TeckelDeclaration
SET declaration:TeckelPastDeclaration, declaration.until = $revision
