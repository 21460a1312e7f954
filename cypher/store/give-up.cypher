// Ends our own transaction, which has waited too long for the lock.
SHOW TRANSACTIONS YIELD transactionId AS waiting, metaData
WHERE metaData.teckelWriter = $token
TERMINATE TRANSACTIONS waiting YIELD message
RETURN message
