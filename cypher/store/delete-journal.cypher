// Deletes one piece of a journal that is finished, or was never wholly saved, and says whether there was one.
MATCH (store:TeckelStore {id: 'store'}), (piece:TeckelJournal)
WHERE piece.write <> coalesce(store.unfinishedWrite, '')
WITH piece LIMIT 1
DELETE piece
RETURN count(*) > 0 AS deleted
