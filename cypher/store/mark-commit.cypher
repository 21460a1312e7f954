// Tells readers that a commit is near. The writer holds the lock, so any other mark is of a commit that is over.
CALL () { MATCH (old:TeckelCommit) DELETE old }
CREATE (:TeckelCommit {id: $token})
