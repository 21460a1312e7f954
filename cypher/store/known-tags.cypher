// Every tag that a pipeline declares, or the settings give to a dataset.
MATCH (node:TeckelDeclaration|Dataset)
UNWIND CASE WHEN node:Dataset THEN node.declaredTags ELSE node.spellings END AS tag
RETURN DISTINCT tag
