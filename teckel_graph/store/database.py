"""Transactions on a store: writers take turns under one lock, and readers see one revision whole."""

from __future__ import annotations

import logging
import threading
import time
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar, cast

from neo4j import ManagedTransaction, Session, unit_of_work
from neo4j.exceptions import ClientError, DriverError, Neo4jError

from teckel_graph.diagnostics import DatabaseUnavailable, Diagnostic, InvalidInput, TimeLimitExceeded, UnfinishedWrite
from teckel_graph.store import cypher, disk, migrations
from teckel_graph.store.connection import Connection, is_refused_write, is_too_heavy
from teckel_graph.store.journal import PIECE_BYTES, UNFINISHED, Commits, delete_old_piece
from teckel_graph.store.migrations import FORMAT
from teckel_graph.store.quick_read import QuickRead, StoreNotAtRest
from teckel_graph.store.transaction import Read, StoreState
from teckel_graph.store.transaction import Transaction as Transaction

DELETED_MEANWHILE = "Neo.ClientError.Statement.EntityNotFound"
_READ_PATIENCE = 120.0
_MOST_IDLE_ROUNDS = 3  # a live writer has no transaction for a moment between two commits
_ALL = -1  # rows in one round trip, and not in one for each thousand
_LOG = logging.getLogger("teckel_graph")
_Result = TypeVar("_Result")


