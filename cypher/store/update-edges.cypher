// Replaces the properties of edges. A row is [from, type, to, kind, properties], with a kind only for USES.
// A damaged store may hold an edge twice, and keeps one.
UNWIND $rows AS row
CALL (row) {
  MATCH (:{{labels}} {id: row[0]})-[edge]->(to)
  WHERE type(edge) = row[1] AND to.id = row[2] AND (row[3] = '' OR edge.kind = row[3])
  WITH collect(edge) AS edges
  FOREACH (first IN edges[..1] | SET first = row[4])
  FOREACH (twin IN edges[1..] | DELETE twin)
}
