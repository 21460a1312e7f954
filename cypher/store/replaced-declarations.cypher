// The declarations that were no longer in force at a revision, each with the length of its text.
MATCH (past:TeckelPastDeclaration)
WHERE past.until <= $revision
RETURN past.id AS id, past.until AS until, size(past.json) AS length
