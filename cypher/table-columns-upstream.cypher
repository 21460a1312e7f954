// Table columns upstream: from which columns of other tables does this one get its values?
// :param {id: 's3://shop-exports/newsletter/audience', column: 'email'}
// It starts from a dataset, an input or an output. column-upstream also gives the steps between, and what steers them.
MATCH (:Asset|Dataset {id: $id})-[:HAS_COLUMN|MAY_HAVE_COLUMN]->(start:Column)
WHERE toLower(start.name) = toLower($column)
MATCH (start)-[:DERIVED_FROM*0..]->(column:Column)
WITH DISTINCT column
MATCH (table:Dataset)-[:HAS_COLUMN]->(column)
RETURN table.id AS table, column.name AS column, column.dataType AS dataType, column.allTags AS allTags
ORDER BY table, column
