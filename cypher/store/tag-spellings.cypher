// Every tag that some pipeline declares, with one file that does.
MATCH (declaration:TeckelDeclaration)
UNWIND declaration.tags AS tag
RETURN tag, min(declaration.file) AS file
