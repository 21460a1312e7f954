// Says so if the node lacks the column, or if no file names it.
CALL (found_id) {
  OPTIONAL MATCH (node:Asset|Dataset|Exposure {id: found_id})
  WITH toLower(toString($column)) AS wanted, COLLECT {
    UNWIND [node] + [(node:Dataset|Exposure)-[:DEPENDS_ON]-(asset:Asset) | asset] AS holder
    UNWIND coalesce(holder.columnIds, []) + [(holder)-[:HAS_COLUMN|MAY_HAVE_COLUMN]->(own) | own.id] AS id
    MATCH (column:Column|UnknownColumns {id: id})
    RETURN DISTINCT column.name ORDER BY column.name
  } AS names
  WITH wanted, '*' IN names AS isOpen, [name IN names WHERE name <> '*'] AS names
  RETURN CASE
    WHEN wanted IS NULL THEN CASE WHEN {{required}} THEN ['Set the parameter column. These are known:'] + names END
    WHEN any(name IN names WHERE '.' + toLower(name) ENDS WITH '.' + wanted) THEN null
    WHEN isOpen THEN ['No file names a column ' + wanted + ' here, so it is taken to be an undeclared one. These are known:'] + names
    ELSE [found_id + ' has no column ' + wanted + '. Its columns are:'] + names
  END AS column_note
}
