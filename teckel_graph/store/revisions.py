"""The store's past: its revisions, and the declarations and settings that were in force at each.

A write that changes a declaration, the settings or the graph makes the next revision. The graph at a revision is
`build()` of the declarations and settings at it, so the graph itself keeps no dates.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from teckel_graph.diagnostics import Diagnostic, InvalidInput
from teckel_graph.store import migrations, source_settings
from teckel_graph.store.queries import SourceSync
from teckel_graph.store.source_settings import BySource
from teckel_graph.store.transaction import Transaction, weight_of_text


@dataclass(frozen=True, slots=True)
class Revision:
    """One change to the store. `user` ran the command, and `author` and `subject` are those of the git commit.

    `rules` is the `lineage.RULES` that the graph was built with. A revision of format 1 has no `rules` or `author`.
    """

    number: int
    time: datetime
    command: str
    user: str | None = None
    source: str | None = None
    commit: str | None = None
    author: str | None = None
    subject: str | None = None
    rules: int | None = None
    asked_until: datetime | None = None  # later syncs that left this revision in force are not part of the question


def earliest(transaction: Transaction) -> Revision | None:
    """The first revision that can be asked, with the first time that can. A store that awaits migration has none."""
    state = transaction.state
    if not state or migrations.is_pending(state):
        return None
    first = _last_change(transaction, state.get("earliestRevision", 1))
    if first and "migratedAt" in state:
        return replace(first, time=max(first.time, state["migratedAt"].to_native()))
    return first


def by_number(transaction: Transaction, number: int) -> Revision:
    """The revision with a number. A trim takes a number and changes nothing, so it gives the revision before."""
    first, latest = earliest(transaction), transaction.state.get("revision", 0)
    if first is None or number < first.number:
        raise _too_early(f"r{number}", first)
    if number > latest:
        raise _refusal(f"the store has no revision r{number}", f"the latest is r{latest}")
    return _last_change(transaction, number) or first


def by_time(transaction: Transaction, end: datetime) -> Revision:
    """The revision in force just before `end`, which is a time as `changelog.times.end_of` gives it."""
    first = earliest(transaction)
    if first is None or end <= first.time:
        raise _too_early("that time", first)
    return replace(by_number(transaction, last_before(transaction, end) or first.number), asked_until=end)


def by_commit(transaction: Transaction, prefix: str) -> Revision:
    """The revision at which a source synced a git commit, given by its hash or the start of it.

    Where several ingests changed the store at one commit, it is that of the last.
    """
    syncs = transaction.run("store/syncs-of-commit", prefix=prefix.lower())
    if len(syncs) > 1:
        raise _refusal(f"{len(syncs)} synced commits start with {prefix}", "give more of the hash")
    first = earliest(transaction)
    if not syncs or first is None or syncs[0]["revision"] < first.number:
        raise _too_early(f"a sync of commit {prefix}", first)
    synced = syncs[0]["time"].to_native() + timedelta(microseconds=1)
    return replace(by_number(transaction, syncs[0]["revision"]), asked_until=synced)


def last_before(transaction: Transaction, time: datetime) -> int | None:
    """The number of the last change before a time, even if it is too early to be asked."""
    [[number]] = transaction.run("store/revision-by-time", before=time)
    return None if number is None else int(number)


def finished(transaction: Transaction, numbers: Iterable[int]) -> list[int]:
    """These revisions, without that of an unfinished write, whose records may already be there."""
    return [number for number in numbers if number <= transaction.state["revision"]]


def pipelines_at(transaction: Transaction, revision: int) -> list[str]:
    """The ids of all pipelines at a revision. Unlike the other lookups, this reads every kept declaration."""
    return sorted(id_ for (id_,) in transaction.run("store/pipelines-at", revision=revision))


def declarations_at(transaction: Transaction, revision: int, ids: Collection[str]) -> dict[str, str]:
    """The JSON of those of these pipelines that the store held at a revision."""
    rows = transaction.run("store/declarations-at", revision=revision, ids=list(ids)) if ids else []
    return {row["id"]: row["json"] for row in rows}


def settings_at(transaction: Transaction, revision: int) -> BySource:
    """The settings of every source at a revision. Those of a source that came later are empty."""
    rows = transaction.run("store/settings-at", revision=revision)
    return {source: source_settings.from_json(text) for source, text in rows}


def syncs_at(transaction: Transaction, revision: Revision) -> list[SourceSync]:
    """Each source's last sync by a revision. An ingest in batches is unfinished at all its revisions but the last."""
    is_batch = revision.command == "ingest" and revision.rules is not None  # format 1 recorded no syncs
    syncs = []
    for source, skipped, synced in transaction.run(
        "store/syncs-at", revision=revision.number, until=revision.asked_until
    ):
        unfinished = is_batch and source == revision.source and (synced or 0) < revision.number
        syncs.append(SourceSync(source, None, skipped or [], unfinished))
    return syncs


def begin_next(transaction: Transaction, rules: int) -> None:
    """Gives the write the next revision. The store has that revision only from the write's last commit on."""
    transaction.state["revision"] += 1
    transaction.write_last("store/set-state", state={"revision": transaction.state["revision"], "rules": rules})


def append_settings(transaction: Transaction, source: str, settings: source_settings.SourceSettings) -> None:
    """Keeps a source's new settings, as in force from the transaction's revision on."""
    revision, text = transaction.state["revision"], source_settings.to_json(settings)
    transaction.write_last("store/append-settings", source=source, revision=revision, json=text)


def trim(transaction: Transaction, revision: int, before: datetime) -> None:
    """Makes `revision` the earliest, which is the last one `before` a time, and deletes what no later one needs."""
    replaced = transaction.run("store/replaced-declarations", revision=revision)
    rows, weights = [[id_, until] for id_, until, _ in replaced], [weight_of_text(length) for _, _, length in replaced]
    transaction.write_rows("store/trim-declarations", rows, weights)
    transaction.write_last("store/trim-revisions", revision=revision, before=before.isoformat())
    transaction.set_state({"earliestRevision": max(revision, transaction.state.get("earliestRevision", 0))})


def _last_change(transaction: Transaction, number: int) -> Revision | None:
    for (change,) in transaction.run("store/revision-by-number", revision=number):
        optional = {key: change.get(key) for key in ("user", "source", "commit", "author", "subject", "rules")}
        return Revision(change["revision"], change["time"].to_native(), change["command"], **optional)
    return None


def _too_early(asked: str, first: Revision | None) -> InvalidInput:
    if first is None:
        return _refusal("the store has kept no revisions yet", "they are kept from the next ingest on")
    time = first.time.isoformat(timespec="milliseconds")
    return _refusal(f"the store has no record of {asked}", f"the earliest that can be asked is r{first.number}, {time}")


def _refusal(message: str, remedy: str) -> InvalidInput:
    return InvalidInput([Diagnostic("error", "E-X-REVISION", message, suggestion=remedy)])
