"""The ways by which a column passes unnamed through a traced graph: along `byName` edges, and through datasets.

A *holder* is an input, an output or a dataset, and can have a node for such a column. Between two holders lie the
`UnknownColumns` nodes of steps. Both are *places*, known by their ids. A `key` is a column's name in lower case.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from teckel_graph.graph import (
    COLUMN,
    DATASET,
    DEPENDS_ON,
    DERIVED_FROM,
    HAS_UNKNOWN_COLUMNS,
    UNKNOWN_COLUMNS,
    USES,
    Edge,
    Graph,
    Node,
    column_id,
    definition_of,
    is_source_group,
    owner_of,
)
from teckel_graph.lineage.columns.dependence import COPIED, Dependence, dependence_of, through

# The spelling of each column, by place and key.
Spellings = dict[tuple[str, str], str]


class NameSource(NamedTuple):
    """A place that a column may come from. If it is `sure`, the column exists there whenever it exists here."""

    place: str
    dependence: Dependence = COPIED
    sure: bool = True


class NameFlow:
    """The places of a graph. `outside` holds the outputs that it reads and lacks, with their columns.

    `nodes` holds both.
    """

    def __init__(self, graph: Graph, outside: Graph) -> None:
        self.nodes = outside | graph
        self.holders: set[str] = set()
        self._excepted: dict[str, frozenset[str]] = {}
        self._sources: dict[str, list[NameSource]] = defaultdict(list)
        self._readers: dict[str, list[str]] = defaultdict(list)
        self._column_sources: dict[tuple[str, str], list[NameSource]] = {}
        for node in self.nodes.values():
            if node.label == COLUMN:
                continue
            if node.label == UNKNOWN_COLUMNS and not is_source_group(node.id):
                self._excepted[self.place_of(node.id)] = frozenset(node.properties["except"])
            elif node.label == DATASET or node.properties.get("type") == "input":
                self._excepted[node.id] = frozenset()
            if node.properties.get("type") in ("input", "output", "dataset"):
                self.holders.add(node.id)
        for node in graph.values():
            if node.label == COLUMN:
                continue
            for place, source in self._ways_into(node):
                self._sources[place].append(source)
                self._readers[source.place].append(place)

    def place_of(self, unknown_id: str) -> str:
        """Returns the place of an `UnknownColumns` node. An output has only one, so the two are one place."""
        owner = owner_of(unknown_id)
        return owner if self.nodes[owner].properties["type"] == "output" else unknown_id

    def may_hold(self, place: str, key: str) -> bool:
        return place in self._excepted and key not in self._excepted[place]

    def readers(self, place: str, key: str) -> list[str]:
        """Returns the places that get a column from this one."""
        return [reader for reader in self._readers.get(place, ()) if key not in self._excepted[reader]]

    def sources(self, place: str, key: str) -> list[NameSource]:
        """Returns the places that this one may get a column from."""
        if (sources := self._column_sources.get((place, key))) is None:  # each pass asks for the same ones
            sources = self._column_sources[place, key] = self._find_sources(self.nodes[place], key)
        return sources

    def by_name(self, node: Node) -> list[NameSource]:
        """Returns the places that the `byName` edges of a node lead to."""
        return [self._source(edge) for edge in node.edges if edge.properties.get("byName")]

    def holders_behind(self, sources: Iterable[NameSource], key: str) -> list[NameSource]:
        """Follows a column from these places through steps, and returns each way to the first holder."""
        found, seen, pending = [], set(), list(sources)
        while pending:
            if (way := pending.pop()) in seen or not self.may_hold(way.place, key):
                continue
            seen.add(way)
            if way.place in self.holders:
                found.append(way)
                continue
            for place, dependence, sure in self.sources(way.place, key):
                pending.append(NameSource(place, through(way.dependence, dependence), way.sure and sure))
        return found

    def _find_sources(self, node: Node, key: str) -> list[NameSource]:
        kind = node.properties.get("type")
        if kind == "input" and (traced := self.nodes.get(column_id(node.id, key))):
            return self._input_sources(node, traced)
        ways = self._sources.get(node.id, [])
        sources = [source for source in ways if self.may_hold(source.place, key)]
        if kind in ("input", "dataset") or len(sources) <= self._sure_sources(node):
            return ways if len(ways) == len(sources) else sources
        return [source._replace(sure=False) for source in sources]

    def _ways_into(self, node: Node) -> list[tuple[str, NameSource]]:
        if node.label == DATASET:
            return [(node.id, NameSource(writer)) for writer in node.targets(DEPENDS_ON)]
        if node.properties.get("type") == "input":
            # Pipelines that share an input each have an unknown node there, and all of those have the same edges.
            unknowns = list(node.targets(HAS_UNKNOWN_COLUMNS))
            ways = [(unknown, NameSource(node.id)) for unknown in unknowns]
            sources = self._input_sources(node, self.nodes[unknowns[0]]) if unknowns else []
            return ways + [(node.id, source) for source in sources]
        if node.label == UNKNOWN_COLUMNS and self.nodes[owner_of(node.id)].properties["type"] != "input":
            return [(self.place_of(node.id), source) for source in self.by_name(node)]
        return []

    def _input_sources(self, asset: Node, column: Node) -> list[NameSource]:
        """Returns an input's datasets, which stand for their writers, and the places that a column reads by URN."""
        datasets = asset.properties["datasets"]
        sources = [NameSource(dataset) for dataset in datasets]
        if by_name := self.by_name(column):
            writers = {writer for dataset in datasets for writer in self.nodes[dataset].targets(DEPENDS_ON)}
            sources += (source for source in by_name if source.place not in writers)
        return sources

    def _source(self, edge: Edge) -> NameSource:
        return NameSource(self.place_of(edge.target), dependence_of(edge.properties), edge.properties["certain"])

    def _sure_sources(self, node: Node) -> int:
        """Returns how many sources may hold a column for each of them to surely have it.

        That is one, as after a join a column may be from either side. It is none where the step may make the column
        itself. A union needs each column from all of its sources, unless it allows missing ones.
        """
        if node.label != UNKNOWN_COLUMNS:
            return 1
        step = self.nodes[owner_of(node.id)]
        if step.properties.get("operation") == "union":
            is_lenient = definition_of(step).get("allowMissingColumns")
            return 1 if is_lenient else len(list(step.targets(DEPENDS_ON)))
        return 0 if any(edge.type == DERIVED_FROM and not edge.properties.get("byName") for edge in node.edges) else 1


