// Counts our writers that are in the middle of a commit, which readers can see in part.
SHOW TRANSACTIONS YIELD metaData, status
WHERE metaData.teckelWriter IS NOT NULL AND status IN ['Closing', 'Committing']
RETURN count(*) AS writers
