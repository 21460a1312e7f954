// How large the store is. Neo4j keeps a count for each label, so no node is read.
CALL () { MATCH (node:Pipeline) RETURN count(node) AS pipelines }
CALL () { MATCH (node:Dataset) RETURN count(node) AS tables }
CALL () { MATCH (node:Exposure) RETURN count(node) AS exposures }
RETURN pipelines, tables, exposures
