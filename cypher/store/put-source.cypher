// Records a sync of a source, and the settings that came with it.
MERGE (source:TeckelSource {id: $id})
SET source += $record
