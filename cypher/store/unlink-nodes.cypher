// Deletes the edges that leave nodes which are about to go, apart from those of the $kept types.
UNWIND $rows AS id
MATCH (:{{labels}} {id: id})-[edge]->()
WHERE NOT type(edge) IN $kept
DELETE edge
