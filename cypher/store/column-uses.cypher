// The steps that some columns steer, and how. A row is an asset, and the spellings of each name in lower case.
// With $above, only the steps at or above that node count.
CALL () { MATCH (:Asset|Dataset {id: $above})-[:DEPENDS_ON*0..]->(feeder) RETURN collect(DISTINCT feeder) AS feeders }
UNWIND $rows AS row
MATCH (:Asset {id: row[0]})-[:HAS_COLUMN|HAS_UNKNOWN_COLUMNS]->(node)
UNWIND CASE WHEN node:Column THEN toLower(node.name) ELSE [key IN keys(row[1]) WHERE NOT key IN node.except] END AS key
UNWIND row[1][key] AS column
MATCH (node)<-[uses:USES]-(user)
WHERE uses.inferred IS NULL
WITH feeders, row[0] AS asset, column, uses,
     CASE WHEN user:Asset THEN user ELSE head([(user)<-[:HAS_COLUMN|HAS_UNKNOWN_COLUMNS]-(step) | step]) END AS step
WHERE $above IS NULL OR step IN feeders
RETURN DISTINCT asset, column, uses.kind AS kind, uses.certain AS certain, step.id AS step
ORDER BY asset, column, step, kind, certain
