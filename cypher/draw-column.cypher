// Draw column: the columns that it is made from, and those that are made from it
// :param {id: 'teckel://shop.crm/customers', column: 'email'}
// The nodes are found first and their edges after, so no path is enumerated. A column that no file names has no node.
MATCH (target:Asset|Dataset {id: $id})
UNWIND coalesce(target.columnIds, []) + [(target)-[:HAS_COLUMN|MAY_HAVE_COLUMN]->(own) | own.id] AS id
MATCH (start:Column {id: id})
WHERE '.' + toLower(start.name) ENDS WITH '.' + toLower($column)
WITH DISTINCT start
// An edge `byName` leads into unknown columns, where all names meet. Inferred columns stand in for those.
CALL (start) {
  MATCH path = (start)<-[:DERIVED_FROM*0..]-(node)
  WHERE all(edge IN relationships(path) WHERE edge.byName IS NULL)
  RETURN DISTINCT node
  UNION
  MATCH path = (start)-[:DERIVED_FROM*0..]->(node)
  WHERE all(edge IN relationships(path) WHERE edge.byName IS NULL)
  RETURN DISTINCT node
}
WITH collect(DISTINCT node) AS drawn
UNWIND drawn AS node
RETURN node, [(node)-[edge:DERIVED_FROM]->(source) WHERE source IN drawn | edge] AS edges
