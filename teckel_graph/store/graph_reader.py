"""Reads parts of the stored graph back into nodes. Labels, properties and edges that users added are left out.

So are inferred columns and their edges, unless a function says otherwise. They follow from the traced graph, and only
the writer and `verify` have a use for them.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from sys import intern
from typing import Any, cast

from teckel_graph.graph import ASSET, ASSET_LABELS, EDGE_TYPES, LABELS, PROPERTIES, Edge, Graph, Node
from teckel_graph.graph.delta import with_sorted_edges
from teckel_graph.graph.properties import EdgeProperties, Properties
from teckel_graph.store import cypher
from teckel_graph.store.transaction import Transaction

_EDGE_PROPERTIES = EdgeProperties.__optional_keys__
_TYPE_LABELS = frozenset(ASSET_LABELS.values())


def read_region(transaction: Transaction, pipelines: Collection[str]) -> Graph:
    """These pipelines, with their assets, exposures and columns."""
    if not pipelines:
        return {}
    return graph_of(transaction.stream(cypher.text("store/region"), ids=list(pipelines), types=EDGE_TYPES))


def read_nodes(transaction: Transaction, labels: Iterable[str], ids: Collection[str], edges: bool = True) -> Graph:
    if not ids:
        return {}
    query = cypher.text("store/nodes", labels="|".join(labels))
    return with_sorted_edges(graph_of(transaction.stream(query, ids=list(ids), types=EDGE_TYPES if edges else [])))


def read_whole_nodes(transaction: Transaction, label: str, ids: Collection[str]) -> Graph:
    """The nodes of one label with these ids, whether traced or inferred, with all their edges."""
    if not ids:
        return {}
    rows = transaction.stream(cypher.text("store/whole-nodes", labels=label), ids=list(ids), types=EDGE_TYPES)
    return {id_: node for id_, node in graph_of(rows).items() if node.label == label}


def read_ids(transaction: Transaction, label: str) -> Iterator[str]:
    return (id_ for (id_,) in transaction.stream(cypher.text("store/all-ids", labels=label)))


def read_inferred(transaction: Transaction, ids: Collection[str]) -> Graph:
    """The inferred columns of these assets and datasets. A traced node with inferred edges comes with only those."""
    return graph_of(transaction.run("store/inferred", ids=list(ids))) if ids else {}


def read_outputs(transaction: Transaction, ids: Collection[str]) -> Graph:
    """Those of these assets that are outputs, with their columns, inferred ones too. No node has its edges."""
    return graph_of(transaction.run("store/outputs", ids=list(ids))) if ids else {}


def read_graph(transaction: Transaction, labels: Iterable[str] = LABELS) -> Graph:
    """All nodes with these labels, and the edges among them."""
    labels = tuple(labels)
    graph: Graph = {}
    for label in labels:
        query = cypher.text("store/all-nodes", labels=label)
        graph |= graph_of(transaction.stream(query, types=EDGE_TYPES), labels)
    return graph


def graph_of(rows: Iterable[Any], target_labels: tuple[str, ...] = LABELS) -> Graph:
    """The nodes in rows of labels, properties and edges."""
    graph: Graph = {}
    # A large store has millions of edges, and only a few different sets of properties on them.
    known_properties: dict[str, EdgeProperties] = {}
    for labels, stored, stored_edges in rows:
        label = _first(LABELS, labels)
        if label is None:
            continue
        ours = PROPERTIES[label]
        properties = {intern(key): value for key, value in stored.items() if key in ours}
        if label == ASSET and _TYPE_LABELS.intersection(labels) != {ASSET_LABELS.get(properties.get("type", ""))}:
            properties["type"] = "mislabelled"
        edges = []
        for edge_type, target, labels_there, values in stored_edges:
            if target is not None and (target_label := _first(target_labels, labels_there)):
                if (shared := known_properties.get(spelling := repr(values))) is None:
                    kept = {key: value for key, value in values.items() if key in _EDGE_PROPERTIES}
                    shared = known_properties[spelling] = cast(EdgeProperties, kept)
                edges.append(Edge(intern(edge_type), intern(target), target_label, shared))
        id_ = intern(stored["id"])
        graph[id_] = Node(id_, label, cast(Properties, properties), edges)
    return graph


def _first(ours: tuple[str, ...], labels: list[str]) -> str | None:
    for label in ours:
        if label in labels:
            return label
    return None
