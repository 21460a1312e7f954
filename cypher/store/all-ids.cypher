// The id of every node with a label.
MATCH (n:{{labels}})
WHERE n.id IS :: STRING NOT NULL
RETURN n.id AS id
