// Why a column: which columns gave it this tag? Each origin, with a shortest path along which the tag flows
// :param {id: 'teckel://shop.marketing/audience', tag: 'pii', column: null}
// With no column it answers for all that the target has, or that an exposure depends on. An id with `#@unknown` stands
// for columns that no file names.
MATCH (target:Asset|Dataset|Exposure {id: $id})
WITH target, toLower($column) AS name, toLower($tag) AS wanted
UNWIND CASE WHEN target:Dataset|Exposure THEN [(target)-[:DEPENDS_ON]-(a:Asset) | a] ELSE [target] END AS holder
// Start at the node that holds the column, or else at the unknown columns that may hold it.
CALL (holder, name) {
  UNWIND coalesce(holder.columnIds, []) + [(holder)-[:HAS_COLUMN|HAS_UNKNOWN_COLUMNS]->(own) | own.id] AS id
  MATCH (node:Column|UnknownColumns {id: id}) WHERE node.inferred IS NULL AND (node:Column OR node.except IS NOT NULL)
  WITH collect(DISTINCT node) AS visible
  WITH visible, [c IN visible WHERE name IS NULL OR (c:Column AND '.' + toLower(c.name) ENDS WITH '.' + name)] AS named
  UNWIND named + [c IN visible WHERE c:UnknownColumns AND named = [] AND NOT name IN c.except] AS start
  RETURN start
}
UNWIND [tag IN start.tags WHERE toLower(tag) = wanted] AS tag
UNWIND [true, false] AS sureOnly
CALL (start, tag, sureOnly) {
  MATCH flow = (start)-[:DERIVED_FROM*0..]->(origin)
  WHERE all(r IN relationships(flow) WHERE r.inferred IS NULL AND
        tag IN endNode(r).tags AND coalesce(r.flow, '') <> 'counted' AND (r.certain OR NOT sureOnly))
  WITH DISTINCT origin
  WHERE tag IN origin.declaredTags
  MATCH flow = shortestPath((start)-[:DERIVED_FROM*0..]->(origin))
  WHERE all(r IN relationships(flow) WHERE r.inferred IS NULL AND
        tag IN endNode(r).tags AND coalesce(r.flow, '') <> 'counted' AND (r.certain OR NOT sureOnly))
  RETURN origin, reverse([node IN nodes(flow) | node.id]) AS path
}
MATCH (pipeline:Pipeline)-[declares:DECLARES]->(:Asset)-[:HAS_COLUMN]->(origin)
WITH origin, pipeline, pipeline {.source, .file, line: declares.line, certain: sureOnly, path: path} AS way
ORDER BY way.certain DESC, size(way.path), way.path, pipeline.id
WITH origin, head(collect(way)) AS way
RETURN origin.id AS id, 'column' AS kind, way.path AS path, way.certain AS certain, way.source AS source,
       way.file AS file, way.line AS line
ORDER BY size(path), id
