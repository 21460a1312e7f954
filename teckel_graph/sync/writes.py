"""The two writes that change the graph: an ingest of changed files, and `remove`."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from teckel_graph.diagnostics import Diagnostic, InvalidInput, UnknownTarget, nearest
from teckel_graph.results import Written
from teckel_graph.store import records
from teckel_graph.store.database import Database, Transaction
from teckel_graph.sync import batches
from teckel_graph.sync.commit import commit
from teckel_graph.sync.input_files import InputFiles, Permissions
from teckel_graph.sync.messages import messages
from teckel_graph.sync.proposal import Proposal, propose, propose_removal
from teckel_graph.sync.sources import Author, author_of, record_sync, refuse_older_commit
from teckel_graph.sync.stale_files import Progress


class _LeftToLastBatch(Exception):
    """An early batch would take away a tag, which a later one may bring back."""


def ingest_changes(
    database: Database,
    input_files: InputFiles,
    stale: Collection[str],
    author: Author,
    permissions: Permissions,
    lock_timeout: float,
    progress: Progress,
) -> Written:
    """Writes the files as one revision or, where many are `stale`, in batches with producers first."""

    def write(transaction: Transaction, keys: Collection[str] | None) -> Written:
        is_last = keys is None
        # What an early batch refuses, as a step that moves between pipelines, is offered again in the last.
        proposal = propose(
            transaction, input_files, permissions if is_last else replace(permissions, keep_going=True), keys
        )
        if not permissions.force:
            refuse_older_commit(input_files, author, proposal.sources)
        if not is_last and proposal.delta.takes_a_tag_away():
            raise _LeftToLastBatch
        changed = commit(transaction, proposal, author, permissions.allow_untag)
        selection = proposal.selection
        record_sync(
            transaction,
            input_files,
            author,
            proposal.sources,
            refused=selection.refused,
            ignored=selection.ignored,
            is_last=is_last,
            changed=changed,
        )
        return _summary(database, input_files.source.name, proposal)

    early: list[Written] = []
    assets = sum(batches.size_of(pipeline) for key in stale for pipeline in input_files.parsed(key).pipelines)
    if assets > batches.BATCH_ASSETS:
        # It writes nothing, but it must come after any unfinished write.
        parts = database.write(lambda transaction: batches.split(transaction, input_files, permissions), lock_timeout)
        for done, part in enumerate(parts[:-1]):
            progress("writing batches", done, len(parts))
            with suppress(InvalidInput, _LeftToLastBatch):
                early.append(database.write(partial(write, keys=part), lock_timeout))
    progress("writing batches" if early else "writing", len(early), len(early) + 1)
    try:
        last = database.write(partial(write, keys=None), lock_timeout)
    except InvalidInput as error:
        if early:
            count = sum(len(part["added"]) + len(part["changed"]) for part in early)
            text = f"{count} pipelines were written in earlier batches; a rerun does the rest"
            raise InvalidInput([*error.diagnostics, Diagnostic("note", "E-X-PARTIAL", text)]) from None
        raise
    return _merged(early, last)


def remove(database: Database, ids: Collection[str], allow_untag: bool, lock_timeout: float) -> Written:
    author = author_of("remove", Path.cwd())

    def write(transaction: Transaction) -> Written:
        proposal = propose_removal(transaction, ids)
        for id_ in ids:
            if id_ not in proposal.selection.changes:
                raise _unknown_pipeline(transaction, id_)
        commit(transaction, proposal, author, allow_untag)
        return _summary(database, None, proposal)

    return database.write(write, lock_timeout)


def _unknown_pipeline(transaction: Transaction, id_: str) -> UnknownTarget:
    held = records.origins(transaction)
    near = [o.id for o in held if id_ in o.id or o.file.endswith(id_)] or nearest(id_, (o.id for o in held), count=5)
    remedy = "The nearest are:" if near else "'teckel-graph list --type pipeline' shows the ids."
    return UnknownTarget(f"No pipeline has the id '{id_}', so nothing was removed. {remedy}", sorted(near)[:8])


def _summary(database: Database, source: str | None, proposal: Proposal) -> Written:
    selection, delta = proposal.selection, proposal.delta
    kept = {id_ for id_, pipeline in selection.changes.items() if pipeline}
    return {
        "store": database.connection.address.label,
        "source": source,
        "added": sorted(kept - selection.stored.keys()),
        "changed": sorted(kept & selection.stored.keys()),
        "removed": sorted(selection.changes.keys() - kept),
        "unchanged": sorted(selection.unchanged),
        "failed": sorted(selection.refused),
        "nodes": {"added": len(delta.added), "changed": len(delta.changed), "removed": len(delta.removed)},
        "lost_tags": dict(sorted(delta.lost_dataset_tags().items())),
        "diagnostics": messages(proposal.diagnostics),
    }


def _merged(early: list[Written], last: Written) -> Written:
    """One summary for all batches. The last covers all files, and finds those of the earlier ones unchanged."""
    if not early:
        return last
    parts = [*early, last]
    last["added"] = sorted({id_ for part in parts for id_ in part["added"]})
    last["changed"] = sorted({id_ for part in parts for id_ in part["changed"]}.difference(last["added"]))
    last["unchanged"] = sorted(set(last["unchanged"]).difference(last["added"], last["changed"]))
    last["nodes"] = {kind: sum(part["nodes"][kind] for part in parts) for kind in last["nodes"]}
    warnings = [message for part in early for message in part["diagnostics"] if message["severity"] != "error"]
    distinct = {tuple(message.values()): message for message in (*warnings, *last["diagnostics"])}
    last["diagnostics"] = list(distinct.values())
    return last