def reads_all_unknown_columns(edge: Edge) -> bool:
    """Whether an edge is to all the columns of an `UnknownColumns` node, as that of `distinct` or `struct(*)` is."""
    is_lineage = edge.target_label == UNKNOWN_COLUMNS and edge.type in (DERIVED_FROM, USES)
    return is_lineage and not edge.properties.get("byName") and not is_source_group(edge.target)


def spread(
    names: Iterable[tuple[str, str]],
    onward: Callable[[str, str], Iterable[str]],
    fixed: Mapping[tuple[str, str], str],
) -> Spellings:
    """Passes each (place, name) on to all the places that it reaches. The spelling that sorts first wins, unless the
    place has a `fixed` one.

    >>> following = {"a": ["b"], "b": ["c"], "c": []}
    >>> spread([("a", "ssn"), ("a", "SSN")], lambda place, key: following[place], {("c", "ssn"): "Ssn"})
    {('a', 'ssn'): 'SSN', ('b', 'ssn'): 'SSN', ('c', 'ssn'): 'Ssn'}
    """
    found: Spellings = {}
    pending = [((place, name.lower()), name) for place, name in names]
    while pending:
        column, name = pending.pop()
        name = fixed.get(column, name)
        if (known := found.get(column)) is None or name < known:
            found[column] = name
            place, key = column
            for following in onward(place, key):
                pending.append(((following, key), name))
    return found
