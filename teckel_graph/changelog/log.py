"""The log in Neo4j: appended as a part of each write, read, and trimmed."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, cast

from teckel_graph.changelog.times import as_text
from teckel_graph.diagnostics import UnknownTarget
from teckel_graph.results import History, LogEntry, Period, Trimmed
from teckel_graph.store import revisions
from teckel_graph.store.cypher_queries import CypherQueries
from teckel_graph.store.revisions import Revision
from teckel_graph.store.targets import FoundTarget, find_target, only, resolve, spellings
from teckel_graph.store.transaction import Transaction


def append(transaction: Transaction, change: Mapping[str, Any], entries: Sequence[dict[str, Any]]) -> None:
    """Logs the transaction's revision. `change` has the fields of a `Revision`, but for its number and time.

    An entry is read only with its change, so none shows before the write's last commit.
    """
    revision = transaction.state["revision"]
    transaction.write_last("store/log-change", revision=revision, properties=dict(change))
    transaction.write_rows("store/log-entries", entries, revision=revision)


def find(transaction: Transaction, target: str, column: str | None) -> FoundTarget:
    """What a target means in the store now, or else in the log. It may name a column, as `orders.amount` does."""
    queries = CypherQueries(transaction)
    try:
        resolve(queries, target, pipelines=True)
    except UnknownTarget:
        # The log comes before the columns, so that a removed `s3://b/t.csv` is not read as a column of `s3://b/t`.
        ids = [target, *spellings(queries, target)]
        if logged := [row["id"] for row in transaction.run("store/log-nodes", ids=ids, name=target)]:
            return FoundTarget(only(target, logged), column=column)
    return find_target(queries, target, column)


def read(transaction: Transaction, id_: str | None, tag: str | None) -> list[LogEntry]:
    """The entries of a node or of everything, oldest first. With a `tag`, only those that add or remove it."""
    return _entries(transaction, None if id_ is None else [id_], tag, None)


def entries_at(transaction: Transaction, revision: int, ids: Collection[str]) -> dict[str, LogEntry]:
    return {entry["id"]: entry for entry in _entries(transaction, list(ids), None, revision)}


def revisions_of(transaction: Transaction, ids: Collection[str]) -> dict[str, list[int]]:
    """The revisions at which each of these nodes has an entry."""
    rows = transaction.run("store/log-revisions", ids=list(ids))
    return {row["id"]: revisions.finished(transaction, row["revisions"]) for row in rows}


def blank_entry(revision: Revision, id_: str, name: str, type: str, tags: Iterable[str] = ()) -> LogEntry:
    """An entry for a change that the log does not hold, which says nothing yet of what changed."""
    return {
        "revision": revision.number,
        "time": as_text(revision.time),
        "command": revision.command,
        "source": revision.source,
        "commit": revision.commit,
        "user": revision.user,
        "author": revision.author,
        "subject": revision.subject,
        "id": id_,
        "name": name,
        "type": type,
        "change": "changed",
        "tags": sorted(tags),
        "added": [],
        "removed": [],
        "details": [],
        "edits": [],
        "pipelines": [],
    }


def history_of(
    transaction: Transaction,
    id_: str | None,
    entries: Sequence[LogEntry],
    tag: str | None,
    since: datetime | None,
    until: datetime | None,
) -> History:
    """The answer that has those of these entries from `since` up to but not including `until`."""
    start, end = as_text(since) if since else None, as_text(until) if until else None
    if tag is not None:
        entries = [entry for entry in entries if tag.lower() in map(str.lower, entry["added"] + entry["removed"])]
    history: History = {
        "target": id_,
        "tag": tag,
        "since": start,
        "until": end,
        "trimmed_before": transaction.state.get("trimmedBefore"),
        "entries": [e for e in entries if (not start or e["time"] >= start) and (not end or e["time"] < end)],
    }
    if tag is not None:
        history["held"] = [
            period
            for period in _periods(entries, tag)
            if (not end or period["gained"]["time"] < end)
            and (not start or not period["lost"] or period["lost"]["time"] >= start)
        ]
    return history


def trim(transaction: Transaction, before: datetime) -> Trimmed:
    """Deletes the past before a time. What each node held at the cut stays, as one entry."""
    if (revision := revisions.last_before(transaction, before)) is None:
        return {"before": as_text(before), "deleted": 0, "kept": 0}
    time = as_text(min(before, datetime.now(UTC)))
    nodes = transaction.run("store/log-sizes", revision=revision)
    entries, kept = [node["entries"] for node in nodes], sum(node["kept"] for node in nodes)
    # An entry holds lists and texts, so it weighs more than a plain node.
    weights = [2 * count for count in entries]
    transaction.write_rows("store/log-trim", [node["id"] for node in nodes], weights, revision=revision)
    transaction.write_last("store/log-trim-changes", revision=revision)
    revisions.trim(transaction, revision, before)
    transaction.set_state({"trimmedBefore": max(time, transaction.state.get("trimmedBefore", ""))})
    transaction.write_last("store/set-state", state={"revision": transaction.state["revision"] + 1})
    return {"before": time, "deleted": sum(entries) - kept, "kept": kept}


def _entries(transaction: Transaction, ids: list[str] | None, tag: str | None, revision: int | None) -> list[LogEntry]:
    return [
        cast(LogEntry, {**row, "time": as_text(row["time"].to_native()), "edits": json.loads(row["edits"])})
        for row in map(dict, transaction.run("store/log", ids=ids, tag=tag, revision=revision))
    ]


def _periods(entries: Iterable[LogEntry], tag: str) -> list[Period]:
    periods: list[Period] = []
    running: dict[str, Period] = {}
    for entry in entries:
        id_, is_held = entry["id"], tag.lower() in map(str.lower, entry["tags"])
        if is_held and id_ not in running:
            running[id_] = {"id": id_, "name": entry["name"], "type": entry["type"], "gained": entry, "lost": None}
            periods.append(running[id_])
        elif not is_held and id_ in running:
            running.pop(id_)["lost"] = entry
    return sorted(periods, key=lambda period: period["id"])
