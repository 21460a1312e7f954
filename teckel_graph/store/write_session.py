"""One command's write: the transactions that it takes, each under the writers' lock."""

from __future__ import annotations

import logging
import threading
import uuid
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from neo4j import ManagedTransaction, unit_of_work
from neo4j.exceptions import ClientError, DriverError, Neo4jError

from teckel_graph.diagnostics import DatabaseUnavailable, UnfinishedWrite
from teckel_graph.store import cypher, migrations
from teckel_graph.store.connection import ALL_ROWS, Connection, is_refused_write, is_too_heavy
from teckel_graph.store.journal import UNFINISHED, Commits, delete_old_piece
from teckel_graph.store.migrations import FORMAT
from teckel_graph.store.side_writer import SideWriter
from teckel_graph.store.transaction import StoreState, Transaction

_Result = TypeVar("_Result")


class WriteSession:
    """Makes one write. `check` refuses a store that must not be written, and a new store gets the `environment`."""

    def __init__(
        self, connection: Connection, environment: str | None, check: Callable[[StoreState], None], lock_timeout: float
    ) -> None:
        self._connection, self._environment, self._check = connection, environment, check
        self._lock_timeout = lock_timeout
        self._beside = SideWriter(connection)
        self._commits = Commits(self._beside)

    def run(self, work: Callable[[Transaction], _Result], has_schema: bool, finish: bool) -> _Result:
        """See `Database.write`."""

        def work_when_ready(transaction: Transaction) -> list[_Result]:
            if finish and transaction.state.get("unfinishedWrite"):
                return []
            if migrations.is_pending(transaction.state):
                migrations.begin(transaction)
                return []
            results = [work(transaction)]
            self._commits.begin(transaction)
            return results

        self._beside.require_room(0, "a write")
        if not has_schema and not self._was_written():
            self._make_schema()
        while True:
            results, state = self._commit(work_when_ready)
            if unfinished := state.get("unfinishedWrite"):
                self._finish(unfinished)
                if not results:
                    logging.getLogger("teckel_graph").warning("The unfinished write is now finished.")
            if unfinished or not finish:
                with suppress(DatabaseUnavailable):  # the write is done, and the next large one tidies up too
                    self._commit_while(delete_old_piece)
            if results:
                return results[0]
            if migrations.is_pending(state):
                self._make_schema()
                self._commit_while(migrations.advance)

    def _finish(self, write: str) -> None:
        """Commits the rest of a write. Other writers may do a part of that."""

        def advance(transaction: Transaction) -> bool:
            if transaction.state.get("unfinishedWrite") == write:
                self._commits.advance(transaction)
            return transaction.state.get("unfinishedWrite") == write

        try:
            self._commit_while(advance)
        except DatabaseUnavailable as error:
            lines = [str(error), UNFINISHED]
            if is_refused_write(error.__cause__):
                lines.append("If the server cannot be made to take it, 'teckel-graph verify --repair' takes it back.")
            raise UnfinishedWrite("\n".join(lines)) from error.__cause__

    def _commit_while(self, step: Callable[[Transaction], bool]) -> None:
        """Commits one step after another, until one says that there is no more to do."""
        with self._connection.errors():
            while self._commit(step)[0]:
                pass

    def _commit(self, work: Callable[[Transaction], _Result]) -> tuple[_Result, StoreState]:
        """Runs `work` in one transaction under the lock, and returns the state that it leaves too."""
        token = uuid.uuid4().hex

        @unit_of_work(metadata={"teckelWriter": token})
        def locked(managed: ManagedTransaction) -> tuple[_Result, StoreState]:
            transaction = Transaction(managed)
            self._lock(transaction, token)
            self._check(transaction.state)
            result = work(transaction)
            # Nothing is on disk before the commit, so this is the last moment at which to refuse is harmless.
            if self._connection.address.home:
                [[size]] = transaction.run("store/write-size", token=token)
                self._beside.require_room(size, "this write")
            self._beside.run("store/mark-commit", token=token)
            return result, transaction.state

        while True:
            try:
                with self._connection.session(read_only=False, fetch_size=ALL_ROWS) as session:
                    outcome = session.execute_write(locked)
            except Neo4jError as error:
                if not (is_too_heavy(error) and self._commits.halve()):
                    raise
            else:
                with suppress(Neo4jError, DriverError):  # a mark that stays only slows readers, until the next write
                    self._beside.run("store/unmark-commit", token=token)
                self._commits.committed()
                return outcome

    def _lock(self, transaction: Transaction, token: str) -> None:
        # Neo4j bounds only whole transactions, and ours may rightly be long, so we end the wait from outside.
        gave_up = threading.Event()

        def give_up() -> None:
            gave_up.set()
            with suppress(Neo4jError, DriverError):
                self._beside.run("store/give-up", token=token)

        watchdog = threading.Timer(self._lock_timeout, give_up)
        watchdog.daemon = True
        watchdog.start()
        try:
            initial = {"format": FORMAT, "revision": 0, "environment": self._environment}
            transaction.state = transaction.run("store/lock", initial=initial)[0]["state"]
        except Neo4jError:
            if not gave_up.is_set():
                raise
        finally:
            watchdog.cancel()
            watchdog.join()  # it may still be using the connection, which the caller is about to close
        if gave_up.is_set():
            raise DatabaseUnavailable(
                f"another writer has held the lock of {self._connection.address.label} for {self._lock_timeout:g} s. "
                "Try again, raise --lock-timeout, or find it in Neo4j with SHOW TRANSACTIONS"
            )

    def _was_written(self) -> bool:
        with self._connection.session(read_only=False) as session:
            return bool(session.execute_write(lambda managed: Transaction(managed).run("store/state")))

    def _make_schema(self) -> None:
        """Makes the indexes that are missing. Neo4j allows no change of schema in a transaction that holds the lock."""
        with self._connection.session(read_only=False) as session:
            for statement in cypher.text("store/schema").split(";")[:-1]:
                try:
                    session.execute_write(lambda managed, query: managed.run(query).consume(), statement)
                except ClientError as error:
                    if "AlreadyExists" not in (error.code or ""):  # another writer made it
                        raise
            session.run("CALL db.awaitIndexes()").consume()
