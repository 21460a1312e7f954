"""Commits beside a writer's transaction, which holds the lock meanwhile."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from teckel_graph.store import cypher, disk
from teckel_graph.store.connection import Connection

CREATE_PIPELINES = "store/create-pipelines"
_WEIGHT_BYTES = 1_000  # a unit of weight takes less than this on disk
# Neo4j gives a transaction one core. A third one is on its way while two are at work.
_TRANSACTIONS_AT_ONCE = 3


class SideWriter:
    """Runs each statement in a transaction of its own."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def run(self, name: str, /, **parameters: object) -> None:
        with self._connection.session(read_only=False) as session:
            session.run(cypher.text(name), parameters).consume()

    def save_piece(self, write: str, number: int, piece: bytes) -> None:
        """Commits a piece of the journal of a write."""
        self.require_room(2 * len(piece), "this write")  # in Neo4j's log, and in its store
        self.run("store/put-journal", write=write, number=number, bytes=piece)

    def create_pipelines(self, write: str, parts: Sequence[Sequence[Any]], weight: int) -> None:
        """Commits several parts of a journal's new pipelines at a time. All together have this weight."""
        self.require_room(weight * _WEIGHT_BYTES, "this write")
        with ThreadPoolExecutor(_TRANSACTIONS_AT_ONCE) as threads:
            # At an error or an interrupt, `map` cancels the parts that have not begun.
            list(threads.map(lambda rows: self.run(CREATE_PIPELINES, write=write, rows=rows), parts))

    def require_room(self, size: int, purpose: str) -> None:
        """Refuses to write so many bytes if that would fill the disk of a managed server."""
        if home := self._connection.address.home:
            disk.require_room(home, disk.RESERVE + size, purpose)
