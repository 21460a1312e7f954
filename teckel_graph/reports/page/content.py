"""A part of the graph as the page's scripts read it (`scripts/graph.js`). Empty values are left out.

A column is referred to by its position among the columns of all nodes, in their order.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, cast

from teckel_graph.graph import DATASET, DECLARES, DECLARES_TABLE, DEPENDS_ON, Node, column_id, declared_columns
from teckel_graph.graph.readable import readable
from teckel_graph.questions.checks import checks_on, checks_on_column
from teckel_graph.questions.listing import owners_of
from teckel_graph.questions.reach import own_nodes
from teckel_graph.reports.page.columns import ResolvedColumn, ResolvedNode, resolve_columns
from teckel_graph.reports.page.tags import tag_roles
from teckel_graph.results import ShownColumn
from teckel_graph.store.viewing import GraphPart
from teckel_graph.traversal.columns import TouchedColumn

Json = dict[str, Any]

# Only what the page shows. A page gets passed on, so options, `meta` and definitions stay behind.
_SHOWN = frozenset(
    ("name", "type", "description", "owner", "ownerEmail", "operation", "format", "mode", "kind", "url", "consumer")
).union(("namespace", "source", "file", "line", "schedule", "freshness", "maturity", "tablesOnly", "removeTags"))


def content(part: GraphPart, more_columns: Mapping[str, list[ShownColumn]] | None = None) -> Json:
    """The part's pipelines, nodes and checks. `more_columns` are those of some nodes that the part may not show."""
    declared = {id_: _shown_columns(node) for id_, node in part.nodes.items() if node.label == DATASET}
    resolved = resolve_columns(part, declared | dict(more_columns or {}))
    checks = checks_on(part.lookup, part.nodes)  # First, so that a store is not asked for the checks of each column.
    writer = _ContentWriter(part, resolved)
    return {
        "pipelines": [writer.pipeline(pipeline) for pipeline in part.pipelines],
        "nodes": [writer.node(node) for node in part.nodes.values()],
        "checks": checks,
    }


def named_column(holder: str, name: str) -> ShownColumn:
    """A column of which only the name is known, and which its holder may lack."""
    return {"id": column_id(holder, name), "name": name, "tags": [], "assumed": True, "dataType": None}


def _shown_columns(dataset: Node) -> list[ShownColumn]:
    columns = declared_columns(dataset)
    return [cast(ShownColumn, {**own, "tags": own.get("declaredTags", []), "assumed": False}) for own in columns]


class _ContentWriter:
    def __init__(self, part: GraphPart, resolved: Mapping[str, ResolvedNode]) -> None:
        self._part, self._lookup, self._resolved = part, part.lookup, resolved
        columns = (column for id_ in part.nodes for column in resolved[id_].columns)
        self._positions = {column: position for position, column in enumerate(columns)}
        self._readers = part.lookup.readers(part.nodes)
        self._places = part.lookup.places(part.nodes)
        self._checks = part.lookup.checks(part.nodes)

    def pipeline(self, pipeline: Node) -> Json:
        lines = {edge.target: edge.properties.get("line", 0) for edge in pipeline.edges if edge.type == DECLARES}
        return _shown(
            pipeline,
            type="pipeline",
            tags=pipeline.properties["tags"],
            declares=[*sorted(lines, key=lambda id_: (lines[id_], id_)), *sorted(pipeline.targets(DECLARES_TABLE))],
            upstreamStarts=sorted(own_nodes(self._lookup, pipeline, upstream=True)),
            downstreamStarts=sorted(own_nodes(self._lookup, pipeline, upstream=False)),
        )

    def node(self, node: Node) -> Json:
        resolved, reads = self._resolved[node.id], sorted(node.targets(DEPENDS_ON))
        parents = [self._part.nodes[id_] for id_ in reads if id_ in self._part.nodes]
        places = self._places[node.id]
        return _shown(
            node,
            readIds=reads,
            readerIds=self._readers[node.id],
            places=[{"pipeline": place.pipeline, "file": place.file, "line": place.line} for place in places],
            owners=owners_of(self._lookup, node.id) if node.label == DATASET else None,
            tagRoles=tag_roles(node, parents),
            columns=[self._column(node, column) for column in resolved.columns],
            edges=self._edges(resolved.sources),
            allChecks=self._checks[node.id],
            checks=self._checks_that_read(node, None),
        )

    def _column(self, node: Node, column: ResolvedColumn) -> Json:
        values = {
            "name": column.name,
            "tags": column.tags,
            "dataType": column.data_type,
            "expression": column.expression,
            "description": column.description,
            "assumed": column.assumed,
            "unlisted": column.unlisted,
            "shadowed": column.shadowed,
            "isGroup": column.is_group,
            "edges": self._edges(column.sources),
            "checks": None if column.is_group else self._checks_that_read(node, column.name),
        }
        return {key: value for key, value in values.items() if value}

    def _edges(self, sources: Iterable[tuple[ResolvedColumn, int]]) -> list[list[int]]:
        return sorted([self._positions[column], flags] for column, flags in sources)

    def _checks_that_read(self, node: Node, column: str | None) -> list[str]:
        """The checks that mind a change to one column, or without one, to the rows."""
        if not self._checks[node.id]:
            return []
        touched = TouchedColumn(node.id, column, flows=column is not None, certain=True)
        return [check["id"] for check in checks_on_column(self._lookup, [touched])]


def _shown(node: Node, **more: Any) -> Json:
    own: Json = {key: value for key, value in node.properties.items() if key in _SHOWN}
    if (printed := readable(node.id)) != node.id:
        own["printedId"] = printed
    return {key: value for key, value in {"id": node.id, **own, **more}.items() if value or key == "name"}