class Database:
    """The store on a Neo4j server. `environment` is the one that this run is for, and must be the store's own."""

    def __init__(self, connection: Connection, environment: str | None = None) -> None:
        self.connection = connection
        self.environment = environment
        self.read_timeout: float | None = None  # the seconds that one question may take
        self._has_schema = False
        self._warned_of: str | None = None

    def read(self, work: Callable[[Transaction], _Result], first: Sequence[Read] | None = None) -> _Result:
        """Runs `work` until no commit overlaps it. It takes no lock, so `work` may run more than once.

        With `first`, the queries that `work` begins with, it tries a `QuickRead` before any transaction.
        """
        deadline = time.monotonic() + (self.read_timeout or _READ_PATIENCE)

        @unit_of_work(timeout=self.read_timeout)
        def attempt(managed: ManagedTransaction) -> list[_Result]:
            return self._read_one_revision(managed, work)

        with self.connection.errors(), self.connection.session(read_only=True, fetch_size=_ALL) as session:
            try:
                results = [] if first is None else self._read_at_rest(session, work, first)
                while not (results := results or session.execute_read(attempt)):
                    if time.monotonic() > deadline:
                        raise DatabaseUnavailable("the store keeps changing; try again when the ingests are done")
                    time.sleep(0.02)
            except Neo4jError as error:
                if self.read_timeout and "TransactionTimedOut" in (error.code or ""):
                    text = f"The question took more than {self.read_timeout:g} s. Narrow it, or use the command line."
                    raise TimeLimitExceeded(text) from error
                raise
        return results[0]

    def read_finished(self, work: Callable[[Transaction], _Result]) -> _Result:
        """As `read`, for work that a half-written graph would mislead. It waits while a writer is at work on one."""
        idle_rounds, deadline = 0, time.monotonic() + (self.read_timeout or _READ_PATIENCE)

        def work_if_finished(transaction: Transaction) -> list[_Result]:
            nonlocal idle_rounds
            if not transaction.state.get("unfinishedWrite"):
                return [work(transaction)]
            idle_rounds = 0 if transaction.run("store/writers")[0]["writers"] else idle_rounds + 1
            return []

        while not (results := self.read(work_if_finished)):
            if idle_rounds == _MOST_IDLE_ROUNDS or time.monotonic() > deadline:
                raise UnfinishedWrite(UNFINISHED)
            time.sleep(0.2)
        return results[0]

    def write(self, work: Callable[[Transaction], _Result], lock_timeout: float, finish: bool = True) -> _Result:
        """Runs `work` under the writers' lock, and commits the statements that it plans (`journal.py`).

        `work` may run more than once. Before it, an unfinished write is finished, and an earlier format is migrated.
        Without `finish`, the statements of `work` take the place of an unfinished write.
        """
        commits = Commits(self._save_piece)

        def work_when_ready(transaction: Transaction) -> list[_Result]:
            if finish and transaction.state.get("unfinishedWrite"):
                return []
            if migrations.is_pending(transaction.state):
                migrations.begin(transaction)
                return []
            results = [work(transaction)]
            commits.begin(transaction)
            return results

        if home := self.connection.address.home:
            disk.require_room(home, disk.RESERVE, "a write")
        with self.connection.errors():
            if not self._has_schema and not self._was_written():
                self._make_schema()
            self._has_schema = True
            while True:
                results, state = self._commit(work_when_ready, commits, lock_timeout)
                if unfinished := state.get("unfinishedWrite"):
                    self._finish(unfinished, commits, lock_timeout)
                    if not results:
                        _LOG.warning("The unfinished write is now finished.")
                if unfinished or not finish:
                    with suppress(DatabaseUnavailable):  # the write is done, and the next large one tidies up too
                        while self._commit(delete_old_piece, commits, lock_timeout)[0]:
                            pass
                if results:
                    return results[0]
                if migrations.is_pending(state):
                    self._make_schema()
                    while self._commit(migrations.advance, commits, lock_timeout)[0]:
                        pass

    def _finish(self, write: str, commits: Commits, lock_timeout: float) -> None:
        """Commits the rest of a write. Other writers may do a part of that."""

        def advance(transaction: Transaction) -> bool:
            if transaction.state.get("unfinishedWrite") == write:
                commits.advance(transaction)
            return transaction.state.get("unfinishedWrite") == write

        try:
            with self.connection.errors():
                while self._commit(advance, commits, lock_timeout)[0]:
                    pass
        except DatabaseUnavailable as error:
            lines = [str(error), UNFINISHED]
            if is_refused_write(error.__cause__):
                lines.append("If the server cannot be made to take it, 'teckel-graph verify --repair' takes it back.")
            raise UnfinishedWrite("\n".join(lines)) from error.__cause__

    def _commit(
        self, work: Callable[[Transaction], _Result], commits: Commits, lock_timeout: float
    ) -> tuple[_Result, StoreState]:
        """Runs `work` in one transaction under the lock, and returns the state that it leaves too."""
        token = uuid.uuid4().hex

        @unit_of_work(metadata={"teckelWriter": token})
        def locked(managed: ManagedTransaction) -> tuple[_Result, StoreState]:
            transaction = Transaction(managed)
            self._lock(transaction, token, lock_timeout)
            self._check(transaction.state, writing=True)
            result = work(transaction)
            # Nothing is on disk before the commit, so this is the last moment at which to refuse is harmless.
            if home := self.connection.address.home:
                [[size]] = transaction.run("store/write-size", token=token)
                disk.require_room(home, disk.RESERVE + size, "this write")
            self._run_apart("store/mark-commit", token=token)
            return result, transaction.state

        while True:
            try:
                with self.connection.session(read_only=False, fetch_size=_ALL) as session:
                    outcome = session.execute_write(locked)
            except Neo4jError as error:
                if not (is_too_heavy(error) and commits.halve()):
                    raise
            else:
                commits.committed()
                with suppress(Neo4jError, DriverError):  # a mark that stays only slows readers, until the next write
                    self._run_apart("store/unmark-commit", token=token)
                return outcome

    def _save_piece(self, name: str, /, **parameters: object) -> None:
        if home := self.connection.address.home:
            disk.require_room(home, disk.RESERVE + 2 * PIECE_BYTES, "this write")  # in the log, and in the store
        self._run_apart(name, **parameters)

    def _run_apart(self, name: str, /, **parameters: object) -> None:
        """Runs a statement beside a writer's transaction, in one of its own."""
        with self.connection.session(read_only=False) as session:
            session.run(cypher.text(name), parameters).consume()

    def _read_at_rest(
        self, session: Session, work: Callable[[Transaction], _Result], first: Sequence[Read]
    ) -> list[_Result]:
        """The result of `work`, or none if a commit came near it, or a fault that another try may mend."""
        try:
            reader = QuickRead(session, first, self.read_timeout)
            self._check(reader.state, writing=False)
            try:
                result = self._warned(reader, work)
            except (Neo4jError, DriverError, StoreNotAtRest):
                raise
            except Exception:
                reader.require_unchanged()  # a commit may be why it failed
                raise
            reader.require_unchanged()
            return [result]
        except StoreNotAtRest:
            return []
        except (Neo4jError, DriverError) as error:
            if error.is_retryable() or getattr(error, "code", None) == DELETED_MEANWHILE:
                return []
            raise

    def _read_one_revision(self, managed: ManagedTransaction, work: Callable[[Transaction], _Result]) -> list[_Result]:
        # A commit shows its changes one by one, the revision at any point among them. So beside the same revision
        # before and after, no commit may be under way at either end.
        transaction = Transaction(managed)
        transaction.state = _state(transaction)
        self._check(transaction.state, writing=False)
        self._has_schema = bool(transaction.state)
        if _is_committing(transaction):
            return []
        try:
            result = self._warned(transaction, work)
        except (Neo4jError, DriverError) as error:
            if getattr(error, "code", None) == DELETED_MEANWHILE:
                return []
            raise
        except Exception as error:
            # After a query's own error, the transaction answers no more.
            if isinstance(error.__context__, Neo4jError) or _is_unchanged(transaction):
                raise
            return []
        return [result] if _is_unchanged(transaction) else []

    def _warned(self, transaction: Transaction, work: Callable[[Transaction], _Result]) -> _Result:
        """Runs a read. Not every answer has a place for a gap, so an unfinished write is also logged, once."""
        if not (unfinished := transaction.state.get("unfinishedWrite")):
            return work(transaction)
        if unfinished != self._warned_of:
            self._warned_of = unfinished
            _LOG.warning(UNFINISHED)
        try:
            return work(transaction)
        except LookupError as error:  # a node came before the rest of it
            raise UnfinishedWrite(UNFINISHED) from error

    def _lock(self, transaction: Transaction, token: str, timeout: float) -> None:
        # Neo4j bounds only whole transactions, and ours may rightly be long, so we end the wait from outside.
        gave_up = threading.Event()

        def give_up() -> None:
            gave_up.set()
            with suppress(Neo4jError, DriverError):
                self._run_apart("store/give-up", token=token)

        watchdog = threading.Timer(timeout, give_up)
        watchdog.daemon = True
        watchdog.start()
        try:
            initial = {"format": FORMAT, "revision": 0, "environment": self.environment}
            transaction.state = transaction.run("store/lock", initial=initial)[0]["state"]
        except Neo4jError:
            if not gave_up.is_set():
                raise
        finally:
            watchdog.cancel()
        if gave_up.is_set():
            raise DatabaseUnavailable(
                f"another writer has held the lock of {self.connection.address.label} for {timeout:g} s. "
                "Try again, raise --lock-timeout, or find it in Neo4j with SHOW TRANSACTIONS"
            )

    def _check(self, state: StoreState, writing: bool) -> None:
        store = self.connection.address.label
        if writing and state["format"] > FORMAT:
            text = f"{store} has format {state['format']}, and this teckel-graph writes format {FORMAT}"
            raise InvalidInput([Diagnostic("error", "E-X-FORMAT", text, suggestion="upgrade teckel-graph")])
        stamp = state.get("environment")
        if state and stamp != self.environment and (writing or self.environment):
            text = f"{store} belongs to {_environment(stamp)}, and this run is for {_environment(self.environment)}"
            remedy = f"{f'pass --env {stamp}' if stamp else 'leave out --env'}, or choose another server"
            raise InvalidInput([Diagnostic("error", "E-X-ENVIRONMENT", text, suggestion=remedy)])

    def _was_written(self) -> bool:
        with self.connection.session(read_only=False) as session:
            return bool(session.execute_write(lambda managed: _state(Transaction(managed))))

    def _make_schema(self) -> None:
        """Makes the indexes that are missing. Neo4j allows no change of schema in a transaction that holds the lock."""
        with self.connection.session(read_only=False) as session:
            for statement in cypher.text("store/schema").split(";")[:-1]:
                try:
                    session.execute_write(lambda managed, query: managed.run(query).consume(), statement)
                except ClientError as error:
                    if "AlreadyExists" not in (error.code or ""):  # another writer made it
                        raise
            session.run("CALL db.awaitIndexes()").consume()


def _state(transaction: Transaction) -> StoreState:
    rows = transaction.run("store/state")
    return cast(StoreState, rows[0]["state"]) if rows else {}


def _is_committing(transaction: Transaction) -> bool:
    return bool(transaction.run("store/committing")[0]["writers"])


def _is_unchanged(transaction: Transaction) -> bool:
    return not _is_committing(transaction) and _state(transaction) == transaction.state


def _environment(name: str | None) -> str:
    return f"the environment '{name}'" if name else "no environment"
