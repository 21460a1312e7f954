// Those of these columns that an input may or may not have, and that no writer lists, with the input's datasets.
// A store of format 1 marks them only on the input.
UNWIND $ids AS id
MATCH (column:Column {id: id})<-[:HAS_COLUMN]-(input:Input)
WHERE column.inferred IS NULL AND (column.assumed OR id IN input.assumedColumnIds)
  AND NOT EXISTS { (column)-[edge]->(:Column) WHERE edge.inferred IS NULL }
UNWIND input.datasets AS dataset
RETURN dataset, column.name AS name, input.id AS input
