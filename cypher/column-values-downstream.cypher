// Column values downstream: where do this column's values go?
// :param {id: 'teckel://shop.crm/raw_customers', column: 'email'}
// These are the rows of column-downstream whose values flow. A row with no column is a dataset or an exposure.
MATCH (target:Asset|Dataset {id: $id})
UNWIND CASE WHEN target:Dataset THEN [(target)<-[:DEPENDS_ON]-(input) | input] ELSE [target] END AS holder
// Start at the node that holds the column, or else at the unknown columns that may hold it.
WITH holder, toLower($column) AS name, COLLECT {
  UNWIND holder.columnIds + [(holder)-[:HAS_COLUMN|HAS_UNKNOWN_COLUMNS]->(own) | own.id] AS id
  MATCH (node:Column|UnknownColumns {id: id}) WHERE node.inferred IS NULL RETURN DISTINCT node
} AS nodes
WITH holder, name, nodes, [c IN nodes WHERE c:Column AND '.' + toLower(c.name) ENDS WITH '.' + name] AS named
UNWIND named + [c IN nodes WHERE NOT name IN c.except AND (named = [] OR holder:Input)] AS start
// If the column only passes through the target, its readers on other branches are not affected.
CALL (holder, start) {
  MATCH path = (holder)<-[:DEPENDS_ON*0..]-(step)
  WHERE all(n IN nodes(path) WHERE n = holder OR start.id IN n.columnIds)
  WITH collect(DISTINCT step) AS branch
  MATCH (start)<-[edge:DERIVED_FROM]-()<-[:HAS_COLUMN|HAS_UNKNOWN_COLUMNS]-(reader)
  WHERE NOT EXISTS { (reader)-[:DEPENDS_ON]->(read) WHERE read IN branch }
  RETURN collect(edge) AS elsewhere
}
UNWIND [true, false] AS certain
// All branches are affected if the column is the target's own, or if its values come round on a cycle.
WITH *, EXISTS { (holder)-[:HAS_COLUMN|HAS_UNKNOWN_COLUMNS]->(start) } AS isOwn
WITH *, isOwn OR start IN COLLECT {
  MATCH path = (start)<-[:DERIVED_FROM*1..]-(later)
  WHERE NOT isOwn AND all(r IN relationships(path) WHERE r.inferred IS NULL AND (r.certain OR NOT certain)
        AND NOT r IN elsewhere AND (start:Column OR NOT name IN coalesce(startNode(r).except, [])))
  RETURN DISTINCT later
} AS isWhole
WITH *, CASE WHEN isWhole THEN [] ELSE elsewhere END AS barred
// First follow the name through pipelines that never mention it, and then all that is made from it.
CALL (start, name, barred, certain) {
  MATCH path = (start)<-[:DERIVED_FROM*0..]-(same)
  WHERE all(r IN relationships(path) WHERE r.byName AND r.inferred IS NULL AND (r.certain OR NOT certain)
        AND NOT r IN barred AND (toLower(startNode(r).name) = name OR NOT name IN startNode(r).except))
  WITH DISTINCT same
  MATCH path = (same)<-[:DERIVED_FROM*0..]-(node)
  WHERE all(r IN relationships(path) WHERE r.inferred IS NULL AND (r.certain OR NOT certain)
        AND NOT r IN barred AND (r.byName IS NULL OR endNode(r) <> same))
  RETURN DISTINCT node, CASE WHEN node = same AND node:UnknownColumns THEN $column ELSE node.name END AS column
}
// A column is also in each step that it passes through, and in the dataset or exposure that follows.
MATCH (node)<-[:HAS_COLUMN|HAS_UNKNOWN_COLUMNS]-(owner) WHERE node:Column OR node.except IS NOT NULL
WITH node, column, CASE WHEN node = start AND NOT isWhole THEN holder ELSE owner END AS owner,
     max(certain) AS certain
MATCH path = (owner)<-[:DEPENDS_ON*0..]-(step)
WHERE all(n IN nodes(path) WHERE n = owner OR node.id IN n.columnIds)
WITH DISTINCT step, column, certain
UNWIND [step] + [(step)<-[:DEPENDS_ON]-(user:Dataset|Exposure) | user] AS asset
RETURN asset.id AS asset, CASE asset WHEN step THEN column END AS column, max(certain) AS certain
ORDER BY asset, column
