"""The schema of a step while its pipeline is traced: the columns that are known, and sets of unknown ones.

Few files list all the columns of an input, so most schemas are open. A name that a step only mentions is recorded in
the unknown set that it comes from, and never enters a schema. So its meaning cannot depend on the order of the steps.

>>> orders = UnknownColumnSet(node=UnknownNode("orders#@unknown"))
>>> schema = StepSchema(views=(UnknownView(orders, orders.node),))
>>> [column.name for column in schema.candidates("Email")], list(orders.mentioned), schema.columns
(['Email'], ['email'], ())
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from teckel_graph.lineage.columns.dependence import (
    COMPUTED,
    COPIED,
    MAYBE_COMPUTED,
    MAYBE_COPIED,
    Dependence,
    either,
    through,
)
from teckel_graph.lineage.columns.formulas import operand
from teckel_graph.lineage.columns.interface import AssetColumn, AssetSchema
from teckel_graph.sql.data_types import agreed_type, quoted

_DEEPEST_STRUCT = 12
_LOOKUPS_WITHOUT_INDEX = 8  # most schemas are asked for only a name or two


@dataclass(slots=True, eq=False)
class ColumnNode:
    """A future `Column` node of the graph. Its `id` is empty until all the names of its step are known."""

    name: str
    sources: Sources
    assumed: bool = False
    id: str = ""
    data_type: str | None = None
    expression: str | None = None
    listed: AssetColumn | None = None  # its entry in finished schemas, which share it


@dataclass(slots=True, eq=False)
class UnknownNode:
    """A future `UnknownColumns` node of the graph. `excepted` is filled in once all steps are traced."""

    id: str
    excepted: frozenset[str] = frozenset()


class ColumnByName(NamedTuple):
    """A column of another pipeline that has no node: it is the one called `name` among its unknown columns."""

    node: UnknownNode
    name: str


class Qualifiers(NamedTuple):
    """The asset names and aliases that may stand before a column, like `o` in `o.id`, as sets of `QualifierBits`."""

    side: int = 0  # its side of the latest join
    joined: int = 0  # its sides of earlier joins
    upstream: int = 0  # any asset that it came through
    label: str = ""  # tells it from another column of the same name
    paired: bool = False  # a join's condition matches it with such a column

    def union(self, other: Qualifiers) -> Qualifiers:
        if other is self:
            return self
        side, joined, upstream = self.side | other.side, self.joined | other.joined, self.upstream | other.upstream
        return Qualifiers(side, joined, upstream, self.label, self.paired and other.paired)


UNQUALIFIED = Qualifiers()


@dataclass(slots=True, eq=False)
class StepColumn:
    """A known column of a step. `key` is its name in lower case, and `sources` is what it depends on.

    `node` holds its value. A column that the current step computes has none yet, and has an `expression` instead,
    unless it is a copy of a column of the same name.
    """

    name: str
    key: str
    sources: Sources
    node: ColumnNode | None = None
    qualifiers: Qualifiers = UNQUALIFIED
    assumed: bool = False
    data_type: str | None = None
    expression: str | None = None
    fields: tuple[StepColumn, ...] = ()  # those of a struct that this pipeline builds

    @property
    def formula(self) -> str:
        """Its value, in terms of the columns that the current step reads."""
        return self.expression or quoted(self.name)

    def qualified(self, qualifiers: Qualifiers) -> StepColumn:
        return StepColumn(
            self.name,
            self.key,
            self.sources,
            self.node,
            qualifiers,
            self.assumed,
            self.data_type,
            self.expression,
            self.fields,
        )

    def defined(self, expression: str | None, data_type: str | None) -> StepColumn:
        """Sets the formula and the type of a column that has just been made, and returns the column."""
        self.expression, self.data_type, self.fields = expression, data_type, ()
        return self

    def with_node(self, id_: str = "") -> StepColumn:
        """Returns the column with a node that holds its value, making one if it has none."""
        if self.node:
            return self
        node = ColumnNode(self.name, self.sources, self.assumed, id_, self.data_type, self.expression)
        sources: Sources = {(node, ""): MAYBE_COPIED if self.assumed else COPIED}
        result = StepColumn(self.name, self.name.lower(), sources, node, self.qualifiers, self.assumed, self.data_type)
        if self.fields:
            # A field has no node of its own, so later steps take it from the whole column.
            result.fields = tuple([result.part(field.name, field.data_type) for field in self.fields])
        return result

    def part(self, name: str, data_type: str | None) -> StepColumn:
        """Returns a field of the column, which depends on all of it."""
        return merged(name, [self], COMPUTED).defined(f"{operand(self.formula)}.{quoted(name)}", data_type)

    def as_certain(self) -> StepColumn:
        """Returns a new column that surely exists, although it may be unsure where its values come from."""
        return StepColumn(
            self.name, self.key, self.sources, None, self.qualifiers, False, self.data_type, self.expression
        )


class UnknownView(NamedTuple):
    """A set of unknown columns as one schema sees it: without the `hidden` names, which it drops or lists itself.

    `node` stands for it in the graph. That node still lets the `newly_hidden` names through, so the current step needs
    a node of its own that excepts them.
    """

    unknown: UnknownColumnSet
    node: UnknownNode | None = None
    hidden: frozenset[str] = frozenset()
    qualifiers: Qualifiers = UNQUALIFIED
    newly_hidden: frozenset[str] = frozenset()

    def qualified(self, qualifiers: Qualifiers) -> UnknownView:
        return UnknownView(self.unknown, self.node, self.hidden, qualifiers, self.newly_hidden)

    def mentioned_nodes(self) -> list[ColumnNode]:
        """Returns the nodes of the names that were mentioned in the set and that this view shows."""
        return [self.unknown.mentioned[key] for key in sorted(self.unknown.mentioned.keys() - self.hidden)]

    def hiding(self, keys: Iterable[str]) -> UnknownView:
        """Hides names that were mentioned in the set. Its node already excepts those, so no new node is needed."""
        return UnknownView(self.unknown, self.node, self.hidden.union(keys), self.qualifiers, self.newly_hidden)


class SourceGroup(NamedTuple):
    """Sources of which a value may depend on any. Many columns can share one, where each would else list them all."""

    members: frozenset[tuple[Source, Dependence]]


Source = ColumnNode | ColumnByName | UnknownView | SourceGroup
# What a value depends on, by source and kind of use. A view as the source means all of its columns.
Sources = dict[tuple[Source, str], Dependence]


def grouped(sources: Sources) -> SourceGroup:
    """Returns these sources as a group. Views of one set become one, which shows all that any of them does."""
    members: list[tuple[Source, Dependence]] = []
    hidden: dict[tuple[UnknownColumnSet, UnknownNode | None, Dependence], frozenset[str]] = {}
    for (source, _), dependence in ungrouped(sources).items():
        if isinstance(source, UnknownView):
            key = source.unknown, source.node, dependence
            hidden[key] = hidden.get(key, source.hidden) & source.hidden
        else:
            members.append((source, dependence))
    members += (
        (UnknownView(unknown, node, names), dependence) for (unknown, node, dependence), names in hidden.items()
    )
    group = SourceGroup(frozenset(members))
    # An earlier one with the same members is reused, as one object is quick to compare with itself.
    return next((source for source, _ in sources if isinstance(source, SourceGroup) and source == group), group)


def ungrouped(sources: Sources) -> Sources:
    """Returns the same sources, with the members of each group in its place."""
    if not any(isinstance(source, SourceGroup) for source, _ in sources):
        return sources
    result: Sources = {}
    for (source, _), outer in sources.items():
        for member, inner in source.members if isinstance(source, SourceGroup) else [(source, COPIED)]:
            add_source(result, member, through(outer, inner))
    return result


def add_source(sources: Sources, target: Source, dependence: Dependence) -> None:
    key = (target, dependence.use_kind)
    known = sources.get(key)
    sources[key] = dependence if known is None else either(known, dependence)


def add_sources(sources: Sources, more: Sources, outer: Dependence = COPIED) -> Sources:
    """Adds `more` to `sources`, as they are after passing through `outer`, and returns `sources`."""
    if outer is COPIED and not sources:
        sources.update(more)
        return sources
    for (target, _), inner in more.items():
        dependence = inner if outer is COPIED else outer if inner is COPIED else through(outer, inner)
        add_source(sources, target, dependence)
    return sources


def combined(parts: Iterable[Sources], outer: Dependence = COPIED) -> Sources:
    """Returns the sources of a value that is made from all of `parts`."""
    sources: Sources = {}
    for part in parts:
        add_sources(sources, part, outer)
    return sources


def computed(name: str, sources: Sources, assumed: bool = False) -> StepColumn:
    """Returns a new column of the current step."""
    return StepColumn(name, name.lower(), sources, None, UNQUALIFIED, assumed)


def merged(name: str, columns: Sequence[StepColumn], dependence: Dependence = COPIED) -> StepColumn:
    """Returns one new column that takes its values from all of `columns`. A copy keeps their type and formula."""
    sources: Sources = {}
    assumed = bool(columns)
    for column in columns:
        add_sources(sources, column.sources, dependence)
        assumed = assumed and column.assumed
    result = StepColumn(name, name.lower(), sources, None, all_qualifiers(columns), assumed)
    if not columns or dependence.kind != COPIED.kind:
        return result
    first = columns[0]
    if len(columns) == 1:
        result.expression = first.formula if first.key != result.key else first.expression
        result.data_type, result.fields = first.data_type, first.fields if dependence is COPIED else ()
        return result
    formulas = (column.formula for column in columns if column.expression or column.key != result.key)
    return result.defined(next(formulas, None), agreed_type(column.data_type for column in columns))


def by_key(columns: Iterable[StepColumn]) -> dict[str, list[StepColumn]]:
    groups: dict[str, list[StepColumn]] = {}
    for column in columns:
        groups.setdefault(column.key, []).append(column)
    return groups


def all_qualifiers(parts: Sequence[StepColumn | UnknownView]) -> Qualifiers:
    qualifiers = parts[0].qualifiers if parts else UNQUALIFIED
    for part in parts[1:]:
        qualifiers = qualifiers.union(part.qualifiers)
    return qualifiers


class ParentSet(NamedTuple):
    """An upstream set whose columns are passed on by name. It is `optional` if it may lack some of them."""

    view: UnknownView
    dependence: Dependence = COPIED
    optional: bool = False


@dataclass(slots=True, eq=False)
class UnknownColumnSet:
    """The columns of a step that no file lists. Each comes from the column of the same name in the `parents`."""

    parents: tuple[ParentSet, ...] = ()
    shared_sources: Sources = field(default_factory=dict)  # what every one of them depends on as well
    flattened: tuple[StepSchema, str] | None = None  # `address_city` may be a field of this schema's `address`
    node: UnknownNode | None = None  # set when its step ends
    external: bool = False  # it is another pipeline's, so no mention is recorded
    mentioned: dict[str, ColumnNode] = field(default_factory=dict)  # the names that later steps take from it

    def column(self, name: str, certain: bool) -> StepColumn:
        """Returns the column called `name`, and records the mention. Unless `certain`, it is only a candidate."""
        if self.node is None:
            sources = add_sources(self._structs(name), self.shared_sources)
            for parent, sure in self.parents_with(name.lower()):
                add_sources(sources, parent.view.unknown.column(name, certain and sure).sources, parent.dependence)
        elif self.external:
            sources = {(ColumnByName(self.node, name), ""): COPIED}
        else:
            self._record(name, certain)
            node = self.mentioned[name.lower()]
            sources = {(node, ""): COPIED if certain else MAYBE_COPIED}
            return StepColumn(name, name.lower(), sources, node, UNQUALIFIED, not certain)
        return computed(name, sources if certain else add_sources({}, sources, MAYBE_COPIED), assumed=not certain)

    def parents_with(self, key: str) -> list[tuple[ParentSet, bool]]:
        """Returns the parents that may have the column `key`, each with whether it must."""
        nested = self.flattened is not None and self.flattened[1] in key
        return [(parent, not (parent.optional or nested)) for parent in self.parents if key not in parent.view.hidden]

    def _record(self, name: str, certain: bool) -> None:
        """Records a mention here, and in every set upstream that the column may have come through."""
        key = name.lower()
        pending = [(self, certain)]
        while pending:
            unknown, certain = pending.pop()
            node = unknown.mentioned.get(key)
            if node is None:
                unknown.mentioned[key] = ColumnNode(name, unknown._structs(name), not certain)
            elif name < node.name or (certain and node.assumed):
                # The spelling that sorts first wins, so that the order of steps leaves no trace.
                node.name, node.assumed = min(name, node.name), node.assumed and not certain
            else:
                continue
            for parent, sure in unknown.parents_with(key):
                if not parent.view.unknown.external:
                    pending.append((parent.view.unknown, certain and sure))

    def _structs(self, name: str) -> Sources:
        """Returns the structs of which `name` may be a flattened field."""
        if not self.flattened:
            return {}
        schema, separator = self.flattened
        if name.count(separator) > _DEEPEST_STRUCT:
            return schema.everything(MAYBE_COMPUTED)
        prefixes = [name[:end] for end in range(1, len(name)) if name.startswith(separator, end)]
        structs = [column for prefix in prefixes for column in schema.candidates(prefix, certain=False)]
        return combined([column.sources for column in structs], MAYBE_COMPUTED)


@dataclass(slots=True, eq=False)
class StepSchema:
    """The columns of a step: the known ones in order, and `views` of the unknown ones. Without views it is closed."""

    columns: tuple[StepColumn, ...] = ()
    views: tuple[UnknownView, ...] = ()
    bit: int = 0  # the asset's own name, in `QualifierBits`
    upstream_bits: int = 0  # the names of the assets that all its columns came through
    layout: str = ""  # schemas with the same layout have the same columns in the same order, known or not
    ordered: bool = True  # whether the positions of the known columns can be trusted
    _groups: dict[Dependence, SourceGroup] = field(default_factory=dict, init=False)  # those of `everything`
    _parts: dict[tuple[object, int], StepSchema] | None = field(default=None, init=False)  # those of `qualified_by`
    _lookups: int = field(default=0, init=False)
    _by_key: dict[str, list[StepColumn]] | None = field(default=None, init=False)

    @classmethod
    def from_finished(cls, finished: AssetSchema, external: bool) -> StepSchema:
        """Turns the finished schema of an input, or of another pipeline's asset, into one that steps can read."""
        columns = [
            computed(c.name, {}, assumed=c.assumed).defined(None, c.data_type).with_node(c.id) for c in finished.columns
        ]
        nodes = [UnknownNode(unknown.id, unknown.excepted) for unknown in finished.unknowns]
        views = [UnknownView(UnknownColumnSet(node=node, external=external), node, node.excepted) for node in nodes]
        return cls(tuple(columns), tuple(views))

    def called(self, key: str) -> list[StepColumn]:
        """Returns its known columns of this lower-case name."""
        self._lookups += 1
        if self._lookups <= _LOOKUPS_WITHOUT_INDEX:
            return [column for column in self.columns if column.key == key]
        if self._by_key is None:
            self._by_key = by_key(self.columns)
        return list(self._by_key.get(key, ()))

    def qualified_by(self, role: Callable[[Qualifiers], int], bits: int) -> StepSchema:
        """Returns the part that has one of these qualifiers in this role, such as one side of a join."""
        if self._parts is None:
            self._parts = {}
        if (part := self._parts.get((role, bits))) is None:
            columns = tuple([column for column in self.columns if role(column.qualifiers) & bits])
            views = tuple([view for view in self.views if role(view.qualifiers) & bits])
            part = self._parts[role, bits] = StepSchema(columns, views, ordered=self.ordered)
        return part

    def declares(self, key: str) -> bool:
        """Whether it surely has a column of this lower-case name."""
        return any(not column.assumed for column in self.called(key))

    def candidates(self, name: str, certain: bool = True, case_matters: bool = False) -> list[StepColumn]:
        """Returns the columns that `name` may mean: the declared or computed ones, or else one from each view."""
        key = name.lower()
        found = self.called(key)
        declared = [column for column in found if not column.assumed]
        if case_matters:
            # Within a query, `"Email"` and `email` are two columns. The case of an earlier step's names is not known.
            found = [column for column in found if column.name == name] or found
            declared = [column for column in declared if column in found and (column.name == name or column.node)]
        if declared:
            return declared
        views: dict[UnknownColumnSet, UnknownView] = {}
        for view in self.views:
            if key not in view.hidden:
                same = views.get(view.unknown)
                views[view.unknown] = view.qualified(same.qualifiers.union(view.qualifiers)) if same else view
        certain = certain and len(found) + len(views) == 1
        return found + [unknown.column(name, certain).qualified(view.qualifiers) for unknown, view in views.items()]

    def everything(self, dependence: Dependence) -> Sources:
        """Returns the sources of a value that depends on every column, known or not."""
        if not dependence.certain:
            if dependence not in self._groups:
                self._groups[dependence] = grouped(add_sources({}, self.everything(COPIED), dependence))
            group = self._groups[dependence]
            return {(group, dependence.use_kind): dependence} if group.members else {}
        sources = combined([column.sources for column in self.columns], dependence)
        for view in self.views:
            if view.node is not None:
                add_source(sources, view, dependence)
                continue
            for parent in view.unknown.parents:
                add_source(sources, parent.view.hiding(view.hidden), through(dependence, parent.dependence))
            add_sources(sources, view.unknown.shared_sources, dependence)
        return sources

    def qualifiers(self) -> set[Qualifiers]:
        return {column.qualifiers for column in self.columns} | {view.qualifiers for view in self.views}

    def count_unknown_sets(self) -> int:
        """Counts its views, and the views that the sets of the current step depend on as a whole."""
        own = [view.unknown for view in self.views if view.node is None]
        shared = [target for unknown in own for target, _ in ungrouped(unknown.shared_sources)]
        return len(self.views) + sum(isinstance(target, UnknownView) for target in shared)

    def with_columns(self, columns: Iterable[StepColumn], views: Iterable[UnknownView] = ()) -> StepSchema:
        """Returns a schema of other columns, which came through the same assets."""
        return StepSchema(tuple(columns), tuple(views), self.bit, self.upstream_bits, "", self.ordered)

    def with_layout(self, layout: str) -> StepSchema:
        return StepSchema(self.columns, self.views, self.bit, self.upstream_bits, layout, self.ordered)

    def unordered(self) -> StepSchema:
        return StepSchema(self.columns, self.views, self.bit, self.upstream_bits, self.layout, False)

    def without(self, keys: Iterable[str]) -> StepSchema:
        """Returns the schema without any column of these names, whether or not one exists."""
        gone = frozenset(keys)
        views = [
            UnknownView(v.unknown, v.node, v.hidden | gone, v.qualifiers, v.newly_hidden | (gone - v.hidden))
            for v in self.views
        ]
        return self.with_columns([column for column in self.columns if column.key not in gone], views)

    def assign(self, column: StepColumn) -> StepSchema:
        """Returns the schema with `column` in place of those of the same name, or else at the end."""
        others = self.without([column.key])
        place = len(others.columns)
        if place < len(self.columns):
            place = [other.key for other in self.columns].index(column.key)
        return self.with_columns((*others.columns[:place], column, *others.columns[place:]), others.views)
