"""Reads a store at rest in as few round trips as a question allows.

Neo4j shows each statement whatever has been committed, so a transaction around them would add nothing but two round
trips. What keeps an answer to one revision is a check at each end: the store's state is the same, and no writer has
left the mark that it sets around each commit. Those checks travel with the question's own first and last queries.
"""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import Any, cast

from neo4j import Query, Record, Session

from teckel_graph.store import cypher, migrations
from teckel_graph.store.transaction import ReadQuery, StoreState, Transaction

_STATE, _MARKS = ReadQuery("store/state", {}), ReadQuery("store/commit-marks", {})
_SHORTEST_TIMEOUT = 0.001  # to Neo4j, none at all means no limit


class StoreNotAtRest(Exception):
    """A commit may overlap this read. It has to be repeated in the slower way, which asks Neo4j about commits."""


class QuickRead(Transaction):
    """Runs each statement on its own. It begins with the store's state, and with the queries that come `first`."""

    def __init__(self, session: Session, first: Sequence[ReadQuery], timeout: float | None) -> None:
        super().__init__()
        self._session = session
        self._deadline = None if timeout is None else time.monotonic() + timeout
        self._known: list[tuple[ReadQuery, list[list[Any]]]] = []
        states, [[marks]], *results = self._together([_STATE, _MARKS, *first])
        self.state = _state_in(states)
        # The writers of the first format set no marks.
        if marks or not self.state or migrations.is_pending(self.state):
            raise StoreNotAtRest
        self._known += zip(first, results, strict=True)
        self._is_checked = False

    def read_ahead(self, reads: Sequence[ReadQuery]) -> None:
        if reads := [read for read in reads if self._rows_of(read) is None]:
            self._read_and_check(reads)

    def require_unchanged(self) -> None:
        """Raises `StoreNotAtRest` unless all that has been read is of one revision."""
        if not self._is_checked:
            self._read_and_check([])

    def values(self, read: ReadQuery) -> Sequence[Sequence[Any]]:
        rows = self._rows_of(read)
        return super().values(read) if rows is None else rows

    def run(self, name: str, /, **parameters: Any) -> list[Record]:
        if (rows := self._rows_of(ReadQuery(name, parameters))) is None:
            return super().run(name, **parameters)
        keys = cypher.returned_columns(name)
        return [Record(zip(keys, row, strict=True)) for row in rows]  # type: ignore[no-untyped-call]

    def stream(self, query: str, /, **parameters: Any) -> Any:
        self._is_checked = False
        left = None if self._deadline is None else max(self._deadline - time.monotonic(), _SHORTEST_TIMEOUT)
        return self._session.run(Query(cast(Any, query), timeout=left), parameters)

    def _read_and_check(self, reads: Sequence[ReadQuery]) -> None:
        *results, [[marks]], states = self._together([*reads, _MARKS, _STATE])
        if marks or _state_in(states) != self.state:
            raise StoreNotAtRest
        self._known += zip(reads, results, strict=True)
        self._is_checked = True

    def _rows_of(self, read: ReadQuery) -> list[list[Any]] | None:
        return next((rows for known, rows in self._known if known == read), None)

    def _together(self, reads: Sequence[ReadQuery]) -> list[list[list[Any]]]:
        given = {f"q{n}_{key}": value for n, read in enumerate(reads) for key, value in read.parameters.items()}
        [results] = self.stream(cypher.together(*(read.name for read in reads)), **given)
        return list(results)


def _state_in(rows: list[list[Any]]) -> StoreState:
    return cast(StoreState, rows[0][0]) if rows else {}
