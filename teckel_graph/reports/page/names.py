"""Finds which names lie among the unknown columns of each asset, so that the page needs no rule for them.

If one pipeline copies a table without naming a column, and another reads `email` from the copy, then `email` is among
the unknown columns of the first. It is also among those of every other pipeline that copies either table.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from teckel_graph.graph import COLUMN, DATASET, UNKNOWN_COLUMNS, Graph, Node
from teckel_graph.traversal.schemas import is_called, may_hold
from teckel_graph.traversal.search import search


class PassingName(NamedTuple):
    """A name among unknown columns. It is `assumed` if they may lack it, as either side of a join may."""

    name: str
    assumed: bool


class NameSpreader:
    """Spreads names over the datasets and the `UnknownColumns` nodes that pass columns to each other by name.

    `held` has the column nodes of each asset, and `declared` further names of some datasets or assets.
    """

    def __init__(self, nodes: Graph, held: Mapping[str, list[Node]], declared: Mapping[str, list[PassingName]]) -> None:
        self._unknown: Graph = {c.id: c for own in held.values() for c in own if c.label == UNKNOWN_COLUMNS}
        # For each place that can hold a name: its neighbours, each with whether it surely has the name too.
        self._neighbours: defaultdict[str, list[tuple[str, bool]]] = defaultdict(list)
        # For a dataset and an unknown node of its writer: the columns which that writer names itself.
        self._named_by_writer: dict[tuple[str, str], list[Node]] = {}
        self._starts: defaultdict[str, list[tuple[str, PassingName]]] = defaultdict(list)
        self._link_columns({column.id: column for own in held.values() for column in own}.values())
        for asset, columns in held.items():
            self._link_datasets(nodes[asset], columns)
        for id_, names in declared.items():
            places = [id_] if nodes[id_].label == DATASET else [c.id for c in held[id_] if c.id in self._unknown]
            for name in names:
                self._starts[name.name.lower()] += ((place, name) for place in places)

    def spread(self) -> dict[str, list[PassingName]]:
        """The names in each `UnknownColumns` node, by its id."""
        found = defaultdict(list)
        for key, starts in self._starts.items():
            starts = [(place, name) for place, name in starts if self._may_hold(place, key)]
            sure_starts = [place for place, name in starts if not name.assumed]
            sure = search(sure_starts, partial(self._next, key, certain_only=True))
            for place in search([place for place, _ in starts], partial(self._next, key)):
                if place in self._unknown:
                    found[place].append(PassingName(starts[0][1].name, assumed=place not in sure))
        return found

    def _link_columns(self, columns: Iterable[Node]) -> None:
        for column in columns:
            for edge in column.edges:
                if not edge.properties.get("byName") or edge.target not in self._unknown:
                    continue
                own, certain = column.properties, edge.properties.get("certain", True)
                if column.label == COLUMN:
                    name = PassingName(own["name"], own.get("assumed", False) or not certain)
                    self._starts[own["name"].lower()].append((edge.target, name))
                else:
                    self._neighbours[column.id].append((edge.target, certain))
                    self._neighbours[edge.target].append((column.id, True))

    def _link_datasets(self, asset: Node, columns: list[Node]) -> None:
        named = [column for column in columns if column.label == COLUMN]
        unknown = [column.id for column in columns if column.label != COLUMN]
        assumed = asset.properties.get("assumedColumnIds", ())
        is_writer = asset.kind == "output"
        for dataset in asset.properties.get("datasets", ()):
            for column in named:
                name = PassingName(column.properties["name"], column.id in assumed)
                self._starts[name.name.lower()].append((dataset, name))
            for id_ in unknown:
                self._neighbours[id_].append((dataset, True))
                self._neighbours[dataset].append((id_, not is_writer or len(unknown) == 1))
                if is_writer:
                    self._named_by_writer[dataset, id_] = named

    def _next(self, key: str, place: str, certain_only: bool = False) -> Iterator[str]:
        for other, certain in self._neighbours.get(place, ()):
            if self._may_hold(other, key) and (certain or not certain_only):
                is_written = any(is_called(column, key) for column in self._named_by_writer.get((place, other), ()))
                if not is_written:
                    yield other

    def _may_hold(self, place: str, key: str) -> bool:
        return place not in self._unknown or may_hold(self._unknown[place], key)
