"""Reads what the lineage page shows: some pipelines with their surroundings, or a short list of all."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta
from typing import TypedDict, cast

from teckel_graph.graph import (
    ASSET,
    DATASET,
    DECLARES,
    DECLARES_TABLE,
    EXPOSURE,
    PIPELINE,
    READS_FROM,
    Graph,
    Node,
)
from teckel_graph.questions.reach import beyond, own_nodes
from teckel_graph.results import Gap
from teckel_graph.store.gaps import find_gaps
from teckel_graph.store.queries import Extent, GraphQueries
from teckel_graph.store.targets import FoundTarget
from teckel_graph.store.transaction import Transaction
from teckel_graph.traversal.lookup import GraphLookup, MemoryGraph
from teckel_graph.traversal.tags import has_tag


@dataclass(frozen=True, slots=True)
class GraphPart:
    """Some pipelines, with the `nodes` that a page needs to draw them. `lookup` finds their columns and checks.

    The nodes are their assets and exposures, the datasets that they use, the writers of those, and what they read by
    URN. The last two kinds belong to other pipelines, so their edges may lead out of the part.
    """

    pipelines: list[Node]
    nodes: Graph
    lookup: GraphLookup


class PipelineOutline(TypedDict):
    """Enough of a pipeline to list it, and to decide whether to draw it. `ends` counts its tables and exposures."""

    id: str
    name: str
    owner: str | None
    tablesOnly: bool
    reads: list[str]
    ends: int


class StoreCounts(TypedDict):
    pipelines: int
    tables: int
    exposures: int


def whole_part(graph: Graph) -> GraphPart:
    nodes = {node.id: node for node in _labelled(graph, ASSET, DATASET, EXPOSURE)}
    return GraphPart(_labelled(graph, PIPELINE), nodes, MemoryGraph(graph))


def read_part(queries: GraphQueries, ids: Collection[str]) -> GraphPart:
    """These pipelines, and these nodes with their pipelines. An unknown id is left out, as it may just have gone."""
    existing = queries.existing(ids)
    own = [id_ for id_, is_pipeline in existing.items() if not is_pipeline]
    declaring = {place.pipeline for places in queries.graph(own).places(own).values() for place in places}
    found = sorted(declaring | (existing.keys() - own))
    queries.graph([*found, *own], Extent.READERS)  # The past is then built once, and not for each pipeline.
    pipelines = [queries.pipeline(id_) for id_ in found]
    own += (id_ for pipeline in pipelines for edge in (DECLARES, DECLARES_TABLE) for id_ in pipeline.targets(edge))

    lookup = queries.graph(own)
    nodes = lookup.nodes(own)
    nodes |= lookup.nodes([dataset for node in nodes.values() for dataset in node.properties.get("datasets", ())])
    nodes |= lookup.parents(nodes.values())
    # An output that is read by URN is drawn as its table.
    nodes |= lookup.nodes([dataset for node in nodes.values() for dataset in node.properties.get("datasets", ())])
    nodes |= lookup.parents(node for node in nodes.values() if node.label == DATASET)

    # A past graph grows on request. The surroundings need their readers too, which give a dataset some of its tags.
    queries.graph(nodes, Extent.READERS)
    lookup = queries.graph_with_checks(nodes)
    return GraphPart(pipelines, lookup.nodes(sorted(nodes)), lookup)


def pipelines_around(queries: GraphQueries, target: FoundTarget) -> set[str]:
    """The pipelines that are upstream or downstream of a target, and those that its exposures name as consumers."""
    reached = []
    for upstream in (True, False):
        if target.is_pipeline:
            graph = queries.graph([target.id], Extent.UPSTREAM if upstream else Extent.DOWNSTREAM)
            reached += beyond(graph, own_nodes(graph, queries.pipeline(target.id), upstream), upstream)
        else:
            reached += queries.reached(target.id, upstream)
    consumers = queries.consumers([node["id"] for node in reached if node["type"] == "exposure"])
    named = {consumer["pipeline"] for consumer in consumers if consumer["pipeline"]}
    return named.union(*(node["pipelines"] for node in reached))


def gaps_around(queries: GraphQueries, nodes: Graph, stale_after: timedelta) -> list[Gap]:
    """Every gap that an impact among these nodes could report, in either direction."""
    datasets = [node.id for node in nodes.values() if node.label == DATASET]
    gaps: list[Gap] = []
    # Some gaps are listed for what an answer has reached, and others for what it has not.
    for affected in (list(nodes), []):
        for upstream in (False, True):
            gaps += find_gaps(queries, affected, datasets, stale_after, upstream)
    return list({gap["message"]: gap for gap in gaps}.values())


def read_outlines(transaction: Transaction, limit: int) -> list[PipelineOutline]:
    return [cast(PipelineOutline, dict(row)) for row in transaction.run("store/page-pipelines", limit=limit)]


def outlines_of(part: GraphPart) -> list[PipelineOutline]:
    """The rows of `read_outlines`, for pipelines that are in memory."""
    outlines: list[PipelineOutline] = []
    for pipeline in part.pipelines:
        declared = [part.nodes[id_] for edge in (DECLARES, DECLARES_TABLE) for id_ in pipeline.targets(edge)]
        outlines.append(
            {
                "id": pipeline.id,
                "name": pipeline.properties["name"],
                "owner": pipeline.properties.get("owner"),
                "tablesOnly": pipeline.properties.get("tablesOnly", False),
                "reads": sorted(pipeline.targets(READS_FROM)),
                "ends": sum(node.kind != "transformation" for node in declared),
            }
        )
    return outlines


def read_counts(transaction: Transaction) -> StoreCounts:
    return cast(StoreCounts, dict(transaction.run("store/page-counts")[0]))


def counts_of(part: GraphPart) -> StoreCounts:
    labels = [node.label for node in part.nodes.values()]
    return {"pipelines": len(part.pipelines), "tables": labels.count(DATASET), "exposures": labels.count(EXPOSURE)}


def read_tag_setters(transaction: Transaction, tag: str) -> list[str]:
    """The assets that declare or remove a tag."""
    return [row["id"] for row in transaction.run("store/page-tag-setters", tag=tag.lower())]


def tag_setters_of(graph: Graph, tag: str) -> list[str]:
    return [node.id for node in _labelled(graph, ASSET) if has_tag(node, tag, "declaredTags", "removeTags")]


def _labelled(graph: Graph, *labels: str) -> list[Node]:
    return [graph[id_] for id_ in sorted(id_ for id_, node in graph.items() if node.label in labels)]
