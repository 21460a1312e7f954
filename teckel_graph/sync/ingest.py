"""An ingest. Most find that nothing has changed, and those load neither the models nor the lineage."""

from __future__ import annotations

from teckel_graph.diagnostics import has_errors
from teckel_graph.lineage import RULES
from teckel_graph.results import Written
from teckel_graph.store import records, source_settings
from teckel_graph.store.database import Database, Transaction
from teckel_graph.store.records import SourceRecord
from teckel_graph.sync.input_files import InputFiles, Permissions
from teckel_graph.sync.messages import messages
from teckel_graph.sync.sources import author_of, record_sync, refuse_older_commit, settings_after
from teckel_graph.sync.stale_files import Progress, parse_ahead, stale_files


def ingest(
    database: Database, input_files: InputFiles, permissions: Permissions, lock_timeout: float, progress: Progress
) -> Written:
    """Makes the store hold these files and their settings, and records the sync."""
    author = author_of("ingest", input_files.folder, input_files.source.name)

    def record_if_unchanged(transaction: Transaction) -> Written | None:
        sources = records.source_records(transaction)
        if (held := _unchanged_pipelines(transaction, input_files, sources, permissions.prune)) is None:
            return None
        if not permissions.force:
            refuse_older_commit(input_files, author, sources)
        record_sync(transaction, input_files, author, sources)
        diagnostics = (*input_files.settings.warnings, *input_files.diagnostics)
        return {
            "store": database.connection.address.label,
            "source": input_files.source.name,
            "added": [],
            "changed": [],
            "removed": [],
            "unchanged": sorted(held),
            "failed": [],
            "nodes": {"added": 0, "changed": 0, "removed": 0},
            "lost_tags": {},
            "diagnostics": messages(list(map(input_files.as_typed, diagnostics))),
        }

    stale = parse_ahead(database, input_files, progress)
    if not stale and (written := database.write(record_if_unchanged, lock_timeout)):
        return written

    from teckel_graph.sync.writes import ingest_changes

    return ingest_changes(database, input_files, stale, author, permissions, lock_timeout, progress)


def _unchanged_pipelines(
    transaction: Transaction, input_files: InputFiles, sources: dict[str, SourceRecord], prune: bool
) -> set[str] | None:
    """The ids of the files' pipelines, or None if there may be anything to change or to refuse."""
    source = input_files.source.name
    if transaction.state.get("rules", RULES) != RULES or has_errors(input_files.diagnostics):
        return None
    if settings_after(sources, input_files)[source] != source_settings.stored_settings(sources).get(source, {}):
        return None
    if prune and any(input_files.is_gone(origin.file) for origin in records.origins(transaction, source)):
        return None
    stale, held = stale_files(transaction, input_files, input_files.files)
    return None if stale else {origin.id for origin in held}
