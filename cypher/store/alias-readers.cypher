// The steps that read one of these assets, and take a name for an alias of their own though the asset may have it.
UNWIND $ids AS id
MATCH (:Asset {id: id})<-[:DEPENDS_ON]-(step:Transformation)
WHERE toLower($column) IN step.trustedAliases
RETURN DISTINCT step.id AS step
ORDER BY step
