// The last sync of each source that still has pipelines or skipped files.
MATCH (source:TeckelSource)
WHERE source.skippedFiles <> [] OR EXISTS { MATCH (:Pipeline {source: source.id}) }
RETURN source.id AS source, source.syncedAt AS synced_at, source.skippedFiles AS skipped,
       source.unfinished AS unfinished
ORDER BY source
