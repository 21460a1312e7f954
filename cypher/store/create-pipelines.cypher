// Creates new pipelines, each with its own nodes and the edges among them.
// Edges that are alike come as [type, properties, [from, to, from, to, ...]]. Each end is a position among the row's
// nodes, with the pipeline first, so no index is searched.
// A row of a journal may be run twice, or by a writer that has lost the lock. So it does nothing if its pipeline is
// there, or if the store has gone on to another write. $write is the journal's id, and empty if there is no journal.
MATCH (store:TeckelStore {id: 'store'})
WHERE coalesce(store.unfinishedWrite, '') = $write
UNWIND $rows AS row
MERGE (pipeline:Pipeline {id: row.pipeline.id})
WITH row, pipeline
WHERE pipeline.name IS NULL OR $write = ''
SET pipeline = row.pipeline
WITH row, pipeline
CALL (row) {
  UNWIND row.nodes AS alike
  UNWIND alike.rows AS properties
  CREATE (node:$(alike.labels))
  SET node = properties
  RETURN collect(node) AS created
}
WITH row, [pipeline] + created AS nodes
UNWIND row.edges AS alike
UNWIND range(0, size(alike[2]) - 1, 2) AS number
WITH nodes[alike[2][number]] AS from, nodes[alike[2][number + 1]] AS to, alike[0] AS type, alike[1] AS properties
CREATE (from)-[edge:$(type)]->(to)
SET edge = properties
