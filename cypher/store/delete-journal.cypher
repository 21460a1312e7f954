// Deletes the statements of a write, in its last commit.
MATCH (journal:TeckelJournal)
DELETE journal
