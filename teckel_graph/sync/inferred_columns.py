"""Works out what a change of the traced graph does to the inferred columns (`lineage/inferred.py`), and writes nothing.

Names travel both ways, so a reader's edit can reach its producers. The region starts as the pipelines that were built,
and takes in those that a changed name passes through. They are read as stored, and not traced again.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection

from teckel_graph.graph import (
    ASSET,
    COLUMN,
    COLUMN_LABELS,
    DATASET,
    DEPENDS_ON,
    PIPELINE,
    Graph,
    Node,
    owner_of,
)
from teckel_graph.graph.delta import Delta, compare
from teckel_graph.graph.properties import Trait, differences, having
from teckel_graph.lineage.inferred import ColumnBoundary, infer_columns, overlaid, with_all_inferred
from teckel_graph.store import neighbours
from teckel_graph.store.graph_reader import read_inferred, read_nodes, read_outputs, read_region
from teckel_graph.store.transaction import Transaction

_SCHEMA_PROPERTIES = having(Trait.SCHEMA)


def with_inferred_columns(transaction: Transaction, traced: Delta) -> Delta:
    """Returns the delta to write: a change of the traced graph, and the change of inferred columns that follows."""
    if not transaction.state.get("revision"):
        return compare({}, with_all_inferred(traced.after))
    if not (traced.added or traced.removed or any(_concerns_columns(traced, id_) for id_ in traced.changed)):
        return traced
    region = _Region(transaction, traced)
    while True:
        region.add_steps_read_by_urn()
        delta = region.infer()
        if not (reached := region.reached_by(delta)):
            return delta
        region.add(reached)


def inferred_against_store(transaction: Transaction, traced: Graph) -> Graph:
    """Returns the traced graph of some stored pipelines with its inferred columns, given the stored ones around it."""
    region = _Region(transaction, Delta(traced, traced))
    region.add_steps_read_by_urn()
    return region.infer().after


def _concerns_columns(delta: Delta, id_: str) -> bool:
    old, new = delta.before[id_], delta.after[id_]
    if new.label in COLUMN_LABELS or not _SCHEMA_PROPERTIES.isdisjoint(differences(old.properties, new.properties)):
        return True
    return new.label != PIPELINE and any(delta.edge_changes(id_))


class _Region:
    """The traced graph of some pipelines and their datasets, before and after a change."""

    def __init__(self, transaction: Transaction, traced: Delta) -> None:
        self._transaction = transaction
        self._before, self._after = dict(traced.before), dict(traced.after)
        self._stored: Graph = {}  # the inferred columns, of the assets and datasets in `_holders_read`
        self._holders_read: set[str] = set()
        self._steps_seen: set[str] = set()
        self._asked: dict[str, set[str]] = {"upstream": set(), "downstream": set()}

    def add(self, pipelines: Collection[str]) -> None:
        nodes = read_region(self._transaction, pipelines)
        datasets = {dataset for node in nodes.values() for dataset in node.properties.get("datasets", ())}
        nodes |= read_nodes(self._transaction, (DATASET,), self._outside(datasets))
        unchanged = {id_: nodes[id_] for id_ in self._outside(nodes)}
        self._before |= unchanged
        self._after |= unchanged

    def add_steps_read_by_urn(self) -> None:
        """Takes in both pipelines wherever one reads an open step of the other, as steps store no inferred columns."""
        while True:
            assets = [node for graph in (self._before, self._after) for node in graph.values() if node.label == ASSET]
            own = {node.id for node in assets if node.id in self._before} - self._steps_seen
            read = self._outside({target for node in assets for target in node.targets(DEPENDS_ON)}) - self._steps_seen
            self._steps_seen |= own | read
            if not (pipelines := self._outside(neighbours.sharing_open_steps(self._transaction, own, read))):
                return
            self.add(pipelines)

    def infer(self) -> Delta:
        transaction, after = self._transaction, self._after
        read = self._outside({target for node in after.values() for target in node.targets(DEPENDS_ON)})
        outputs = read_outputs(transaction, read)
        holders = {id_ for id_, node in self._before.items() if node.label not in (PIPELINE, *COLUMN_LABELS)}
        self._stored |= read_inferred(transaction, holders - self._holders_read)
        self._holders_read |= holders
        before = overlaid(self._before, self._stored)
        boundary = ColumnBoundary(
            outputs={id_: node for id_, node in outputs.items() if not node.properties.get("inferred")},
            inferred={id_: node for id_, node in outputs.items() if node.properties.get("inferred")},
            readers=neighbours.column_readers(transaction, _inside_readers(before)),
        )
        return compare(before, overlaid(after, infer_columns(after, boundary)))

    def reached_by(self, delta: Delta) -> set[str]:
        """The outside pipelines through which a name passes that is now required otherwise, or certain otherwise."""
        upstream: set[str] = set()
        downstream: set[str] = set()
        for id_ in (*delta.added, *delta.removed, *delta.changed):
            old, new = delta.before.get(id_), delta.after.get(id_)
            had, has = _demands(old), _demands(new)
            # On a cycle, a name that has lost its cause could keep itself alive, so any loss is followed.
            upstream.update(owner_of(column) for column, _, _ in had - has)
            upstream.update(self._outside({owner_of(column) for column, _, _ in has - had}))
            if _certain_name(old) != _certain_name(new):
                downstream.add(owner_of(id_))
        reached: set[str] = set()
        for direction, holders in (("upstream", upstream), ("downstream", downstream & delta.before.keys())):
            reached |= neighbours.passing_names(self._transaction, holders - self._asked[direction], direction)
            self._asked[direction] |= holders
        return self._outside(reached)

    def _outside(self, ids: Collection[str]) -> set[str]:
        return {id_ for id_ in ids if id_ not in self._before and id_ not in self._after}


def _inside_readers(graph: Graph) -> dict[str, list[str]]:
    """For each column of an input, output or dataset, the nodes of this graph that have an inferred edge to it."""
    readers = defaultdict(list)
    for node in graph.values():
        for edge in node.edges:
            if edge.properties.get("inferred"):
                readers[edge.target].append(node.id)
    columns = (node.id for node in graph.values() if node.label == COLUMN)
    return {id_: readers[id_] for id_ in columns if graph[owner_of(id_)].properties["type"] != "transformation"}


def _demands(node: Node | None) -> set[tuple[str, str, bool | None]]:
    """The columns that a node's inferred edges keep in being, each with its spelling and whether it is required."""
    if node is None:
        return set()
    edges = (edge for edge in node.edges if edge.properties.get("inferred") and "certain" in edge.properties)
    return {(edge.target, node.properties["name"], edge.properties.get("required")) for edge in edges}


def _certain_name(node: Node | None) -> str | None:
    is_certain = node is not None and node.label == COLUMN and not node.properties.get("assumed")
    return node.properties["name"] if node and is_certain else None
