// Why not a column: where did it lose this tag?
// :param {id: 'teckel://shop.ml/churn_features', tag: 'pii', column: 'customer_key'}
// `id` is the step, and `path` starts at its column. `kind` is `removeTags`, or `count` as tags stop at counts.
MATCH (target:Asset|Dataset {id: $id})
WITH target, toLower($column) AS name, toLower($tag) AS wanted
UNWIND CASE WHEN target:Dataset THEN [(target)-[:DEPENDS_ON]-(a:Asset) | a] ELSE [target] END AS holder
// Start at the node that holds the column, or else at the unknown columns that may hold it.
CALL (holder, name) {
  UNWIND coalesce(holder.columnIds, []) + [(holder)-[:HAS_COLUMN|HAS_UNKNOWN_COLUMNS]->(own) | own.id] AS id
  MATCH (node:Column|UnknownColumns {id: id}) WHERE node.inferred IS NULL AND (node:Column OR node.except IS NOT NULL)
  WITH collect(DISTINCT node) AS visible
  WITH visible, [c IN visible WHERE name IS NULL OR (c:Column AND '.' + toLower(c.name) ENDS WITH '.' + name)] AS named
  UNWIND named + [c IN visible WHERE c:UnknownColumns AND named = [] AND NOT name IN c.except] AS start
  RETURN start
}
WITH DISTINCT start, wanted
WHERE none(tag IN start.tags WHERE toLower(tag) = wanted)
MATCH way = (start)-[:DERIVED_FROM*0..]->(first)
WHERE all(r IN relationships(way) WHERE r.inferred IS NULL AND none(tag IN endNode(r).tags WHERE toLower(tag) = wanted))
WITH DISTINCT start, wanted, first
WITH start, wanted, first,
     [(first)-[r:DERIVED_FROM]->(read)
      WHERE r.inferred IS NULL AND any(tag IN read.tags WHERE toLower(tag) = wanted) | r] AS stopped
WHERE stopped <> []
MATCH way = shortestPath((start)-[:DERIVED_FROM*0..]->(first))
WHERE all(r IN relationships(way) WHERE r.inferred IS NULL AND none(tag IN endNode(r).tags WHERE toLower(tag) = wanted))
MATCH (pipeline:Pipeline)-[declares:DECLARES]->(step:Asset)-[:HAS_COLUMN|HAS_UNKNOWN_COLUMNS]->(first)
WITH step, pipeline, pipeline {
  .source, .file, line: declares.line, path: reverse([node IN nodes(way) | node.id]),
  kind: CASE WHEN all(r IN stopped WHERE r.flow = 'counted') THEN 'count' ELSE 'removeTags' END,
  certain: any(r IN stopped WHERE r.certain) AND all(r IN relationships(way) WHERE r.certain)
} AS way
ORDER BY size(way.path), way.path, pipeline.id
WITH step, head(collect(way)) AS way
RETURN step.id AS id, way.kind AS kind, way.path AS path, way.certain AS certain, way.source AS source,
       way.file AS file, way.line AS line
ORDER BY size(path), id
