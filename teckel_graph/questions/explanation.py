"""How a column is computed: each formula from its sources to here, and each filter and join on the way."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from teckel_graph.graph import COLUMN, DATASET, DEPENDS_ON, DERIVED_FROM, USES, Edge, Node, column_id, owner_of
from teckel_graph.graph.properties import EdgeProperties
from teckel_graph.lineage.order import components
from teckel_graph.questions.clauses import clauses_of
from teckel_graph.questions.columns import holders_of, list_columns, require_column
from teckel_graph.results import ColumnStep, Explanation, Gap, Located, RowFilter
from teckel_graph.traversal.assets import upstream
from teckel_graph.traversal.lookup import GraphLookup, Place
from teckel_graph.traversal.schemas import UNKNOWN, find_column, may_hold, ungrouped_edges
from teckel_graph.traversal.search import search


class _ColumnAt(NamedTuple):
    """A column of an asset, and the `node` that holds it. That may be a node for unknown columns, or one upstream."""

    asset: str
    name: str
    node: str

    @property
    def key(self) -> str:
        return column_id(self.asset, f"{self.name} {self.node}")


def explain_column(graph: GraphLookup, target: str, column: str | None) -> Explanation:
    """Explains one column of a target, or all of them. The gaps are only those of the columns themselves."""
    known = list_columns(graph, target)
    gaps = [] if column is None else require_column(target, known.tags, known.unknown_tags is not None, column)
    holders = holders_of(graph, target)
    if graph[target].label == DATASET:
        holders = [asset for asset in holders if asset.properties["type"] == "output"]
        if not holders:
            message = f"no ingested pipeline writes {target}, so it is not known how its columns are computed"
            gaps.append({"kind": "unwritten-dataset", "id": target, "message": message, "nodes": []})

    sources: dict[_ColumnAt, dict[_ColumnAt, Edge | None]] = {}

    def sources_of(at: _ColumnAt) -> Collection[_ColumnAt]:
        sources[at] = dict(_sources(graph, at))
        return sources[at]

    def read_ahead(level: list[_ColumnAt]) -> None:
        graph.nodes(edge.target for at in level for edge in graph[at.node].edges)

    starts = [
        _ColumnAt(asset.id, node.properties["name"] if node.label == COLUMN else column or UNKNOWN, node.id)
        for asset in holders
        for node in find_column(graph, asset, column)
    ]
    search(starts, sources_of, read_ahead)
    feeding = upstream(graph, [asset.id for asset in holders])
    places = _places(graph, {*feeding, *(at.asset for at in sources)})
    position = _positions(graph, feeding, places)
    by_key = {at.key: at for at in sources}
    groups = components({at.key: [source.key for source in own] for at, own in sources.items()})
    ordered = sorted((by_key[key] for group in groups for key in group), key=lambda at: position.get(at.asset, -1))
    steps = [_step(graph, at, sources[at], places.get(at.asset)) for at in ordered]
    filters = [clause for id_ in position for clause in _filters(graph[id_], places.get(id_))]
    return {"target": target, "column": column, "steps": steps, "filters": filters, "gaps": gaps + _doubts(steps)}


def _sources(graph: GraphLookup, at: _ColumnAt) -> Iterator[tuple[_ColumnAt, Edge | None]]:
    """The columns that one is made from, or that its formula uses otherwise, as in a condition or a window."""
    if owner_of(at.node) != at.asset:  # it only passes through this step
        yield _ColumnAt(owner_of(at.node), at.name, at.node), None
        return
    # Where a column is both used and derived from, the derivation comes last and so is kept.
    for edge in sorted(ungrouped_edges(graph, graph[at.node]), key=lambda edge: (edge.type != USES, edge.target)):
        if edge.type not in (DERIVED_FROM, USES):
            continue
        source = graph[edge.target]
        if source.label == COLUMN:
            yield _ColumnAt(owner_of(source.id), source.properties["name"], source.id), edge
        elif not edge.properties.get("byName"):
            yield _ColumnAt(owner_of(source.id), UNKNOWN, source.id), edge
        elif may_hold(source, at.name):
            yield _ColumnAt(owner_of(source.id), at.name, source.id), edge


def _places(graph: GraphLookup, ids: Collection[str]) -> dict[str, Place]:
    """Where each asset is declared. An input that pipelines share is shown in one that is on the way."""
    places = {id_: own for id_, own in graph.places(ids).items() if own}
    on_the_way = {own[0].pipeline for own in places.values() if len(own) == 1}
    return {id_: min(own, key=lambda place: place.pipeline not in on_the_way) for id_, own in places.items()}


def _positions(graph: GraphLookup, ids: Collection[str], places: Mapping[str, Place]) -> dict[str, int]:
    """Numbers nodes so that each follows what it reads, and those of one pipeline stay together."""

    def group_of(id_: str) -> str:
        return places[id_].pipeline if id_ in places else id_

    in_file_order = sorted(ids, key=lambda id_: (group_of(id_), places[id_].line if id_ in places else 0))
    reads = {id_: sorted(graph[id_].targets(DEPENDS_ON)) for id_ in in_file_order}
    group_reads: dict[str, list[str]] = {}
    for id_, parents in reads.items():
        group_reads.setdefault(group_of(id_), []).extend(map(group_of, parents))
    rank = {group: number for number, cycle in enumerate(components(group_reads)) for group in cycle}
    # A cycle has no first node, so it is listed from the furthest to the nearest.
    nearness = {id_: number for number, id_ in enumerate(ids)}
    in_order = (id_ for cycle in components(reads) for id_ in sorted(cycle, key=lambda id_: -nearness[id_]))
    return {id_: number for number, id_ in enumerate(sorted(in_order, key=lambda id_: rank[group_of(id_)]))}


def _step(
    graph: GraphLookup, at: _ColumnAt, sources: Mapping[_ColumnAt, Edge | None], place: Place | None
) -> ColumnStep:
    asset, node = graph[at.asset].properties, graph[at.node].properties
    is_own = owner_of(at.node) == at.asset
    edges = {source: edge.properties if edge else EdgeProperties() for source, edge in sources.items()}
    return {
        "asset": at.asset,
        "column": at.name,
        "expression": node.get("expression") if is_own else None,
        "dataType": node.get("dataType"),
        "name": asset["name"],
        "type": asset["type"],
        "datasets": asset.get("datasets", []),
        "sources": [
            {
                "asset": source.asset,
                "column": source.name,
                "kind": edge.get("kind", "IDENTITY"),
                "certain": edge.get("certain", True),
            }
            for source, edge in edges.items()
        ],
        "pipeline": place.pipeline if place else None,
        **_located(place),
    }


def _filters(asset: Node, place: Place | None) -> list[RowFilter]:
    if asset.properties["type"] != "transformation":
        return []
    return [
        {
            "asset": asset.id,
            "name": asset.properties["name"],
            "kind": clause.kind,
            "expression": clause.text,
            "pipeline": place.pipeline if place else None,
            **_located(place),
        }
        for clause in clauses_of(asset)
    ]


def _located(place: Place | None) -> Located:
    if place is None:
        return {"source": None, "file": None, "line": None}
    return {"source": place.source, "file": place.file, "line": place.line}


def _doubts(steps: Sequence[ColumnStep]) -> list[Gap]:
    gaps: list[Gap] = []
    for step in steps:
        if uncertain := [source for source in step["sources"] if not source["certain"]]:
            message = f"no file says for certain which of these the column {step['column']} of {step['asset']} is from"
            ids = [f"{source['asset']}#{source['column']}" for source in uncertain]
            gaps.append({"kind": "uncertain-column", "id": step["asset"], "message": message, "nodes": ids})
    return gaps
