"""Transactions on a store: writers take turns under one lock, and no commit overlaps a read."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar, cast

from neo4j import ManagedTransaction, Session, unit_of_work
from neo4j.exceptions import DriverError, Neo4jError

from teckel_graph.diagnostics import DatabaseUnavailable, Diagnostic, InvalidInput, TimeLimitExceeded, UnfinishedWrite
from teckel_graph.store.connection import ALL_ROWS, Connection
from teckel_graph.store.journal import UNFINISHED
from teckel_graph.store.migrations import FORMAT
from teckel_graph.store.quick_read import QuickRead, StoreNotAtRest
from teckel_graph.store.transaction import ReadQuery, StoreState
from teckel_graph.store.transaction import Transaction as Transaction
from teckel_graph.store.write_session import WriteSession

DELETED_MEANWHILE = "Neo.ClientError.Statement.EntityNotFound"
_READ_PATIENCE = 120.0
_MOST_IDLE_ROUNDS = 3  # a live writer has no transaction for a moment between two commits
_Result = TypeVar("_Result")


class Database:
    """The store on a Neo4j server. `environment` is the one that this run is for, and must be the store's own."""

    def __init__(self, connection: Connection, environment: str | None = None) -> None:
        self.connection = connection
        self.environment = environment
        self.read_timeout: float | None = None  # the seconds that one question may take
        self._has_schema = False
        self._warned_of: str | None = None

    def read(self, work: Callable[[Transaction], _Result], first: Sequence[ReadQuery] | None = None) -> _Result:
        """Runs `work` until no commit overlaps it. It takes no lock, so `work` may run more than once.

        With `first`, the queries that `work` begins with, it tries a `QuickRead` before any transaction.
        """
        deadline = time.monotonic() + (self.read_timeout or _READ_PATIENCE)

        @unit_of_work(timeout=self.read_timeout)
        def attempt(managed: ManagedTransaction) -> list[_Result]:
            return self._read_one_revision(managed, work)

        with self.connection.errors(), self.connection.session(read_only=True, fetch_size=ALL_ROWS) as session:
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
        session = WriteSession(self.connection, self.environment, partial(self._check, writing=True), lock_timeout)
        with self.connection.errors():
            result = session.run(work, self._has_schema, finish)
        self._has_schema = True
        return result

    def _read_at_rest(
        self, session: Session, work: Callable[[Transaction], _Result], first: Sequence[ReadQuery]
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
            logging.getLogger("teckel_graph").warning(UNFINISHED)
        try:
            return work(transaction)
        except LookupError as error:  # a node came before the rest of it
            raise UnfinishedWrite(UNFINISHED) from error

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


def _state(transaction: Transaction) -> StoreState:
    rows = transaction.run("store/state")
    return cast(StoreState, rows[0]["state"]) if rows else {}


def _is_committing(transaction: Transaction) -> bool:
    return bool(transaction.run("store/committing")[0]["writers"])


def _is_unchanged(transaction: Transaction) -> bool:
    return not _is_committing(transaction) and _state(transaction) == transaction.state


def _environment(name: str | None) -> str:
    return f"the environment '{name}'" if name else "no environment"
