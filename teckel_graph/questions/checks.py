"""Which quality checks a change reaches, which outputs have none, and what one check tests."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from fnmatch import fnmatchcase
from typing import cast

from teckel_graph.graph import ASSET, CHECKS, DEPENDS_ON, UNKNOWN_COLUMNS, Node, definition_of
from teckel_graph.results import ListedCheck, ListedNode, ShownNode
from teckel_graph.traversal.columns import TouchedColumn
from teckel_graph.traversal.lookup import GraphLookup
from teckel_graph.traversal.schemas import UNKNOWN


def checks_on(graph: GraphLookup, ids: Collection[str]) -> list[ListedCheck]:
    """The checks that read any of these assets, as their target or as their reference, sorted by id."""
    return listed_checks(graph, {check for own in graph.checks(ids).values() for check in own})


def checks_on_column(graph: GraphLookup, touched: Collection[TouchedColumn]) -> list[ListedCheck]:
    """The checks that read a column that a walk has reached, or the rows of an asset that the column steers."""
    by_asset = {asset: own for asset, own in graph.checks({row.asset for row in touched}).items() if own}
    touched = [row for row in touched if row.asset in by_asset]
    columns = defaultdict(set)
    for row in touched:
        columns[row.asset].update([row.column.lower().rpartition(".")[2]] if row.column else [])
    steered = {row.asset for row in touched if row.column is None and not row.flows}
    checks = graph.nodes(check for own in by_asset.values() for check in own)
    reached = {
        id_
        for asset, own in by_asset.items()
        for id_ in own
        if (asset in steered and checks[id_].properties["type"] != "schema")
        or _reads(checks[id_], asset, columns[asset])
    }
    return listed_checks(graph, reached)


def _reads(check: Node, asset: str, columns: set[str]) -> bool:
    """Whether a check reads one of these columns of an asset, or would mind its coming or going."""
    role, definition = _roles(check)[asset], definition_of(check)
    names = [definition["reference"]["column"]] if role != "target" else []
    if role != "reference":
        names += check.properties["columns"]
        counts_columns = definition.get("exact") or "columnCount" in definition.get("parameters", {})
        if columns and (counts_columns or check.properties.get("readsAnyColumn")):
            return True
        if any(fnmatchcase(name, glob.lower()) for name in columns for glob in definition.get("forbidden", ())):
            return True
    if UNKNOWN in columns and any(edge.target_label == UNKNOWN_COLUMNS for edge in check.edges):
        return True
    return any(name.lower().rpartition(".")[2] in columns for name in names)


def listed_checks(graph: GraphLookup, ids: Collection[str]) -> list[ListedCheck]:
    checks, places = graph.nodes(sorted(ids)), graph.places(ids)
    rows: list[ListedCheck] = []
    for id_, check in checks.items():
        own, roles = check.properties, _roles(check)
        rows.append(
            {
                "id": id_,
                "name": own["name"],
                "suite": own["suite"],
                "type": own["type"],
                "severity": own["severity"],
                "asset": min(asset for asset, role in roles.items() if role != "reference"),
                "columns": own["columns"],
                "reference": min((asset for asset, role in roles.items() if role != "target"), default=None),
                "pipeline": places[id_][0].pipeline,
                "owner": own.get("owner"),
            }
        )
    return rows


def as_listed_node(check: ListedCheck) -> ListedNode:
    """A check as a row of `list`, in which `type` tells checks from other nodes."""
    return {
        "id": check["id"],
        "name": check["name"],
        "type": "check",
        "pipelines": [check["pipeline"]],
        "tags": [],
        "allTags": [],
        "owner": check["owner"],
        "suite": check["suite"],
        "kind": check["type"],
        "severity": check["severity"],
        "asset": check["asset"],
        "columns": check["columns"],
    }


def unchecked(graph: GraphLookup, outputs: Collection[str]) -> set[str]:
    """Those of these outputs that no check has as its target, and nor the asset that they write."""
    tested = {id_: [id_, *node.targets(DEPENDS_ON)] for id_, node in graph.nodes(outputs).items()}
    by_asset = graph.checks([asset for own in tested.values() for asset in own])
    checks = graph.nodes(check for own in by_asset.values() for check in own)
    targets = {asset for check in checks.values() for asset, role in _roles(check).items() if role != "reference"}
    return {id_ for id_, own in tested.items() if targets.isdisjoint(own)}


def shown_check(graph: GraphLookup, id_: str) -> ShownNode:
    """A check as `show` gives it. As in `list`, its `type` is `check`, and its `kind` is the specification's type."""
    check, place = graph[id_], graph.places([id_])[id_][0]
    own = check.properties
    where = {"pipeline": place.pipeline, "source": place.source, "file": place.file, "line": place.line}
    shown = {
        "id": id_,
        "name": own["name"],
        "type": "check",
        "kind": own["type"],
        **{key: own.get(key) for key in ("suite", "severity", "description", "filter", "owner")},
        "definition": definition_of(check),
        "tags": [],
        "pipelines": [place.pipeline],
        "declared_at": [where],
        "reads": sorted(_roles(check)),
        "read_by": [],
        "columns": [],
        "open_schema": False,
        "unknown_column_tags": [],
    }
    return cast(ShownNode, shown)


def _roles(check: Node) -> dict[str, str]:
    return {e.target: e.properties["role"] for e in check.edges if e.type == CHECKS and e.target_label == ASSET}
