"""A transaction runs the files of `cypher/`, and knows the state of the store that it began with."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypedDict

from neo4j import ManagedTransaction, Record
from neo4j.time import DateTime

from teckel_graph.store import cypher

_CHARACTERS_IN_A_WEIGHT = 200


class StoreState(TypedDict, total=False):
    """The properties of the one `TeckelStore` node. A store that was never written has none."""

    format: int
    revision: int
    rules: int  # the `lineage.RULES` that the graph was built with
    environment: str | None
    trimmedBefore: str
    earliestRevision: int  # set by a trim or a migration, which leave no earlier declarations
    migrationStep: int | None  # set while a migration is under way
    migratedAt: DateTime
    unfinishedWrite: str | None  # the id of the journal, between the commits of a write that takes several
    writtenRows: int | None  # how many of the journal's rows are committed


class WriteStatement(NamedTuple):
    """A file of `cypher/` that writes, with its arguments. Each of its `$rows` has a weight, and any two rows may be
    committed apart."""

    name: str
    slots: Mapping[str, str]
    parameters: Mapping[str, Any]
    rows: Sequence[Any] = ()
    weights: Sequence[int] = ()


class Rows(list[Any]):
    """The `$rows` of a write. The driver takes the `repr` of all parameters for its log, even if that is off."""

    def __repr__(self) -> str:
        return f"<{len(self)} rows>"


class ReadQuery(NamedTuple):
    """A file of `cypher/` that only reads, with its parameters."""

    name: str
    parameters: Mapping[str, Any]


def weight_of(row: object) -> int:
    """The weight of one node or edge: 1, and more for a long text."""
    return weight_of_text(len(repr(row)))


def weight_of_text(length: int) -> int:
    return 1 + length // _CHARACTERS_IN_A_WEIGHT


@dataclass(slots=True)
class Transaction:
    """One transaction on a store. `Transaction()` stands for an empty store, and so judges files on their own.

    A writer plans its `statements`, and they run when it has finished, in as many commits as their weight needs.
    """

    _transaction: ManagedTransaction | None = None
    state: StoreState = field(default_factory=StoreState)
    statements: list[WriteStatement] = field(default_factory=list)

    def run(self, name: str, /, **parameters: Any) -> list[Record]:
        """Runs a file of `cypher/`."""
        return list(self.stream(cypher.text(name), **parameters))

    def values(self, read: ReadQuery) -> Sequence[Sequence[Any]]:
        """Runs a query for a caller that takes each row's values by their position."""
        return self.run(read.name, **read.parameters)

    def read_ahead(self, reads: Sequence[ReadQuery]) -> None:
        """Hints that these queries come next. A `QuickRead` then runs them all in one round trip."""

    def write_rows(
        self,
        name: str,
        rows: Sequence[Any],
        weights: Sequence[int] | None = None,
        slots: Mapping[str, str] | None = None,
        **parameters: Any,
    ) -> None:
        """Plans a statement that takes `$rows`. Without `weights`, each row is one node or edge."""
        if rows:
            self.statements.append(
                WriteStatement(name, slots or {}, parameters, rows, weights or [*map(weight_of, rows)])
            )

    def write_last(self, name: str, /, **parameters: Any) -> None:
        """Plans a small statement for the last commit, after all rows."""
        self.statements.append(WriteStatement(name, {}, parameters))

    def stream(self, query: str, /, **parameters: Any) -> Any:
        """Runs a query's text, and gives the driver's result."""
        return self._transaction.run(query, parameters) if self._transaction else ()

    def set_state(self, changes: StoreState) -> None:
        self.run("store/set-state", state=changes)
        self.state.update(changes)
