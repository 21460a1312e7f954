"""Finds which upstream declarations supply a column.

An input's schema is always open, so its own list cannot tell whether it has a column `email`. The name is followed
upstream, through every step and pipeline that passes it on, to its origins. With no origin it is surely missing.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from teckel_graph.graph import COLUMN, DATASET, DERIVED_FROM, Graph, Node, is_source_group, owner_of
from teckel_graph.lineage.order import components
from teckel_graph.traversal.lookup import GraphLookup
from teckel_graph.traversal.schemas import may_hold

# A kind, and what tells it from others of that kind, as in `("table", "s3://lake/raw")`.
ColumnOrigin = tuple[str, ...]
Origins = frozenset[ColumnOrigin]
# A step computes the column. Other origins only may have it: a table that nobody here writes, or an opaque step.
COMPUTED: ColumnOrigin = ("computed",)
# A table that is written from itself had its columns before.
_LOOP: ColumnOrigin = ("loop",)
# Stands for any name that no file mentions.
ANY = ""


class ColumnOrigins:
    """The origins of columns, whose names are in lower case. A state is a name and the id of a node that holds it."""

    def __init__(self, graph: GraphLookup) -> None:
        self._graph = graph
        self._origins: dict[str, Origins] = {}

    def at_assets(self, asked: Iterable[tuple[Node, Iterable[str]]]) -> dict[tuple[str, str], Origins]:
        """The origins of these names in these assets, by (asset id, name)."""
        asked = list(asked)
        self._graph.columns(asset for asset, _ in asked)
        holders = {}
        for asset, names in asked:
            named, unknown = schema_of(self._graph, asset)
            for name in names:
                ids = named.get(name) or [node.id for node in unknown if may_hold(node, name)]
                holders[asset.id, name] = [_state(id_, name) for id_ in ids]
        self._resolve({state for states in holders.values() for state in states})
        return {key: frozenset().union(*(self._origins[state] for state in states)) for key, states in holders.items()}

    def at_columns(self, columns: Iterable[Node]) -> dict[str, Origins]:
        states = {column.id: _state(column.id, bare_name(column)) for column in columns}
        self._resolve(set(states.values()))
        return {id_: self._origins[state] for id_, state in states.items()}

    def _resolve(self, states: set[str]) -> None:
        graph = self._graph
        sources: dict[str, list[str]] = {}
        own: dict[str, set[ColumnOrigin]] = {}
        while front := [state for state in states if state not in self._origins and state not in sources]:
            holders = graph.nodes(state.rpartition("\0")[2] for state in front)
            owners = graph.nodes(map(owner_of, holders))
            graph.parents(owner for owner in owners.values() if owner.properties["type"] == "input")
            read = graph.nodes(target for holder in holders.values() for target in holder.targets(DERIVED_FROM))
            for state in front:
                name, _, id_ = state.rpartition("\0")
                holder = holders[id_]
                sources[state] = list(_passed_on(holder, name, read))
                own[state] = set(self._own_origins(holder, owners[owner_of(id_)], read))
            states = {source for state in front for source in sources[state]}
        for members in components(sources):
            origins = {_LOOP} if len(members) > 1 else set()
            for member in members:
                origins.update(own[member], *(self._origins.get(source, ()) for source in sources[member]))
            self._origins.update(dict.fromkeys(members, frozenset(origins)))

    def _own_origins(self, holder: Node, owner: Node, read: Graph) -> Iterator[ColumnOrigin]:
        properties = owner.properties
        edges = [edge for edge in holder.edges if edge.type == DERIVED_FROM]
        computing = [edge for edge in edges if not edge.properties.get("byName")]
        if properties["type"] == "input":
            if not feeders(self._graph, owner):
                yield ("table", *(self._graph.parents([owner]) or [properties.get("path", "")]))
        elif holder.label != COLUMN:
            if (computing or not edges) and not is_source_group(holder.id):
                yield ("opaque", properties.get("definition", ""))
        elif not edges or any(bare_name(read[edge.target]) != bare_name(holder) for edge in computing):
            yield COMPUTED


def bare_name(column: Node) -> str:
    """A column's name in lower case and without a qualifier: a join's `a.ID` is `id`."""
    return column.properties["name"].lower().rpartition(".")[2]


def schema_of(graph: GraphLookup, asset: Node) -> tuple[dict[str, list[str]], list[Node]]:
    """The ids of an asset's known columns by name, in order, and the nodes of its unknown ones."""
    named: dict[str, list[str]] = {}
    unknown = []
    for column in graph.columns([asset]).values():
        if column.label == COLUMN:
            named.setdefault(bare_name(column), []).append(column.id)
        else:
            unknown.append(column)
    return named, unknown


def names_in_schema(graph: GraphLookup, asset: Node) -> list[str]:
    """The names of an asset's known columns, and those that its unknown ones are said to leave out."""
    named, unknown = schema_of(graph, asset)
    return [*named, *(name for node in unknown for name in node.properties["except"] if "." not in name)]


def feeders(graph: GraphLookup, reader: Node) -> list[str]:
    """What an asset reads that an ingested pipeline makes."""
    return [
        parent.id
        for parent in graph.parents([reader]).values()
        if (parent.edges if parent.label == DATASET else parent.properties["type"] != "unresolved")
    ]


def _passed_on(holder: Node, name: str, read: Graph) -> Iterator[str]:
    for edge in holder.edges:
        if edge.type == DERIVED_FROM:
            source = read[edge.target]
            if source.label == COLUMN:
                if (holder.label == COLUMN or is_source_group(holder.id)) and bare_name(source) == name:
                    yield _state(source.id, name)
            elif is_source_group(source.id) or (edge.properties.get("byName") and may_hold(source, name)):
                yield _state(source.id, name)


def _state(holder: str, name: str) -> str:
    return f"{name}\0{holder}"
