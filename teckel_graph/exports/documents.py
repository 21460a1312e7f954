"""`export json` and `export manifest`. `schemas/` describes both, and equal stores give equal text."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from teckel_graph.exports.members import members_of
from teckel_graph.graph import (
    ASSET,
    CHECK,
    CHECKS,
    COLUMN,
    COLUMN_LABELS,
    DATASET,
    DECLARES,
    DECLARES_CHECK,
    DEPENDS_ON,
    DERIVED_FROM,
    EXPOSURE,
    JSON_PROPERTIES,
    PIPELINE,
    READS_FROM,
    REFERENCES,
    UNKNOWN_COLUMNS,
    USES,
    Graph,
    Node,
    owner_of,
)

if TYPE_CHECKING:
    from teckel_graph.store.scope import Scope

MANIFEST_VERSION = 1
_TYPES = ("unresolved", "input", "transformation", "output")
_SECTIONS = {
    PIPELINE: "pipelines",
    ASSET: "assets",
    DATASET: "datasets",
    EXPOSURE: "exposures",
    COLUMN: "columns",
    UNKNOWN_COLUMNS: "unknownColumns",
    CHECK: "checks",
}


def lineage_document(scope: Scope) -> dict[str, Any]:
    """The shape of the Teckel manual: assets, and edges in the direction in which data flows."""
    graph = scope.graph
    assets = [graph[id_] for id_ in (graph if scope.is_whole else scope.declared) if graph[id_].label == ASSET]
    assets.sort(key=lambda node: (_TYPES.index(node.properties["type"]), node.id))
    ends = {} if scope.is_whole else {node.id: _local_name(node) for node in assets}
    return {
        "namespace": scope.namespace,
        "assets": [
            {"id": node.id} | {key: node.properties.get(key) for key in ("name", "urn", "type", "tags")}
            for node in assets
        ],
        "edges": [
            {"from": ends.get(read, read), "to": ends.get(node.id, node.id)} | ({"via": via} if via else {})
            for node in assets
            for read, via in sorted(_assets_read(graph, node).items())
        ],
    }


def _local_name(asset: Node) -> str:
    """An output often has the name of the step that it writes, so it keeps the `@output` of its id."""
    _, at, form = asset.id.rpartition("/")[2].partition("@")
    return f"{asset.properties['name']}{at}{form}"


def _assets_read(graph: Graph, asset: Node) -> dict[str, list[str]]:
    """The assets that this one reads, each with the datasets through which it is read."""
    reads: dict[str, list[str]] = {}
    for target in sorted(asset.targets(DEPENDS_ON)):
        if graph[target].label == ASSET:
            reads.setdefault(target, [])
        else:
            for writer in graph[target].targets(DEPENDS_ON):
                reads.setdefault(writer, []).append(target)
    return reads


def manifest(scope: Scope) -> dict[str, Any]:
    nodes = [scope.graph[id_] for id_ in sorted(scope.graph if scope.is_whole else set(_members(scope)))]
    sections: dict[str, list[dict[str, Any]]] = {section: [] for section in _SECTIONS.values()}
    for node in nodes:
        sections[_SECTIONS[node.label]].append(_described(node))
    return {
        "manifestVersion": MANIFEST_VERSION,
        "namespace": scope.namespace,
        **sections,
        "edges": _edges(nodes, DEPENDS_ON),
        "columnEdges": _edges(nodes, DERIVED_FROM, USES),
        "checkEdges": _edges(nodes, CHECKS, REFERENCES),
    }


def _members(scope: Scope) -> Iterator[str]:
    for pipeline in scope.pipelines:
        yield from members_of(scope.graph, pipeline)
        yield from pipeline.targets(DECLARES_CHECK)
    for id_ in scope.declared:
        yield from scope.graph[id_].own_column_ids()


def _described(node: Node) -> dict[str, Any]:
    values = {key: json.loads(str(v)) if key in JSON_PROPERTIES else v for key, v in node.properties.items()}
    if node.label == PIPELINE:
        declared = sorted((edge.target, edge.properties.get("line")) for edge in node.edges if edge.type == DECLARES)
        values["declares"] = [{"id": id_, "line": line} for id_, line in declared]
        if checks := [edge for edge in node.edges if edge.type == DECLARES_CHECK]:
            values["checks"] = [{"id": edge.target, "line": edge.properties["line"]} for edge in sorted(checks)]
        values["readsFrom"] = sorted(node.targets(READS_FROM))
    elif node.label in COLUMN_LABELS:
        values["asset"] = owner_of(node.id)
        if node.label == UNKNOWN_COLUMNS:  # a source group has none
            values.setdefault("except", [])
    return {"id": node.id} | dict(sorted(values.items()))


def _edges(nodes: Iterable[Node], *types: str) -> list[dict[str, Any]]:
    return [
        {"from": edge.target, "to": node.id, "type": edge.type} | dict(sorted(edge.properties.items()))
        for node in nodes
        for edge in sorted(node.edges, key=lambda edge: edge.key)
        if edge.type in types
    ]
