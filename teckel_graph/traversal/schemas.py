"""Finds an asset's columns. One that only passes through a step has its node upstream, or none if no file names it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from teckel_graph.graph import COLUMN, DATASET, DEPENDS_ON, Edge, Node, is_source_group, owner_of, short_hash
from teckel_graph.traversal.lookup import GraphLookup, NodeLookup

# As a column's name: all of an asset's columns that no file names.
UNKNOWN = "*"


def may_hold(node: Node, name: str) -> bool:
    """Whether a node stands for unknown columns, among which one of this name may be."""
    return "except" in node.properties and name.lower() not in node.properties["except"]


def is_called(node: Node, name: str) -> bool:
    """Whether a node is a known column of this name, in any case. A join's `a.id` also answers to `id`."""
    return node.label == COLUMN and f".{node.properties['name']}".lower().endswith(f".{name.lower()}")


def column_ids(asset: Node) -> list[str]:
    """An asset's column nodes in the order of its schema. A shared input has those that any of its pipelines knows."""
    ids = asset.properties.get("columnIds", [])
    return list(dict.fromkeys([*ids, *sorted(asset.own_column_ids())])) if asset.properties["type"] == "input" else ids


def columns_of(graph: NodeLookup, asset: Node) -> list[Node]:
    """An asset's known columns, with those that only pass through it."""
    return [graph[id_] for id_ in column_ids(asset) if graph[id_].label == COLUMN]


def unknown_columns_of(graph: NodeLookup, asset: Node, name: str = UNKNOWN) -> list[Node]:
    """The asset's `UnknownColumns` nodes that may hold a column of this name. A closed schema has none."""
    return [graph[id_] for id_ in column_ids(asset) if may_hold(graph[id_], name)]


def column_names(graph: NodeLookup, asset: Node) -> dict[str, str]:
    """A distinct name for each of `columns_of`, by id. Namesakes from the sides of a join are `id (a)` and `id (b)`."""
    nodes = columns_of(graph, asset)
    counts = Counter(node.properties["name"].lower() for node in nodes)
    names: dict[str, str] = {}
    for node in nodes:
        name = node.properties["name"]
        if counts[name.lower()] > 1:
            name = f"{name} ({owner_of(node.id).rpartition('/')[2]})"
            if counts[name.lower()]:
                name += f" {short_hash(node.id)}"
            counts[name.lower()] = 1
        names[node.id] = name
    return names


def find_column(graph: GraphLookup, asset: Node, name: str | None, also_unknown: bool = False) -> list[Node]:
    """The nodes of a column, or else the unknown columns that may hold it. Without a name, those of every column."""
    nodes = list(graph.nodes([*asset.properties.get("columnIds", ()), *asset.own_column_ids()]).values())
    if name is None:
        return [node for node in nodes if not is_source_group(node.id)]
    named = [node for node in nodes if is_called(node, name)]
    return named if named and not also_unknown else named + [node for node in nodes if may_hold(node, name)]


def ungrouped_edges(graph: GraphLookup, column: Node) -> list[Edge]:
    """A column's edges, with those of a source group in place of the edge to it."""
    groups = graph.nodes(edge.target for edge in column.edges if is_source_group(edge.target))
    shared = [edge for group in groups.values() for edge in group.edges]
    if shared:
        graph.nodes(edge.target for edge in shared)  # in one round trip
    # Where a column has an edge of its own to one of the group's sources, that one says more.
    return list({edge.key: edge for edge in (*shared, *column.edges) if edge.target not in groups}.values())


def assets_of(graph: GraphLookup, target: str, *types: str) -> Iterator[Node]:
    """The assets that hold a target's columns: itself, or for a dataset its inputs and outputs of these types."""
    if graph[target].label != DATASET:
        yield graph[target]
        return
    users = graph.nodes([*graph[target].targets(DEPENDS_ON), *graph.readers([target])[target]])
    yield from (user for user in users.values() if user.properties["type"] in types)
