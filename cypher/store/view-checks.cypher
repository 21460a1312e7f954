// The checks that read any of these assets or columns: which of them each reads, its node, and where it is declared.
UNWIND $ids AS id
MATCH (:Asset|Column {id: id})<-[:CHECKS]-(check:Check)
WITH check, collect(id) AS ids
RETURN ids,
       [labels(check), properties(check),
        [(check)-[edge:CHECKS]->(to) | [type(edge), to.id, labels(to), properties(edge)]]] AS node,
       [(check)<-[declares:DECLARES_CHECK]-(p:Pipeline) |
        [p.id, p.source, p.file, declares.line, 'check', check.owner, check.ownerEmail]] AS places
