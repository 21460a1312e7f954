"""Schemas while a pipeline is traced: the columns that are declared or computed, and views of unknown rests.

A name that a step only mentions is recorded in the `Rest` that it comes from, and never enters a `Schema`. So what a
name means cannot depend on which steps were traced earlier, and every port can list it once all steps are traced.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from teckel_graph.lineage.columns.dependence import COPIED, MAYBE_COMPUTED, MAYBE_COPIED, Dependence, either, through
from teckel_graph.lineage.columns.interface import PortColumn

NO_NAMES: frozenset[str] = frozenset()
_DEEPEST_STRUCT = 12


@dataclass(slots=True, eq=False)
class Slot:
    """A `Column` node. Its `id` is empty until all names of its step are known. Ports share `listed`."""

    name: str
    sources: Sources
    assumed: bool = False
    id: str = ""
    listed: PortColumn | None = None


@dataclass(slots=True, eq=False)
class Unknown:
    """An `UnknownColumns` node. `excepted` is filled in once all steps are traced."""

    id: str
    excepted: frozenset[str] = NO_NAMES


class Named(NamedTuple):
    """The column of this name among those of `node`, where that column has no node of its own."""

    node: Unknown
    name: str


class Qualifiers(NamedTuple):
    """The names that may qualify a column, as bit sets of `Names`, nearest first: its side of the latest join, its
    sides of earlier joins, and any asset that it came through. `label` tells it from a column of the same name, and
    `paired` says that a join's condition matches it with one."""

    side: int = 0
    joined: int = 0
    upstream: int = 0
    label: str = ""
    paired: bool = False

    def union(self, other: Qualifiers) -> Qualifiers:
        if other is self:
            return self
        side, joined, upstream = self.side | other.side, self.joined | other.joined, self.upstream | other.upstream
        return Qualifiers(side, joined, upstream, self.label, self.paired and other.paired)


UNQUALIFIED = Qualifiers()


@dataclass(slots=True, eq=False)
class Column:
    """`slot` is the node that holds the value. A column that the current step computes has only `sources` so far."""

    name: str
    key: str
    sources: Sources
    slot: Slot | None = None
    qualifiers: Qualifiers = UNQUALIFIED
    assumed: bool = False

    def qualified(self, qualifiers: Qualifiers) -> Column:
        return Column(self.name, self.key, self.sources, self.slot, qualifiers, self.assumed)

    def surely(self) -> Column:
        """A new column that exists wherever its values come from."""
        return Column(self.name, self.key, self.sources, None, self.qualifiers)


class View(NamedTuple):
    """A rest as one schema sees it: without the names in `hidden`. `node` stands for it in the graph, and lets the
    `veiled` names through although they are hidden, until the step ends and gets a node of its own."""

    rest: Rest
    node: Unknown | None = None
    hidden: frozenset[str] = NO_NAMES
    qualifiers: Qualifiers = UNQUALIFIED
    veiled: frozenset[str] = NO_NAMES

    def qualified(self, qualifiers: Qualifiers) -> View:
        return View(self.rest, self.node, self.hidden, qualifiers, self.veiled)

    def hiding(self, keys: Iterable[str]) -> View:
        """For names that were mentioned in the rest, which its node therefore excepts."""
        return View(self.rest, self.node, self.hidden.union(keys), self.qualifiers, self.veiled)


# What a column depends on, by target and kind of steering. A view as target means all of its columns.
Sources = dict[tuple[Slot | Named | View, str], Dependence]


def add_source(sources: Sources, target: Slot | Named | View, dependence: Dependence) -> None:
    key = (target, dependence.steers)
    known = sources.get(key)
    sources[key] = dependence if known is None else either(known, dependence)


def add_sources(sources: Sources, more: Sources, outer: Dependence = COPIED) -> Sources:
    if outer is COPIED and not sources:
        sources.update(more)
        return sources
    for (target, _), inner in more.items():
        dependence = inner if outer is COPIED else outer if inner is COPIED else through(outer, inner)
        key = (target, dependence.steers)
        known = sources.get(key)
        sources[key] = dependence if known is None else either(known, dependence)
    return sources


def computed(name: str, sources: Sources, qualifiers: Qualifiers = UNQUALIFIED, assumed: bool = False) -> Column:
    return Column(name, name.lower(), sources, None, qualifiers, assumed)


def held(slot: Slot, qualifiers: Qualifiers = UNQUALIFIED, assumed: bool = False) -> Column:
    sources: Sources = {(slot, ""): MAYBE_COPIED if assumed else COPIED}
    return Column(slot.name, slot.name.lower(), sources, slot, qualifiers, assumed)


def merged(name: str, columns: Sequence[Column], dependence: Dependence = COPIED) -> Column:
    """One new column that takes its values from all of `columns`."""
    sources: Sources = {}
    assumed = bool(columns)
    for column in columns:
        add_sources(sources, column.sources, dependence)
        assumed = assumed and column.assumed
    qualifiers = columns[0].qualifiers if len(columns) == 1 else all_qualifiers(columns)
    return Column(name, name.lower(), sources, None, qualifiers, assumed)


def all_qualifiers(parts: Sequence[Column | View]) -> Qualifiers:
    qualifiers = parts[0].qualifiers if parts else UNQUALIFIED
    for part in parts[1:]:
        qualifiers = qualifiers.union(part.qualifiers)
    return qualifiers


class Feed(NamedTuple):
    """Each column of a rest comes from the column of the same name in `view`, which may lack it if `optional`."""

    view: View
    dependence: Dependence = COPIED
    optional: bool = False


