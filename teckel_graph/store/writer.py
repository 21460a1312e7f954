"""Turns a delta into statements, which write only what differs.

A reader may come between any two rows of a large write. So all that is new comes before anything goes, and a node
that both graphs have keeps the tags that it has in both. The edges that say whose a node is come before those that
lead a search to it, and go after them.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from teckel_graph.graph import ASSET, ASSET_LABELS, COLUMN_LABELS, DECLARES, OWNING_EDGE_TYPES, PIPELINE, Edge, Node
from teckel_graph.graph.delta import Delta
from teckel_graph.graph.properties import differences
from teckel_graph.store.new_pipelines import NewPipelines
from teckel_graph.store.node_rows import labels_of, row_of
from teckel_graph.store.side_writer import CREATE_PIPELINES
from teckel_graph.store.transaction import Transaction, weight_of

_EDGES_IN_A_ROW = 500

_RowsByLabels = dict[str, list[Any]]


def apply(transaction: Transaction, delta: Delta) -> None:
    added = NewPipelines({id_: delta.after[id_] for id_ in delta.added})
    removed = [delta.before[id_] for id_ in delta.removed]
    nodes, edges = _NodeUpdates(), _EdgeChanges()
    for node in added.other_nodes:
        edges.add(node, [], node.edges)
    for node, edge in added.other_edges:
        edges.add_new(node, edge)
    for id_ in delta.changed:
        nodes.add(delta.before[id_], delta.after[id_])
        edges.add(delta.after[id_], *delta.edge_changes(id_))

    # An asset may come to show another node for one of its columns. So columns gain first of all, and lose last.
    _write(transaction, "store/update-nodes", nodes.gaining_columns)
    _create_nodes(transaction, added.other_nodes)
    transaction.write_rows(CREATE_PIPELINES, added.rows, added.weights)
    edges.create(transaction)
    _write(transaction, "store/update-nodes", nodes.others)
    _write(transaction, "store/relabel-assets", nodes.relabelled)
    _write(transaction, "store/update-edges", edges.updated)
    _unlink_nodes(transaction, removed)
    _write(transaction, "store/delete-edges", edges.lost)
    _write(transaction, "store/delete-edges", edges.lost_owning)
    _delete_nodes(transaction, removed)
    _write(transaction, "store/update-nodes", nodes.losing_columns)


def _create_nodes(transaction: Transaction, nodes: list[Node]) -> None:
    rows: _RowsByLabels = defaultdict(list)
    for node in sorted(nodes, key=_depth, reverse=True):
        rows[labels_of(node)].append(row_of(node))
    _write(transaction, "store/create-nodes", rows)


def _unlink_nodes(transaction: Transaction, nodes: list[Node]) -> None:
    for label, own in _by_label(nodes).items():
        counts = {node.id: count for node in own if (count := sum(e.type not in OWNING_EDGE_TYPES for e in node.edges))}
        slots = {"labels": label}
        transaction.write_rows("store/unlink-nodes", list(counts), list(counts.values()), slots, kept=OWNING_EDGE_TYPES)


def _delete_nodes(transaction: Transaction, nodes: list[Node]) -> None:
    for label, own in _by_label(nodes).items():
        weights = [weight_of(node.properties) + sum(e.type in OWNING_EDGE_TYPES for e in node.edges) for node in own]
        transaction.write_rows("store/delete-nodes", [node.id for node in own], weights, {"labels": label})


def _by_label(nodes: list[Node]) -> dict[str, list[Node]]:
    by_label = defaultdict(list)
    for node in sorted(nodes, key=_depth):
        by_label[node.label].append(node)
    return by_label


def _depth(node: Node) -> int:
    """A pipeline owns assets, which own columns. A node is made after those that it owns, and deleted before them."""
    return 0 if node.label == PIPELINE else 2 if node.label in COLUMN_LABELS else 1


def _write(transaction: Transaction, name: str, rows_by_labels: _RowsByLabels) -> None:
    for labels, rows in rows_by_labels.items():
        transaction.write_rows(name, rows, slots={"labels": labels})


class _NodeUpdates:
    """The rows that change nodes, by label."""

    def __init__(self) -> None:
        self.gaining_columns: _RowsByLabels = defaultdict(list)
        self.losing_columns: _RowsByLabels = defaultdict(list)
        self.others: _RowsByLabels = defaultdict(list)
        self.relabelled: _RowsByLabels = defaultdict(list)

    def add(self, old: Node, new: Node) -> None:
        if new.label in COLUMN_LABELS:
            between = _with_gains(old.properties, new.properties)
            updates = [(self.gaining_columns, old.properties, between), (self.losing_columns, between, new.properties)]
        else:
            updates = [(self.others, old.properties, new.properties)]
        for rows, before, after in updates:
            if changes := {key: value for key, (_, value) in differences(before, after).items()}:
                rows[new.label].append(row_of(new, changes))
        if new.label == ASSET and old.properties.get("type") != new.properties["type"]:
            self.relabelled[ASSET_LABELS[new.properties["type"]]].append(new.id)


def _with_gains(old: Mapping[str, Any], new: Mapping[str, Any]) -> Mapping[str, Any]:
    """A column's new properties, while it keeps the tags that it had, the names that it stood for, and being traced."""
    between = dict(new)
    for key in ("tags", "allTags", "readerTags"):
        if isinstance(old.get(key), list) and not set(old[key]).issubset(new.get(key, ())):
            between[key] = sorted({*map(str, old[key]), *new.get(key, ())})
    if "except" in new and isinstance(old.get("except"), list):
        between["except"] = [name for name in new["except"] if name in old["except"]]
    if "inferred" not in old:
        between.pop("inferred", None)
    return between


