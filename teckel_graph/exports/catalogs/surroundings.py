"""Reads the entities of a scope without the rest of the store, and yet as an export of the whole store has them.

An entity depends on more than its own pipeline. A dataset belongs to all of its readers and writers, and a table that
is copied whole lists a column that only a later pipeline names. So those pipelines are read too.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping

from teckel_graph.exports.catalogs.entities import Entities, entities_of
from teckel_graph.exports.members import members_of
from teckel_graph.graph import ASSET, DATASET, DEPENDS_ON, PIPELINE, UNKNOWN_COLUMNS, Graph
from teckel_graph.store.database import Transaction
from teckel_graph.store.graph_reader import read_nodes
from teckel_graph.store.scope import read_pipelines
from teckel_graph.store.view import StoreView
from teckel_graph.traversal.search import search

# An export writes its scope, creates what that reads, and names what those read in turn.
_STEPS_UPSTREAM = 2


def read_entities(transaction: Transaction, ids: Collection[str], same_table: Mapping[str, list[str]]) -> Entities:
    """The entities with these ids, and those just upstream. `same_table` groups datasets that are one in a catalog."""
    view = StoreView(transaction)
    wanted = _with_tables(view, ids, same_table)
    for _ in range(_STEPS_UPSTREAM):
        wanted = _with_tables(view, [*wanted, *view.parents(wanted.values())], same_table)
    pipelines = transaction.run("store/pipelines-of-nodes", ids=[*ids, *_namers(view, wanted)])
    scope = read_pipelines(transaction, [row["pipeline"] for row in pipelines])
    graph = scope.graph | wanted
    missing = {id_ for id_, node in graph.items() if node.properties.get("type") == "unresolved"}
    return entities_of(graph, only={*ids, *wanted} & graph.keys(), traced=scope.declared | missing)


def ids_in_scope(transaction: Transaction, pipelines: Collection[str]) -> set[str]:
    """The ids of these pipelines, and of all that belongs to them."""
    graph = read_nodes(transaction, [PIPELINE], pipelines)
    own, view = list(graph.values()), StoreView(transaction)
    graph |= view.nodes(edge.target for pipeline in own for edge in pipeline.edges)
    graph |= view.parents(list(graph.values()))
    return {id_ for pipeline in own for id_ in members_of(graph, pipeline)}


def _with_tables(view: StoreView, ids: Collection[str], same_table: Mapping[str, list[str]]) -> Graph:
    nodes = view.nodes(ids)
    nodes |= view.nodes(id_ for node in nodes.values() for id_ in node.properties.get("datasets", ()))
    return nodes | view.nodes(other for id_ in nodes for other in same_table.get(id_, ()))


def _namers(view: StoreView, wanted: Graph) -> list[str]:
    """The nodes that may give one of the wanted ones a column: those that an open schema leads to, or comes from."""

    def is_open(id_: str) -> bool:
        node = view[id_]
        is_asset = node.label == ASSET and node.properties["type"] != "unresolved"
        return not is_asset or any(column.label == UNKNOWN_COLUMNS for column in view.columns([node]).values())

    def read_ahead(level: list[str]) -> None:
        view.read_pipelines_of(level)
        view.columns(view.nodes(level).values())

    def read_readers(level: list[str]) -> None:
        read_ahead(level)
        view.readers([id_ for id_ in level if is_open(id_)])

    starts = wanted | view.parents(wanted.values())
    starts |= view.parents(node for node in starts.values() if node.label == DATASET)
    below = search(starts, lambda id_: view.readers([id_])[id_] if is_open(id_) else (), read_readers)
    return list(search(below, lambda id_: view[id_].targets(DEPENDS_ON) if is_open(id_) else (), read_ahead))
