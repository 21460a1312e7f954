// Tag removals: every `removeTags`, with its file and line
// :param {tag: null}
// `inherited` says whether the tag arrives there at all, and `columns` are those that still carry it afterwards.
MATCH (pipeline:Pipeline)-[declares:DECLARES]->(asset:Asset)
UNWIND asset.removeTags AS tag
WITH pipeline, declares, asset, tag
WHERE $tag IS NULL OR toLower(tag) = toLower($tag)
RETURN tag, asset.id AS id, pipeline.id AS pipeline, asset.owner AS owner, pipeline.source AS source,
       pipeline.file AS file, declares.line AS line,
       EXISTS { (asset)-[:DEPENDS_ON]->(read) WHERE tag IN read.tags } AS inherited,
       COLLECT {
         MATCH (asset)-[:HAS_COLUMN|HAS_UNKNOWN_COLUMNS]->(column)
         WHERE column.inferred IS NULL AND tag IN column.tags AND (column:Column OR column.except IS NOT NULL)
         RETURN column.name ORDER BY column.name
       } AS columns
ORDER BY tag, source, file, line, id
