// Every tag that some other pipeline declares, with one file that does.
MATCH (declaration:TeckelDeclaration)
WHERE NOT declaration.id IN $without
UNWIND declaration.spellings AS tag
RETURN tag, min(declaration.file) AS file
