// The datasets whose ids start with one of these texts.
UNWIND $starts AS start
MATCH (dataset:Dataset)
WHERE dataset.id STARTS WITH start
RETURN dataset.id AS id
