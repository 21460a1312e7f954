"""Splits a write into commits that a small server can hold, and keeps it in the store until the last of them.

A write that fits in one commit is simply run. A heavier one is first saved whole, as the *journal*. Each later commit
runs the next rows and counts them, under the writers' lock, so any writer can carry on where a killed one stopped.
The last of them makes the revision, and the journal is then deleted.

The rows of new pipelines touch nothing else, and may run twice. So a commit of a journal only counts them, after
several transactions beside it have written them at the same time.
"""

from __future__ import annotations

import json
import uuid
import zlib
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, chain, pairwise
from typing import Any

from teckel_graph.store import cypher
from teckel_graph.store.side_writer import CREATE_PIPELINES, SideWriter
from teckel_graph.store.transaction import Rows, Transaction, WriteStatement

UNFINISHED = "A write is unfinished, so the graph is partly old and partly new. If it died, any ingest finishes it."
# A unit of weight takes about a kilobyte of the server's memory until its commit.
COMMIT_WEIGHT = 100_000
BATCH_ROWS = 20_000
PIECE_BYTES = 4 << 20
_PARTS_OF_A_COMMIT = 24  # of new pipelines, which Neo4j writes fastest a few at a time
# Each statement that writes records in rows, with one that undoes the same rows, whether they have run or not.
_UNDO = {
    "store/append-link-changes": "store/undo-link-changes",
    "store/retire-declarations": "store/undo-retire-declarations",
    "store/put-declarations": "store/undo-put-declarations",
    "store/log-entries": "store/undo-log-entries",
}


class Journal:
    """The statements of one write, with the weight of all rows up to each."""

    def __init__(self, id_: str, statements: Sequence[WriteStatement]) -> None:
        self.id, self.statements = id_, statements
        self.totals = [0, *accumulate(chain.from_iterable(statement.weights for statement in statements))]
        firsts = pairwise([0, *accumulate(len(statement.rows) for statement in statements)])
        self._ranges = [range(*ends) for ends in firsts]

    @property
    def rows(self) -> int:
        return len(self.totals) - 1

    @classmethod
    def load(cls, transaction: Transaction) -> Journal:
        id_ = str(transaction.state["unfinishedWrite"])
        packed = b"".join(piece for (piece,) in transaction.run("store/journal", write=id_))
        return cls(id_, [WriteStatement(*fields) for fields in json.loads(zlib.decompress(packed))])

    def save(self, transaction: Transaction, beside: SideWriter) -> None:
        """Saves the pieces in commits of their own, while `transaction` holds the lock. Its commit makes them count."""
        from pydantic_core import to_json  # several times as fast as `json`, and no reader needs to import it

        packed = zlib.compress(to_json(self.statements), level=1)
        for number, start in enumerate(range(0, len(packed), PIECE_BYTES)):
            beside.save_piece(self.id, number, packed[start : start + PIECE_BYTES])
        transaction.set_state({"unfinishedWrite": self.id, "writtenRows": 0})

    def end_of(self, start: int, weight: int) -> int:
        """The end of the rows from `start` that weigh no more than this. It takes at least one, if there is one."""
        fitting = bisect_right(self.totals, self.totals[start] + weight) - 1
        return min(max(fitting, start + 1), self.rows)

    def new_pipelines(self, start: int) -> range:
        """The rows of the next statement that creates pipelines, unless they all come before `start`."""
        pairs = zip(self.statements, self._ranges, strict=True)
        found = (rows for statement, rows in pairs if statement.name == CREATE_PIPELINES and start < rows.stop)
        return next(found, range(self.rows, self.rows))

    def run(self, transaction: Transaction, start: int, end: int) -> None:
        """Runs these rows. The statements that have no rows go with the last row, so they are committed together."""
        for statement, rows in self.between(start, end):
            for offset in range(0, len(rows), BATCH_ROWS):
                _run(transaction, statement, rows=Rows(rows[offset : offset + BATCH_ROWS]))
        if end == self.rows:
            for statement in self.statements:
                if not statement.rows:
                    _run(transaction, statement)

    def between(self, start: int, end: int) -> list[tuple[WriteStatement, Sequence[Any]]]:
        """The statements that have any of these rows, each with its share."""
        shares = (
            (statement, statement.rows[max(start - own.start, 0) : max(end - own.start, 0)])
            for statement, own in zip(self.statements, self._ranges, strict=True)
        )
        return [(statement, rows) for statement, rows in shares if rows]


