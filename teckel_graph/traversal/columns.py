"""Follows one column, as the queries `column-downstream` and `column-upstream` do in the store.

In `SELECT upper(email) AS contact FROM raw WHERE age > 17`, the values of `email` *flow* into `contact`, while `age`
only *steers* the step: it decides which rows there are.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from teckel_graph.graph import (
    ASSET,
    COLUMN,
    COLUMN_LABELS,
    DATASET,
    DEPENDS_ON,
    DERIVED_FROM,
    UNKNOWN_COLUMNS,
    USES,
    Edge,
    Node,
    is_source_group,
    owner_of,
)
from teckel_graph.model.operation_facts import ONLY_NAME_COLUMNS
from teckel_graph.traversal.assets import upstream
from teckel_graph.traversal.lookup import GraphLookup
from teckel_graph.traversal.schemas import UNKNOWN, assets_of, find_column, may_hold
from teckel_graph.traversal.search import search


class TouchedColumn(NamedTuple):
    """A column that a walk reaches. Without a `column`, it is an asset, dataset or exposure as a whole."""

    asset: str
    column: str | None
    flows: bool
    certain: bool


class _EdgeFilter(NamedTuple):
    """The edges that one search follows. What a stricter search reaches is known better, so a walk makes all four."""

    values_only: bool
    certain_only: bool

    def allows(self, edge: Edge) -> bool:
        types = (DERIVED_FROM,) if self.values_only else (DERIVED_FROM, USES, DEPENDS_ON)
        return edge.type in types and (edge.properties.get("certain", True) or not self.certain_only)


_FILTERS = [_EdgeFilter(values_only, certain_only) for values_only in (True, False) for certain_only in (True, False)]
_VALUE_FILTERS = [edges for edges in _FILTERS if edges.values_only]
# By node id and column name, the searches that got there.
_Evidence = defaultdict[tuple[str, str | None], set[_EdgeFilter]]


def column_downstream(graph: GraphLookup, target: str, column: str, values_only: bool = False) -> list[TouchedColumn]:
    """All that changes with a column of an asset or dataset, sorted. It includes the column itself."""
    found, filters = _Evidence(set), _VALUE_FILTERS if values_only else _FILTERS
    for asset in assets_of(graph, target, "input"):
        for start in find_column(graph, asset, column, also_unknown=asset.properties["type"] == "input"):
            walk = _DownstreamWalk(graph, asset, start, column)
            walk.add_to(found, filters)
            if on_cycle := list(filter(walk.comes_round, filters)):
                _DownstreamWalk(graph, graph[owner_of(start.id)], start, column).add_to(found, on_cycle)
    return [row for row in _rows(graph, found) if row.flows or not values_only]


def column_upstream(graph: GraphLookup, target: str, column: str, values_only: bool = False) -> list[TouchedColumn]:
    """All that a column of an asset or dataset is made from or steered by, sorted. It includes the column itself."""
    found = _Evidence(set)
    for asset in assets_of(graph, target, "output"):
        starts = [node.id for node in find_column(graph, asset, column, asset.properties["type"] == "input")]
        if not starts:
            continue
        sources = _Evidence(set)
        for edges in _VALUE_FILTERS if values_only else _FILTERS:
            for source in _sources(graph, asset, starts, column, edges):
                sources[source].add(edges)
        feeding = upstream(graph, [asset.id])
        for (id_, name), filters in sources.items():
            for step in feeding.keys() & _carriers(graph, id_, owner_of(id_)):
                found[step, name] |= filters
                for parent in graph.parents([graph[step]]).values():
                    if parent.label == DATASET:
                        found[parent.id, None] |= filters
    return _rows(graph, found)


class _DownstreamWalk:
    """A walk from `start`, which is the node that holds the column `name` of `asset`."""

    def __init__(self, graph: GraphLookup, asset: Node, start: Node, name: str) -> None:
        self._graph, self._start, self._name = graph, start.id, name
        self._carriers = _carriers(graph, start.id, asset.id)
        self._passes_through = owner_of(start.id) != asset.id

    def add_to(self, found: _Evidence, searches: list[_EdgeFilter]) -> None:
        graph, reached = self._graph, _Evidence(set)
        for edges in searches:
            for key in self._reach(edges):
                reached[key].add(edges)
        for (id_, name), filters in reached.items():
            if graph[id_].label not in COLUMN_LABELS:
                found[id_, None] |= filters
                continue
            steps = self._carriers if id_ == self._start else _carriers(graph, id_, owner_of(id_))
            for step, readers in graph.readers([] if is_source_group(id_) else steps).items():
                found[step, name] |= filters
                for reader in graph.nodes(readers).values():
                    if reader.label != ASSET:
                        found[reader.id, None] |= filters
            for reader, edge in self._incoming(id_):
                if _only_names(reader, edge):
                    found[reader.id, None] |= filters

    def comes_round(self, edges: _EdgeFilter) -> bool:
        """Whether a column that only passes through the asset flows back to the steps before it, on a cycle."""
        values, is_named = edges._replace(values_only=True), self._graph[self._start].label == COLUMN

        def readers(id_: str) -> Iterator[str]:
            for reader, edge in self._incoming(id_):
                if values.allows(edge) and (is_named or self._name.lower() not in reader.properties.get("except", ())):
                    yield reader.id

        return self._passes_through and self._start in search(readers(self._start), readers, self._prefetch)

    def _reach(self, edges: _EdgeFilter) -> Iterator[tuple[str, str]]:
        """Follows the name through pipelines that never mention it, and then all that is made from it there."""
        explored: set[str] = set()
        for namesake in search([self._start], lambda id_: self._namesakes(id_, edges), self._prefetch):
            made = self._made_from(namesake, edges, explored)
            yield from ((id_, self._graph[id_].properties["name"]) for id_ in made - {namesake})
            node = self._graph[namesake]
            yield namesake, node.properties["name"] if node.label == COLUMN else self._name
            # A search that came back to its start has not followed every edge of what it found.
            if namesake not in made:
                explored |= made

    def _namesakes(self, id_: str, edges: _EdgeFilter) -> Iterator[str]:
        for reader, edge in self._incoming(id_):
            keeps_name = may_hold(reader, self._name) or reader.properties["name"].lower() == self._name.lower()
            if keeps_name and edge.properties.get("byName") and edges.allows(edge):
                yield reader.id

    def _made_from(self, namesake: str, edges: _EdgeFilter, explored: set[str]) -> set[str]:
        def readers(id_: str) -> Iterator[str]:
            for reader, edge in self._incoming(id_):
                is_other_name = id_ == namesake and edge.properties.get("byName")
                if edges.allows(edge) and not (is_other_name or _only_names(reader, edge) or reader.id in explored):
                    yield reader.id

        return set(search(readers(namesake), readers, self._prefetch))

    def _incoming(self, id_: str) -> Iterator[tuple[Node, Edge]]:
        graph = self._graph
        readers = graph.column_readers([id_]) if graph[id_].label in COLUMN_LABELS else graph.readers([id_])
        for reader in graph.nodes(readers[id_]).values():
            # Where the column only passes through the target, its readers on other branches are not affected.
            if id_ == self._start and self._passes_through:
                step = reader if reader.label == ASSET else graph[owner_of(reader.id)]
                if self._carriers.isdisjoint(step.targets(DEPENDS_ON)):
                    continue
            yield from ((reader, edge) for edge in reader.edges if edge.target == id_)

    def _prefetch(self, ids: Collection[str]) -> None:
        readers = [*self._graph.column_readers(ids).values(), *self._graph.readers(ids, ahead=True).values()]
        self._graph.nodes(id_ for own in readers for id_ in own)


def _sources(
    graph: GraphLookup, asset: Node, starts: list[str], column: str, edges: _EdgeFilter
) -> Iterable[tuple[str, str]]:
    """The column nodes upstream, each under the name by which it is read. Unknown columns read as a whole are `*`."""

    def outgoing(id_: str) -> Iterator[Edge]:
        return filter(edges.allows, graph[id_].edges)

    def namesakes(source: tuple[str, str]) -> Iterator[tuple[str, str]]:
        id_, name = source
        by_name = (edge.target for edge in outgoing(id_) if edge.properties.get("byName"))
        return ((target, name) for target in by_name if may_hold(graph[target], name))

    named = [(id_, column) for id_ in starts if graph[id_].label != COLUMN]
    # The joins and filters of everything upstream decide which rows there are, so the asset is a start too.
    for id_ in search([*starts, asset.id], lambda id_: (edge.target for edge in outgoing(id_)), graph.nodes):
        if graph[id_].label == COLUMN:
            named.append((id_, graph[id_].properties["name"]))
        for edge in outgoing(id_):
            is_read_whole = edge.target_label == UNKNOWN_COLUMNS and not edge.properties.get("byName")
            if is_read_whole and not is_source_group(edge.target):
                named.append((edge.target, UNKNOWN))
    return search(named, namesakes)


def _carriers(graph: GraphLookup, column: str, asset: str) -> set[str]:
    """An asset, and the steps after it that this column node passes through."""

    def passing(id_: str) -> Iterator[str]:
        for step in graph.nodes(graph.readers([id_])[id_]).values():
            if step.properties["type"] == "transformation" and column in step.properties["columnIds"]:
                yield step.id

    return set(search([asset], passing))


def _only_names(reader: Node, edge: Edge) -> bool:
    """Whether a step fails without the column that it names, but changes no row for its own readers."""
    return edge.type == USES and reader.properties.get("operation") in ONLY_NAME_COLUMNS


def _rows(graph: GraphLookup, found: _Evidence) -> list[TouchedColumn]:
    rows = []
    for (id_, column), filters in found.items():
        flows = any(edges.values_only for edges in filters) and (column is not None or graph[id_].label != ASSET)
        rows.append(TouchedColumn(id_, column, flows, certain=_EdgeFilter(flows, certain_only=True) in filters))
    return sorted(rows, key=lambda row: (row.asset, row.column is None, row.column))
