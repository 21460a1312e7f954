// The pipelines whose declarations have one of these words, which are in lower case. It reads every declaration.
MATCH (declaration:TeckelDeclaration)
WITH declaration.id AS id, toLower(declaration.json) AS text
WHERE any(word IN $words WHERE text CONTAINS word)
RETURN id