class Commits:
    """The commits of one writer. They start at `COMMIT_WEIGHT`, and get lighter if the server refuses one."""

    def __init__(self, beside: SideWriter) -> None:
        self._beside = beside
        self._most_weight = COMMIT_WEIGHT
        self._halved_weight: int | None = None  # half of the commit under way, if that can be split
        self._journal: Journal | None = None

    def begin(self, transaction: Transaction) -> None:
        """Runs the statements that a transaction has planned, or saves them if they are too heavy for it."""
        journal = Journal(uuid.uuid4().hex, transaction.statements)
        if journal.end_of(0, self._most_weight) == journal.rows:
            self._run(transaction, journal, 0, journal.rows)
        else:
            journal.save(transaction, self._beside)
            self._journal = journal

    def advance(self, transaction: Transaction) -> None:
        """Runs the next rows of the store's unfinished write, whichever writer began it."""
        if self._journal is None or self._journal.id != transaction.state["unfinishedWrite"]:
            self._journal = Journal.load(transaction)
        journal, start = self._journal, transaction.state["writtenRows"] or 0
        end, pipelines = journal.end_of(start, self._most_weight), journal.new_pipelines(start)
        if start in pipelines:
            self._run(transaction, journal, start, min(end, pipelines.stop), is_beside=True)
        else:
            self._run(transaction, journal, start, min(end, pipelines.start))

    def committed(self) -> None:
        self._halved_weight = None

    def halve(self) -> bool:
        """Makes later commits half as heavy as the one that was refused. Returns False if none can be lighter."""
        if self._halved_weight is None:
            return False
        self._most_weight, self._halved_weight = self._halved_weight, None
        return True

    def _run(self, transaction: Transaction, journal: Journal, start: int, end: int, is_beside: bool = False) -> None:
        weight = journal.totals[end] - journal.totals[start]
        if end - start > 1:
            self._halved_weight = weight // 2
        if is_beside:
            self._beside.create_pipelines(journal.id, self._parts(journal, start, end), weight)
        journal.run(transaction, end if is_beside else start, end)
        if end < journal.rows:
            transaction.set_state({"writtenRows": end})
        elif transaction.state.get("unfinishedWrite"):
            transaction.set_state({"unfinishedWrite": None, "writtenRows": None})

    def _parts(self, journal: Journal, start: int, end: int) -> list[Sequence[Any]]:
        parts: list[Sequence[Any]] = []
        while start < end:
            stop = min(journal.end_of(start, self._most_weight // _PARTS_OF_A_COMMIT), end)
            parts += (Rows(rows) for _, rows in journal.between(start, stop))
            start = stop
        return parts


def delete_old_piece(transaction: Transaction) -> bool:
    """Deletes a piece of a journal that is no longer needed. Returns False if there is none."""
    return bool(transaction.run("store/delete-journal")[0]["deleted"])


def undo_records(transaction: Transaction) -> None:
    """Plans to take back all that the unfinished write has done outside the graph."""
    for statement in reversed(Journal.load(transaction).statements):
        if statement.name in _UNDO.values():  # that write was itself taking one back
            transaction.statements.append(statement)
        elif statement.name in _UNDO:
            transaction.statements.append(statement._replace(name=_UNDO[statement.name]))


def _run(transaction: Transaction, statement: WriteStatement, **rows: object) -> None:
    write = {"write": transaction.state.get("unfinishedWrite") or ""} if statement.name == CREATE_PIPELINES else {}
    list(transaction.stream(cypher.text(statement.name, **statement.slots), **statement.parameters, **write, **rows))
