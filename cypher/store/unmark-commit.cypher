// Tells readers that a commit is over.
MATCH (mark:TeckelCommit {id: $token})
DELETE mark
