"""The graph before and after a change, side by side."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from datetime import timedelta
from typing import NamedTuple

from teckel_graph.graph import Node
from teckel_graph.graph.delta import Delta
from teckel_graph.results import Gap
from teckel_graph.review.matching import former_ids
from teckel_graph.review.results import Verdict
from teckel_graph.store.cypher_queries import CypherQueries
from teckel_graph.store.gaps import find_gaps, unread_code_gaps
from teckel_graph.store.memory_queries import MemoryQueries
from teckel_graph.store.queries import GraphQueries
from teckel_graph.store.view import StoreView


class BreakingChange(NamedTuple):
    """A reason why a change breaks a node, or with the verdict `unknown`, why it may."""

    verdict: Verdict
    node: str
    message: str
    column: str | None = None


def breaks(node: str, message: str, column: str | None = None) -> BreakingChange:
    return BreakingChange("breaking", node, message, column)


def may_break(node: str, message: str, column: str | None = None) -> BreakingChange:
    return BreakingChange("unknown", node, message, column)


class Comparison:
    """Both sides of a delta, with nodes matched up: an output's id changes when another takes the same name."""

    def __init__(self, view: StoreView, delta: Delta) -> None:
        self.delta = delta
        self.before, self.after = view.around(delta)
        self._former = former_ids(delta)
        self._gone = {*delta.removed, *self._former.keys() & delta.changed}
        self._successors = defaultdict(list)
        for new, old in self._former.items():
            if old:
                self._successors[old].append(new)

    def former(self, id_: str) -> Node | None:
        """What a node of the graph after the change was before it."""
        old = self._former.get(id_, id_)
        return self.before.nodes([old]).get(old) if old else None

    def successors(self, id_: str) -> list[Node]:
        """What a node of the graph before the change becomes. An input that pipelines share may become several."""
        return list(self.after.nodes(self._successors.get(id_, ()) if id_ in self._gone else [id_]).values())

    def gaps(self, affected: Collection[str], datasets: Collection[str], stale_after: timedelta) -> list[Gap]:
        """Why an answer about what lies downstream may be incomplete."""
        return find_gaps(self._queries(), affected, datasets, stale_after)

    def untraced_code(self, datasets: Collection[str]) -> list[Gap]:
        """The gaps for SQL that was not traced, and that may read one of these tables."""
        return [gap for gap in unread_code_gaps(self._queries(), (), datasets) if gap["kind"] == "unread-sql"]

    def _queries(self) -> GraphQueries:
        """Over an empty store, the delta is all that there is."""
        transaction = self.after.transaction
        return CypherQueries(transaction) if transaction.state.get("revision") else MemoryQueries(self.delta.after)


def name_of(node: Node) -> str:
    return f"'{node.properties['name']}'"
