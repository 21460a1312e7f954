// The statements of the unfinished write, as compressed JSON.
MATCH (journal:TeckelJournal)
RETURN journal.statements AS statements
