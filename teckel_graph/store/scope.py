"""The part of the store that an export covers: all of it, a namespace or one pipeline."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from teckel_graph.diagnostics import UnknownTarget, UsageError, nearest
from teckel_graph.graph import (
    ASSET,
    COLUMN,
    DATASET,
    DECLARES,
    DEPENDS_ON,
    HAS_COLUMN,
    HAS_UNKNOWN_COLUMNS,
    PIPELINE,
    UNKNOWN_COLUMNS,
    Graph,
    Node,
)
from teckel_graph.store.database import Transaction
from teckel_graph.store.reading import read_graph, read_nodes, read_region


@dataclass(frozen=True, slots=True)
class Scope:
    """`pipelines` are sorted by id, and `declared` holds the ids of their assets and exposures.

    `graph` has all of these, their columns, the datasets that they read or write, and from outside the scope, with
    their columns: the assets that they read by URN, and the outputs that write those datasets. Only the edges of
    outside nodes may lead to nodes that `graph` lacks. `namespace` is the one that all of the scope lies in, if a
    namespace or a pipeline was asked for.
    """

    pipelines: tuple[Node, ...]
    declared: frozenset[str]
    graph: Graph
    namespace: str | None = None
    is_whole: bool = False


def read_scope(transaction: Transaction, namespace: str | None = None, pipeline: str | None = None) -> Scope:
    """`pipeline` is an id, or a name that only one pipeline has."""
    if namespace is not None and pipeline is not None:
        raise UsageError("Give --namespace or --pipeline, not both.")
    if namespace is None and pipeline is None:
        graph = read_graph(transaction)
        return _scope(graph, [node.id for node in graph.values() if node.label == PIPELINE], None, is_whole=True)
    known = [tuple(row) for row in transaction.run("store/pipeline-names")]
    if not known:
        raise UnknownTarget("The store is empty. Fill it with: teckel-graph ingest FOLDER")
    if namespace is not None:
        if not (ids := [id_ for id_, own, _ in known if own == namespace]):
            raise _unknown("namespace", namespace, {own for _, own, _ in known if own})
        return read_pipelines(transaction, ids, namespace)
    found = [row for row in known if row[0] == pipeline] or [row for row in known if row[2] == pipeline]
    if not found:
        raise _unknown("pipeline", str(pipeline), {id_ for id_, _, _ in known})
    if len(found) > 1:
        message = f"'{pipeline}' may mean {len(found)} pipelines. Give one of these ids:"
        raise UnknownTarget(message, sorted(id_ for id_, _, _ in found))
    return read_pipelines(transaction, [found[0][0]], found[0][1])


def read_pipelines(transaction: Transaction, ids: Collection[str], namespace: str | None = None) -> Scope:
    graph = read_region(transaction, ids)
    inside = set(graph)

    def add(labels: Iterable[str], wanted: Iterable[str]) -> None:
        graph.update(read_nodes(transaction, labels, set(wanted) - graph.keys()))

    add([DATASET], (dataset for node in graph.values() for dataset in node.properties.get("datasets", ())))
    add([ASSET], (target for node in graph.values() for target in node.targets(DEPENDS_ON)))
    outside = [node for node in graph.values() if node.id not in inside]
    own = [edge.target for node in outside for edge in node.edges if edge.type in (HAS_COLUMN, HAS_UNKNOWN_COLUMNS)]
    add([COLUMN, UNKNOWN_COLUMNS], own + [id_ for node in outside for id_ in node.properties.get("columnIds", ())])
    return _scope(graph, ids, namespace)


def _scope(graph: Graph, ids: Iterable[str], namespace: str | None, is_whole: bool = False) -> Scope:
    pipelines = tuple(graph[id_] for id_ in sorted(ids))
    declared = frozenset(target for pipeline in pipelines for target in pipeline.targets(DECLARES))
    return Scope(pipelines, declared, graph, namespace, is_whole)


def _unknown(noun: str, word: str, choices: Collection[str]) -> UnknownTarget:
    candidates = nearest(word, choices, count=5, cutoff=0.4)
    remedy = "The nearest are:" if candidates else "'teckel-graph list --type pipeline' shows what the store holds."
    return UnknownTarget(f"No {noun} in the store is called '{word}'. {remedy}", candidates)
