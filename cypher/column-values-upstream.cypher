// Column values upstream: which columns give this one its values?
// :param {id: 'teckel://shop.finance/daily_revenue', column: 'revenue'}
// These are the rows of column-upstream whose values flow. A row with no column is a dataset.
MATCH (target:Asset|Dataset {id: $id})
UNWIND CASE WHEN target:Dataset THEN [(target)-[:DEPENDS_ON]->(output) | output] ELSE [target] END AS holder
// Start at the node that holds the column, or else at the unknown columns that may hold it.
WITH holder, toLower($column) AS name, COLLECT {
  UNWIND holder.columnIds + [(holder)-[:HAS_COLUMN|HAS_UNKNOWN_COLUMNS]->(own) | own.id] AS id
  MATCH (node:Column|UnknownColumns {id: id}) WHERE node.inferred IS NULL RETURN DISTINCT node
} AS nodes, COLLECT { MATCH (holder)-[:DEPENDS_ON*0..]->(feeder) RETURN DISTINCT feeder } AS feeders
WITH *, [c IN nodes WHERE c:Column AND '.' + toLower(c.name) ENDS WITH '.' + name] AS named
UNWIND named + [c IN nodes WHERE NOT name IN c.except AND (named = [] OR holder:Input)] AS start
CALL (start) {
  UNWIND [true, false] AS certain
  MATCH path = (start)-[:DERIVED_FROM*0..]->(node)
  WHERE all(r IN relationships(path) WHERE r.inferred IS NULL AND (r.certain OR NOT certain))
  WITH DISTINCT node, certain
  // Unknown columns are read under one name, or as a whole. Follow that name through pipelines that never mention it.
  UNWIND CASE WHEN node:Column THEN [[node, node.name]] WHEN node = start THEN [[node, $column]] ELSE [] END
    + [(node)-[r:DERIVED_FROM]->(unknown:UnknownColumns) WHERE unknown.except IS NOT NULL
       AND r.byName IS NULL AND (r.certain OR NOT certain) | [unknown, '*']] AS read
  WITH DISTINCT read[0] AS first, read[1] AS column, certain
  MATCH path = (first)-[:DERIVED_FROM*0..]->(same)
  WHERE all(r IN relationships(path) WHERE
        r.byName AND (r.certain OR NOT certain) AND NOT toLower(column) IN endNode(r).except)
  RETURN DISTINCT same, column, certain
}
// A column is also in each step that it passes through on its way here, and in the dataset that an input reads.
MATCH (same)<-[:HAS_COLUMN|HAS_UNKNOWN_COLUMNS]-(owner)
MATCH path = (owner)<-[:DEPENDS_ON*0..]-(step)
WHERE all(n IN nodes(path) WHERE n = owner OR same.id IN n.columnIds) AND step IN feeders
WITH DISTINCT step, column, certain
UNWIND [step] + [(step)-[:DEPENDS_ON]->(dataset:Dataset) | dataset] AS asset
RETURN asset.id AS asset, CASE asset WHEN step THEN column END AS column, max(certain) AS certain
ORDER BY asset, column
