// The checks that read any of these assets or columns: which of them each reads, its node, and where it is declared.
// It starts from the checks or from the ids, whichever are fewer.
CALL () { MATCH (check:Check) RETURN count(check) AS checks }
CALL (checks) {
  UNWIND CASE WHEN checks < size($ids) THEN [true] ELSE [] END AS areFewer
  MATCH (check:Check)-[:CHECKS]->(checked) WHERE checked.id IN $ids
  RETURN check, checked.id AS id
  UNION ALL
  UNWIND CASE WHEN checks < size($ids) THEN [] ELSE $ids END AS id
  MATCH (:Asset|Column {id: id})<-[:CHECKS]-(check:Check)
  RETURN check, id
}
WITH check, collect(id) AS ids
ORDER BY check.id
RETURN ids,
       [labels(check), properties(check),
        [(check)-[edge:CHECKS]->(to) | [type(edge), to.id, labels(to), properties(edge)]]] AS node,
       [(check)<-[declares:DECLARES_CHECK]-(p:Pipeline) |
        [p.id, p.source, p.file, declares.line, 'check', check.owner, check.ownerEmail]] AS places
