// The steps that read one of these assets, and take a name for an alias of their own though the asset may have it.
// Few steps have such an alias, so the search starts from them.
MATCH (step:Asset)
WHERE step.trustedAliases IS NOT NULL AND toLower($column) IN step.trustedAliases
WITH DISTINCT step
WHERE any(id IN [(step)-[:DEPENDS_ON]->(read) | read.id] WHERE id IN $ids)
RETURN step.id AS step
ORDER BY step
