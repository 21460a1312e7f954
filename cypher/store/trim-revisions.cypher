// Deletes the small records that only a revision before $revision needs. Each source keeps its settings and its sync
// as they stood at the cut.
CALL () {
  MATCH (settings:TeckelSettings)
  WHERE settings.since <= $revision
  WITH settings ORDER BY settings.since DESC
  WITH settings.source AS source, collect(settings) AS newestFirst
  FOREACH (older IN tail(newestFirst) | DELETE older)
}
CALL () {
  MATCH (sync:TeckelSync)
  WHERE sync.time < datetime($before) AND sync.revision <= $revision
  WITH sync ORDER BY sync.time DESC
  WITH sync.source AS source, collect(sync) AS newestFirst
  FOREACH (older IN tail(newestFirst) | DELETE older)
}
CALL () {
  MATCH (link:TeckelLink)
  WHERE head(link.changes) <= $revision
  WITH link, size([revision IN link.changes WHERE revision <= $revision]) AS dropped
  SET link.changes = link.changes[dropped..], link.heldBefore = link.heldBefore[dropped..]
  WITH link WHERE link.changes = []
  DELETE link
}
