// Creates nodes that are known to be new. `Labels` stands for the labels of the batch.
UNWIND $rows AS row
CREATE (n:Labels)
SET n = row