class _EdgeChanges:
    """The rows of the edges that are updated or lost, by the label that they leave, and the new edges."""

    def __init__(self) -> None:
        self.updated: _RowsByLabels = defaultdict(list)
        self.lost: _RowsByLabels = defaultdict(list)
        self.lost_owning: _RowsByLabels = defaultdict(list)
        self._new: dict[tuple[str, str, str], _NewEdges] = defaultdict(_NewEdges)

    def add(self, node: Node, lost: Iterable[Edge], gained: Iterable[Edge]) -> None:
        lost_keys = dict.fromkeys(edge.key for edge in lost)
        for edge in gained:
            if lost_keys and edge.key in lost_keys:
                del lost_keys[edge.key]
                self.updated[node.label].append([node.id, *edge.key, edge.properties])
            else:
                self.add_new(node, edge)
        for key in lost_keys:
            (self.lost_owning if key[0] in OWNING_EDGE_TYPES else self.lost)[node.label].append([node.id, *key])

    def add_new(self, node: Node, edge: Edge) -> None:
        self._new[node.label, edge.type, edge.target_label].add(node.id, edge)

    def create(self, transaction: Transaction) -> None:
        for from_label, edge_type, to_label in sorted(self._new, key=lambda kind: kind[1] not in OWNING_EDGE_TYPES):
            slots = {"from_label": from_label, "edge_type": edge_type, "to_label": to_label}
            self._new[from_label, edge_type, to_label].write(transaction, slots)


class _NewEdges:
    """Edges of one kind by the node that they leave, which is looked up once. Equal properties are sent once."""

    def __init__(self) -> None:
        self._ends: dict[str, list[tuple[str, int]]] = defaultdict(list)
        self._property_sets: list[Mapping[str, Any]] = []
        self._numbers: dict[Any, int] = {}

    def add(self, source: str, edge: Edge) -> None:
        spelling = repr(edge.properties) if edge.type == DECLARES else tuple(edge.properties.items())
        if (number := self._numbers.get(spelling)) is None:
            number = self._numbers[spelling] = len(self._property_sets)
            self._property_sets.append(edge.properties)
        self._ends[source].append((edge.target, number))

    def write(self, transaction: Transaction, slots: dict[str, str]) -> None:
        rows = [
            (source, ends[start : start + _EDGES_IN_A_ROW])
            for source, ends in self._ends.items()
            for start in range(0, len(ends), _EDGES_IN_A_ROW)
        ]
        edge_weights = list(map(weight_of, self._property_sets))
        weights = [sum(edge_weights[number] for _, number in ends) for _, ends in rows]
        transaction.write_rows("store/create-edges", rows, weights, slots, properties=self._property_sets)
