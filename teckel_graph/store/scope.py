"""The part of the store that an export covers: all of it, a namespace or one pipeline."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from teckel_graph.diagnostics import UnknownTarget, UsageError, nearest
from teckel_graph.graph import ASSET, COLUMN_LABELS, DATASET, DECLARES, DECLARES_TABLE, DEPENDS_ON, Graph, Node
from teckel_graph.store.cypher_queries import CypherQueries
from teckel_graph.store.graph_reader import read_graph, read_nodes, read_region
from teckel_graph.store.queries import GraphQueries
from teckel_graph.store.transaction import Transaction


@dataclass(frozen=True, slots=True)
class Scope:
    """The pipelines that an export covers, with the part of the graph that describes them.

    `pipelines` are sorted by id, and `declared` holds the ids of their assets and exposures.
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
    found = find_pipelines(CypherQueries(transaction), namespace, pipeline)
    if namespace is None and pipeline is None:
        return _scope(read_graph(transaction), found, None, is_whole=True)
    return read_pipelines(transaction, found, found[min(found)])


def scope_in_memory(queries: GraphQueries, namespace: str | None = None, pipeline: str | None = None) -> Scope:
    """A scope of a graph that is built whole anyway, as that of a past revision is."""
    found, is_whole = find_pipelines(queries, namespace, pipeline), namespace is None and pipeline is None
    return _scope(queries.whole_graph(), found, None if is_whole else found[min(found)], is_whole)


def find_pipelines(queries: GraphQueries, namespace: str | None, pipeline: str | None) -> dict[str, str | None]:
    """The pipelines in a scope, each with its namespace. `pipeline` is an id, or a name that only one has."""
    if namespace is not None and pipeline is not None:
        raise UsageError("Give --namespace or --pipeline, not both.")
    rows = queries.pipeline_names()
    known = {id_: own for id_, own, _ in rows}
    if namespace is None and pipeline is None:
        return known
    if not known:
        raise UnknownTarget("The store is empty. Fill it with: teckel-graph ingest FOLDER")
    if namespace is not None:
        if namespace not in known.values():
            raise _unknown("namespace", namespace, set(filter(None, known.values())))
        return {id_: own for id_, own in known.items() if own == namespace}
    ids = [pipeline] if pipeline in known else sorted(id_ for id_, _, name in rows if name == pipeline)
    if not ids:
        raise _unknown("pipeline", str(pipeline), known)
    if len(ids) > 1:
        raise UnknownTarget(f"'{pipeline}' may mean {len(ids)} pipelines. Give one of these ids:", map(str, ids))
    return {id_: own for id_, own in known.items() if id_ in ids}


def steps_read_by_urn(transaction: Transaction, pipelines: Collection[str]) -> set[str]:
    """The transformations of these pipelines that another pipeline reads by URN, with no output in between."""
    return {row["id"] for row in transaction.run("store/steps-read-by-urn", ids=list(pipelines))}


def read_pipelines(transaction: Transaction, ids: Collection[str], namespace: str | None = None) -> Scope:
    """The scope of the pipelines with these ids."""
    graph = read_region(transaction, ids)
    inside = set(graph)

    def add(labels: Iterable[str], wanted: Iterable[str]) -> None:
        graph.update(read_nodes(transaction, labels, set(wanted) - graph.keys()))

    add([DATASET], (dataset for node in graph.values() for dataset in node.properties.get("datasets", ())))
    add([DATASET], (table for node in graph.values() for table in node.targets(DECLARES_TABLE)))
    add([ASSET], (target for node in graph.values() for target in node.targets(DEPENDS_ON)))
    outside = [node for node in graph.values() if node.id not in inside]
    own = [id_ for node in outside for id_ in node.own_column_ids()]
    add(COLUMN_LABELS, own + [id_ for node in outside for id_ in node.properties.get("columnIds", ())])
    return _scope(graph, ids, namespace)


def _scope(graph: Graph, ids: Iterable[str], namespace: str | None, is_whole: bool = False) -> Scope:
    pipelines = tuple(graph[id_] for id_ in sorted(ids))
    declared = frozenset(target for pipeline in pipelines for target in pipeline.targets(DECLARES))
    return Scope(pipelines, declared, graph, namespace, is_whole)


def _unknown(noun: str, word: str, choices: Collection[str]) -> UnknownTarget:
    candidates = nearest(word, choices, count=5, cutoff=0.4)
    remedy = "The nearest are:" if candidates else "'teckel-graph list --type pipeline' shows what the store holds."
    return UnknownTarget(f"No {noun} in the store is called '{word}'. {remedy}", candidates)