@dataclass(slots=True, eq=False)
class Rest:
    """Columns that no file has listed. Each comes from its namesakes in `feeds`, and from all of `blanket`.

    A rest has no `node` while its step is being traced. After that, `slots` collects the names that are mentioned,
    unless it is `foreign`: another pipeline's. `flattened` holds a schema and a separator, where a name such as
    `address_city` may be a field of that schema's `address`.
    """

    feeds: tuple[Feed, ...] = ()
    blanket: Sources = field(default_factory=dict)
    flattened: tuple[Schema, str] | None = None
    node: Unknown | None = None
    foreign: bool = False
    slots: dict[str, Slot] = field(default_factory=dict)

    def column(self, name: str, certain: bool) -> Column:
        """Mention `name`. If not `certain`, it is only a candidate."""
        if self.node is None:
            sources = add_sources(self._structs(name), self.blanket)
            for feed, sure in self.feeds_of(name.lower()):
                add_sources(sources, feed.view.rest.column(name, certain and sure).sources, feed.dependence)
        elif self.foreign:
            sources = {(Named(self.node, name), ""): COPIED}
        else:
            self._record(name, certain)
            slot = self.slots[key := name.lower()]
            return Column(name, key, {(slot, ""): COPIED if certain else MAYBE_COPIED}, slot, UNQUALIFIED, not certain)
        return computed(name, sources if certain else add_sources({}, sources, MAYBE_COPIED), assumed=not certain)

    def feeds_of(self, key: str) -> list[tuple[Feed, bool]]:
        """The feeds that may hold `key`, each with whether it must."""
        nested = self.flattened is not None and self.flattened[1] in key
        return [(feed, not (feed.optional or nested)) for feed in self.feeds if key not in feed.view.hidden]

    def _record(self, name: str, certain: bool) -> None:
        key = name.lower()
        pending = [(self, certain)]
        while pending:
            rest, certain = pending.pop()
            slot = rest.slots.get(key)
            if slot is None:
                rest.slots[key] = Slot(name, rest._structs(name), not certain)
            elif name < slot.name or (certain and slot.assumed):
                # The least spelling wins, so that the order of steps leaves no trace.
                slot.name, slot.assumed = min(name, slot.name), slot.assumed and not certain
            else:
                continue
            pending += [(f.view.rest, certain and sure) for f, sure in rest.feeds_of(key) if not f.view.rest.foreign]

    def _structs(self, name: str) -> Sources:
        sources: Sources = {}
        if self.flattened:
            schema, separator = self.flattened
            if name.count(separator) > _DEEPEST_STRUCT:
                return schema.everything(MAYBE_COMPUTED)
            for end in range(1, len(name)):
                if name.startswith(separator, end):
                    for column in schema.candidates(name[:end], certain=False):
                        add_sources(sources, column.sources, MAYBE_COMPUTED)
        return sources


@dataclass(slots=True, eq=False)
class Schema:
    """`name` is the asset's own bit and `path` those of the assets that all its columns came through. Two schemas with
    the same `layout` have the same columns in the same order, known or not. Unless it is `ordered`, the positions of
    its known columns mean nothing."""

    columns: tuple[Column, ...] = ()
    views: tuple[View, ...] = ()
    name: int = 0
    path: int = 0
    layout: str = ""
    ordered: bool = True

    def declares(self, key: str) -> bool:
        return bool([column for column in self.columns if column.key == key and not column.assumed])

    def candidates(self, name: str, certain: bool = True) -> list[Column]:
        """The columns that `name` may mean: those declared or computed, or else one in each open rest."""
        key = name.lower()
        found = [column for column in self.columns if column.key == key]
        if len(found) == 1 and not found[0].assumed:
            return found
        if found and (declared := [column for column in found if not column.assumed]):
            return declared
        views: dict[Rest, View] = {}
        for view in self.views:
            if key not in view.hidden:
                twin = views.get(view.rest)
                views[view.rest] = view.qualified(twin.qualifiers.union(view.qualifiers)) if twin else view
        certain = certain and len(found) + len(views) == 1
        return found + [rest.column(name, certain).qualified(view.qualifiers) for rest, view in views.items()]

    def everything(self, dependence: Dependence) -> Sources:
        """A dependence on every column, known or not."""
        sources: Sources = {}
        for column in self.columns:
            add_sources(sources, column.sources, dependence)
        for view in self.views:
            if view.node is not None:
                add_source(sources, view, dependence)
                continue
            for feed in view.rest.feeds:
                add_source(sources, feed.view.hiding(view.hidden), through(dependence, feed.dependence))
            add_sources(sources, view.rest.blanket, dependence)
        return sources

    def having(self, columns: Iterable[Column], views: Iterable[View] = ()) -> Schema:
        """Other columns, which came through the same assets."""
        return Schema(tuple(columns), tuple(views), self.name, self.path, "", self.ordered)

    def laid_out(self, layout: str) -> Schema:
        return Schema(self.columns, self.views, self.name, self.path, layout, self.ordered)

    def unordered(self) -> Schema:
        return Schema(self.columns, self.views, self.name, self.path, self.layout, False)

    def without(self, keys: Iterable[str]) -> Schema:
        """Without any column of these names, whether or not one exists."""
        gone = frozenset(keys)
        views = [View(v.rest, v.node, v.hidden | gone, v.qualifiers, v.veiled | (gone - v.hidden)) for v in self.views]
        return self.having([column for column in self.columns if column.key not in gone], views)

    def assign(self, column: Column) -> Schema:
        """With `column` in place of its namesakes, or else at the end."""
        others = self.without([column.key])
        place = len(others.columns)
        if place < len(self.columns):
            place = [other.key for other in self.columns].index(column.key)
        return self.having((*others.columns[:place], column, *others.columns[place:]), others.views)
