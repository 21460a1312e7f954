// Column downstream: what breaks if this column changes?
// :param {id: 'teckel://shop.crm/raw_customers', column: 'email'}
// `flows` is false where the column only steers, as a join key or a filter does. A row with no column is an asset,
// dataset or exposure that is touched as a whole. The column `*` stands for those that no file names.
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
  MATCH (start)<-[edge:DERIVED_FROM|USES]-(user)
  WITH branch, edge, coalesce(head([(user)<-[:HAS_COLUMN|HAS_UNKNOWN_COLUMNS]-(owner) | owner]), user) AS reader
  WHERE NOT EXISTS { (reader)-[:DEPENDS_ON]->(read) WHERE read IN branch }
  RETURN collect(edge) AS elsewhere
}
// Search with and without steering, and with and without uncertain edges. The strictest search that arrives counts.
UNWIND [true, false] AS flows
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
CALL (start, name, barred, flows, certain) {
  MATCH path = (start)<-[:DERIVED_FROM*0..]-(same)
  WHERE all(r IN relationships(path) WHERE r.byName AND r.inferred IS NULL AND (r.certain OR NOT certain)
        AND NOT r IN barred AND (toLower(startNode(r).name) = name OR NOT name IN startNode(r).except))
  WITH DISTINCT same
  MATCH path = (same)<-[:DERIVED_FROM|USES|DEPENDS_ON*0..]-(node)
  WHERE all(r IN relationships(path) WHERE (r:DERIVED_FROM OR NOT flows) AND r.inferred IS NULL
        AND (coalesce(r.certain, true) OR NOT certain) AND NOT r IN barred AND (r.byName IS NULL OR endNode(r) <> same)
        AND NOT (r:USES AND coalesce(startNode(r).operation, '') IN ['dropColumns', 'repartition', 'hint']))
  RETURN DISTINCT node, CASE WHEN node = same AND node:UnknownColumns THEN $column ELSE node.name END AS column
}
WITH node, column, CASE WHEN node = start AND NOT isWhole THEN holder END AS first, barred,
     max([flows, certain]) AS way, max([false, certain]) AS steering
CALL (node, column, first, barred, way, steering) {
  // A column is also in each step that it passes through, and in the dataset or exposure that follows.
  MATCH (node)<-[:HAS_COLUMN|HAS_UNKNOWN_COLUMNS]-(owner) WHERE node:Column OR node.except IS NOT NULL
  WITH coalesce(first, owner) AS owner
  MATCH path = (owner)<-[:DEPENDS_ON*0..]-(step)
  WHERE all(n IN nodes(path) WHERE n = owner OR node.id IN n.columnIds)
  WITH DISTINCT step
  UNWIND [step] + [(step)<-[:DEPENDS_ON]-(user:Dataset|Exposure) | user] AS asset
  RETURN asset, CASE asset WHEN step THEN column END AS held, way AS how
  UNION ALL
  // A step that merely drops or spreads the column fails without it, but changes no row for its readers.
  MATCH (node)<-[edge:USES]-(asset:Asset)
  WHERE edge.inferred IS NULL AND NOT edge IN barred AND asset.operation IN ['dropColumns', 'repartition', 'hint']
  RETURN asset, null AS held, steering AS how
  UNION ALL
  MATCH (node:Asset|Dataset|Exposure)
  RETURN node AS asset, null AS held, steering AS how
}
WITH asset, held, max(how) AS how
RETURN asset.id AS asset, held AS column, how[0] AS flows, how[1] AS certain
ORDER BY asset, column
