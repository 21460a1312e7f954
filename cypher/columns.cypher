// Columns: those that carry a tag, narrowed by pipeline or owner
// :param {tag: null, pipeline: null, owner: null}
// The name `*` stands for columns that no file names, which may hold the tagged values. With a tag, the inferred columns
// count too, so `asset` may be a dataset. A store that only the first release has written lacks `allTags`.
MATCH (asset:Asset|Dataset)-[:HAS_COLUMN|MAY_HAVE_COLUMN|HAS_UNKNOWN_COLUMNS]->(column)
WHERE column:Column OR column.except IS NOT NULL
WITH asset, column, [tag IN coalesce(column.allTags, column.tags) | toLower(tag)] AS allTags
WHERE (($tag IS NULL AND column:Column AND column.inferred IS NULL) OR toLower($tag) IN allTags)
  AND ($owner IS NULL OR toLower($owner) IN [toLower(asset.owner), toLower(asset.ownerEmail)])
WITH asset, column, allTags, CASE
    WHEN asset:Dataset THEN COLLECT { MATCH (asset)-[:DEPENDS_ON]-()<-[:DECLARES]-(p:Pipeline) RETURN DISTINCT p }
    ELSE [(p:Pipeline)-[:DECLARES]->(asset) | p]
  END AS pipelines
WHERE $pipeline IS NULL OR any(p IN pipelines WHERE $pipeline IN [p.id, p.namespace])
RETURN column.id AS id, column.name AS name, 'column' AS type, [p IN pipelines | p.id] AS pipelines,
       column.tags AS tags, asset.owner AS owner, asset.id AS asset, allTags
ORDER BY id
