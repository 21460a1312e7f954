"""Resolves the columns of a part of the graph, so that the answer of `impact --column` is all that edges lead to.

The graph has a node only where a column is computed, and follows unnamed columns by rule. Here every asset and
dataset gets each of its columns, with an edge to the columns that it directly reads.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from teckel_graph.graph import (
    ASSET,
    COLUMN,
    DATASET,
    DEPENDS_ON,
    DERIVED_FROM,
    EXPOSURE,
    USES,
    Edge,
    Node,
    all_tags,
    assets_behind,
    is_source_group,
    owner_of,
)
from teckel_graph.model.operation_facts import ONLY_NAME_COLUMNS
from teckel_graph.reports.page.names import NameSpreader, PassingName
from teckel_graph.results import ShownColumn
from teckel_graph.store.viewing import GraphPart
from teckel_graph.traversal.schemas import UNKNOWN, column_ids, is_called, may_hold

# The flags of an edge. The page's scripts get them under these names.
STEERS = 1  # No value flows: it decides which rows there are, or which branch of a formula counts.
UNCERTAIN = 2
COMPUTES = 4  # The value is changed on the way.
PASSES = 8  # It is the same column, one step on.
ONLY_DOWNSTREAM = 16  # A walk upstream does not follow it.
ONLY_UPSTREAM = 32
EDGE_FLAGS = {
    "STEERS": STEERS,
    "UNCERTAIN": UNCERTAIN,
    "COMPUTES": COMPUTES,
    "PASSES": PASSES,
    "ONLY_DOWNSTREAM": ONLY_DOWNSTREAM,
    "ONLY_UPSTREAM": ONLY_UPSTREAM,
}


@dataclass(slots=True, eq=False)
class ResolvedColumn:
    """One column of one asset or dataset, with the columns that it reads and the flags of each edge.

    One without a `name` is a source group, or else stands for a step that fails without its sources, but whose readers
    do not mind them.
    An `unlisted` one lies among unknown columns. It is `shadowed` if a question about its name means a known one.
    """

    name: str | None
    tags: list[str] = field(default_factory=list)
    data_type: str | None = None
    expression: str | None = None
    description: str | None = None
    assumed: bool = False
    unlisted: bool = False
    shadowed: bool = False
    is_group: bool = False
    sources: list[tuple[ResolvedColumn, int]] = field(default_factory=list)


@dataclass(slots=True)
class ResolvedNode:
    """The columns of a node, and the `sources` of the node as a whole, such as the columns that it filters by."""

    columns: list[ResolvedColumn] = field(default_factory=list)
    sources: list[tuple[ResolvedColumn, int]] = field(default_factory=list)


def resolve_columns(part: GraphPart, declared: Mapping[str, list[ShownColumn]]) -> dict[str, ResolvedNode]:
    """The columns of each node, by its id. `declared` has those that some nodes have apart from the part's edges."""
    return _ColumnResolver(part, declared).resolved


