// Counts the marks of our writers. A writer sets one before each commit, and takes it away afterwards.
MATCH (mark:TeckelCommit)
RETURN count(mark) AS marks
