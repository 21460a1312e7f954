// Saves the statements of a write that takes several commits. They are not on the store's node, which every read gets.
MERGE (journal:TeckelJournal)
SET journal.statements = $packed