class _ColumnResolver:
    def __init__(self, part: GraphPart, declared: Mapping[str, list[ShownColumn]]) -> None:
        self._nodes = part.nodes
        assets = [node for node in part.nodes.values() if node.label == ASSET]
        ids = {asset.id: list(dict.fromkeys([*column_ids(asset), *sorted(asset.own_column_ids())])) for asset in assets}
        columns = part.lookup.nodes(id_ for own in ids.values() for id_ in own)
        found = {asset: [columns[id_] for id_ in own if id_ in columns] for asset, own in ids.items()}
        self._held = {asset: [node for node in own if not is_source_group(node.id)] for asset, own in found.items()}
        self._groups = {asset: [node for node in own if is_source_group(node.id)] for asset, own in found.items()}
        names = {id_: [PassingName(c["name"], c["assumed"]) for c in own] for id_, own in declared.items()}
        self._passing = NameSpreader(part.nodes, self._held, names).spread()
        # By asset, column node and name in lower case. Only a node for unknown columns has more than one name.
        self._resolved_columns: dict[str, dict[str, dict[str, ResolvedColumn]]] = {}
        self.resolved = {id_: ResolvedNode() for id_ in part.nodes}

        for asset in assets:
            self._add_columns(asset)
        for asset in assets:
            self._link_asset(asset)
        self._add_dataset_columns(assets, declared)
        for exposure in part.nodes.values():
            if exposure.label == EXPOSURE:
                read = (column for id_ in exposure.targets(DEPENDS_ON) for column in self.resolved[id_].columns)
                self.resolved[exposure.id].sources = [(column, 0) for column in read if column.name]

    def _add_columns(self, asset: Node) -> None:
        held, assumed = self._held[asset.id], asset.properties.get("assumedColumnIds", ())
        by_node = self._resolved_columns[asset.id] = {}
        for node in held:
            own, tags = node.properties, sorted(all_tags(node.properties))
            if node.label == COLUMN:
                column = ResolvedColumn(own["name"], tags, own.get("dataType"), assumed=node.id in assumed)
                if owner_of(node.id) == asset.id:
                    column.expression, column.description = own.get("expression"), own.get("description")
                by_node[node.id] = {own["name"].lower(): column}
                continue
            by_node[node.id] = {}
            for name, is_assumed in self._passing.get(node.id, ()):
                shadowed = asset.kind != "input" and any(is_called(other, name) for other in held)
                column = ResolvedColumn(name, tags, assumed=is_assumed, unlisted=True, shadowed=shadowed)
                by_node[node.id][name.lower()] = column
            by_node[node.id][UNKNOWN] = ResolvedColumn(UNKNOWN, tags)
        for group in self._groups[asset.id]:
            by_node[group.id] = {UNKNOWN: ResolvedColumn(None, is_group=True)}
        self.resolved[asset.id].columns = [column for by_name in by_node.values() for column in by_name.values()]
        if asset.kind == "transformation":
            self.resolved[asset.id].columns += _on_other_sides(by_node, held)

    def _link_asset(self, asset: Node) -> None:
        parents = assets_behind(self._nodes, asset.targets(DEPENDS_ON))
        for node in (*self._held[asset.id], *self._groups[asset.id]):
            for key, column in self._resolved_columns[asset.id][node.id].items():
                if owner_of(node.id) == asset.id:
                    column.sources = list(self._sources(asset, parents, node.edges, key))
                else:
                    column.sources = [(by_name[key], PASSES) for by_name in self._holding(parents, node.id)]

        resolved = self.resolved[asset.id]
        resolved.sources = list(self._sources(asset, parents, asset.edges, UNKNOWN))
        if resolved.sources and asset.properties.get("operation") in ONLY_NAME_COLUMNS:
            named = [(column, STEERS | ONLY_DOWNSTREAM) for column, _ in resolved.sources]
            resolved.columns.append(ResolvedColumn(None, sources=named))
            resolved.sources = [(column, flags | ONLY_UPSTREAM) for column, flags in resolved.sources]

    def _sources(
        self, asset: Node, parents: list[str], edges: Iterable[Edge], key: str
    ) -> Iterator[tuple[ResolvedColumn, int]]:
        """The columns that these edges lead to. An edge by name leads to the one called `key`."""
        for edge in edges:
            if edge.type not in (DERIVED_FROM, USES):
                continue
            flags = _flags_of(edge)
            # A column may be made from another of its own step.
            holding = list(self._holding(parents, edge.target)) or self._holding([asset.id], edge.target)
            for by_name in holding:
                if edge.target_label == COLUMN:
                    yield from ((column, flags) for column in by_name.values())
                elif not edge.properties.get("byName"):  # All of them are read, and an answer upstream says `*`.
                    for name, column in by_name.items():
                        yield column, flags if name == UNKNOWN else flags | ONLY_DOWNSTREAM
                elif key in by_name:
                    yield by_name[key], flags

    def _holding(self, assets: Iterable[str], node: str) -> Iterator[dict[str, ResolvedColumn]]:
        """The columns that a column node stands for, in each of these assets that has it."""
        for asset in assets:
            if by_name := self._resolved_columns.get(asset, {}).get(node):
                yield by_name

    def _add_dataset_columns(self, assets: list[Node], declared: Mapping[str, list[ShownColumn]]) -> None:
        """Gives a dataset each column once as it is written, and once as it is read.

        No edge joins the two, as a reader's own edges to the writers say how certain that way is.
        """
        for id_, columns in declared.items():
            if self._nodes[id_].label == DATASET:
                self.resolved[id_].columns += map(_as_declared, columns)
        copies: dict[tuple[Any, ...], ResolvedColumn] = {}
        for asset in sorted(assets, key=lambda asset: asset.kind != "output"):
            for dataset in self._nodes.keys() & asset.properties.get("datasets", ()):
                for column in filter(lambda own: own.name, self.resolved[asset.id].columns):
                    key = dataset, asset.kind, column.name, column.assumed, column.unlisted, column.shadowed
                    if key not in copies:
                        copies[key] = replace(column, expression=None, sources=[])
                        self.resolved[dataset].columns.append(copies[key])
                    _join(copies[key], column, is_written=asset.kind == "output")


def _on_other_sides(by_node: Mapping[str, dict[str, ResolvedColumn]], held: list[Node]) -> Iterator[ResolvedColumn]:
    """After a join, a name among the unknown columns of one side may be among those of the other side too."""
    sides = [node for node in held if node.label != COLUMN]
    names = {key: column for side in sides for key, column in by_node[side.id].items() if not column.shadowed}
    for key, column in names.items():
        others = [by_node[side.id][UNKNOWN] for side in sides if key not in by_node[side.id] and may_hold(side, key)]
        if others:
            sources = [(other, ONLY_UPSTREAM) for other in others]
            yield ResolvedColumn(column.name, assumed=True, unlisted=True, sources=sources)


def _join(copy: ResolvedColumn, column: ResolvedColumn, is_written: bool) -> None:
    """Links a dataset's column with that of one of its writers or readers."""
    copy.tags = sorted({*copy.tags, *column.tags})
    copy.data_type = copy.data_type or column.data_type
    copy.description = copy.description or column.description
    if is_written:
        copy.sources.append((column, 0))
    else:
        column.sources.append((copy, 0))


def _as_declared(column: ShownColumn) -> ResolvedColumn:
    description = column.get("description")
    return ResolvedColumn(column["name"], column["tags"], column.get("dataType"), None, description, column["assumed"])


def _flags_of(edge: Edge) -> int:
    flags = 0 if edge.properties.get("certain", True) else UNCERTAIN
    if edge.type == USES:
        return flags | STEERS
    return flags if edge.properties.get("kind") == "IDENTITY" else flags | COMPUTES
