// The pieces of a journal, in order. Together they are its statements, as compressed JSON.
MATCH (piece:TeckelJournal {write: $write})
RETURN piece.bytes AS bytes
ORDER BY piece.number
