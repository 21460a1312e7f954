// Saves a piece of the journal of a write that takes several commits. It counts once the store's node names that write.
CREATE (:TeckelJournal {write: $write, number: $number, bytes: $bytes})
