// Table columns downstream: which columns of other tables get their values from this one?
// :param {id: 's3://shop-lake/crm/customers', column: 'email'}
// It starts from a dataset, an input or an output. column-downstream also gives the steps between, and what is steered.
MATCH (:Asset|Dataset {id: $id})-[:HAS_COLUMN|MAY_HAVE_COLUMN]->(start:Column)
WHERE toLower(start.name) = toLower($column)
MATCH (start)<-[:DERIVED_FROM*0..]-(column:Column)
WITH DISTINCT column
MATCH (table:Dataset)-[:HAS_COLUMN]->(column)
RETURN table.id AS table, column.name AS column, column.dataType AS dataType, column.allTags AS allTags
ORDER BY table, column
