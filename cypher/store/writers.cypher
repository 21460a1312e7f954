// Counts the transactions of our writers.
SHOW TRANSACTIONS YIELD metaData
WHERE metaData.teckelWriter IS NOT NULL
RETURN count(*) AS writers
