"""Ways to copy and combine schemas, which operations and SQL queries share."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from teckel_graph.lineage.columns.dependence import CONDITIONAL, COPIED, MAYBE_COPIED, Dependence
from teckel_graph.lineage.columns.rests import feeds_from, rest_from
from teckel_graph.lineage.columns.schema import (
    NO_NAMES,
    Column,
    Feed,
    Qualifiers,
    Rest,
    Schema,
    Sources,
    View,
    add_sources,
    all_qualifiers,
    computed,
    merged,
)

# Copying both sides of a join and joining the copies doubles them. Beyond this many, namesakes and rests are merged.
MOST_COPIES = 8


def as_side(schema: Schema, bit: int, label: str) -> Schema:
    """One side of a join: `label` qualifies its columns, ahead of the names that did so far."""
    old: Qualifiers | None = None
    new: Qualifiers | None = None

    def qualify(qualifiers: Qualifiers) -> Qualifiers:
        # Neighbours mostly share theirs.
        nonlocal old, new
        if new is None or qualifiers is not old:
            old = qualifiers
            new = Qualifiers(bit, old.side | old.joined, old.upstream | schema.path, old.label or label, old.paired)
        return new

    columns = tuple([column.qualified(qualify(column.qualifiers)) for column in schema.columns])
    views = tuple([view.qualified(qualify(view.qualifiers)) for view in schema.views])
    return Schema(columns, views, ordered=schema.ordered)


def aliased(schema: Schema, bit: int, label: str) -> Schema:
    """A table in a query: only `label` qualifies its columns."""
    qualifiers = Qualifiers(bit, label=label)
    return Schema(
        tuple([column.qualified(qualifiers) for column in schema.columns]),
        tuple([view.qualified(qualifiers) for view in schema.views]),
        layout=schema.layout,
        ordered=schema.ordered,
    )


def side_by_side(*schemas: Schema) -> Schema:
    """The columns of all. What arrives by two ways from one node is there once."""
    columns: dict[object, Column] = {}
    views: dict[object, View] = {}
    for schema in schemas:
        for column in schema.columns:
            identity = (column.key, column.slot or id(column.sources))
            twin = columns.get(identity)
            columns[identity] = twin.qualified(twin.qualifiers.union(column.qualifiers)) if twin else column
        for view in schema.views:
            place = (view.rest, view.node, view.veiled)
            if other := views.get(place):
                view = view._replace(hidden=view.hidden & other.hidden, qualifiers=all_qualifiers([other, view]))
            views[place] = view
    ordered = all(s.ordered for s in schemas) and len(columns) == sum(len(s.columns) for s in schemas)
    return Schema(tuple(columns.values()), tuple(views.values()), ordered=ordered)


def listed(items: Sequence[Column | Schema]) -> Schema:
    """The items of a select list in a row. Stars are joined, or a chain of `*, *` would double at each step."""
    columns: list[Column] = []
    views: list[View] = []
    stars, ordered = 0, True
    for item in items:
        if isinstance(item, Column):
            columns.append(item)
            continue
        columns += item.columns
        views += item.views
        stars += bool(item.views) or len(item.columns) > 1
        ordered = ordered and item.ordered
    schema = Schema(tuple(columns), tuple(views), ordered=ordered)
    return side_by_side(schema) if stars > 1 else schema


def copied(schema: Schema, dependence: Dependence = COPIED) -> Schema:
    """The same names, each a new column that depends on the old one."""
    namesakes = by_key(schema.columns)
    columns = []
    for column in schema.columns:
        group = namesakes[column.key]
        if len(group) <= MOST_COPIES:
            columns.append(merged(column.name, [column], dependence))
        elif column is group[0]:
            columns.append(merged(column.name, group, dependence))
    if len(schema.views) > MOST_COPIES:
        views = [merged_view(rest_from(feeds_from(schema, dependence)), schema.views)]
    else:
        views = [copied_view(view, dependence) for view in schema.views]
    ordered = schema.ordered and len(columns) == len(schema.columns)
    return Schema(tuple(columns), tuple(views), schema.name, schema.path, schema.layout, ordered)


def copied_view(view: View, dependence: Dependence = COPIED) -> View:
    rest = rest_from([Feed(view, dependence)])
    if view.node is None:
        rest.flattened = view.rest.flattened
    return View(rest, None, view.hidden, view.qualifiers)


def merged_view(rest: Rest, views: Sequence[View], columns: Iterable[Column] = ()) -> View:
    """A view of `rest`, which takes the place of `views` beside `columns`."""
    hidden = frozenset.intersection(*(view.hidden for view in views)) if views else NO_NAMES
    return View(rest, None, hidden.union(column.key for column in columns), all_qualifiers(views))


def by_key(columns: Iterable[Column]) -> dict[str, list[Column]]:
    groups: dict[str, list[Column]] = {}
    for column in columns:
        groups.setdefault(column.key, []).append(column)
    return groups


def one_of(name: str, candidates: Sequence[Column]) -> Column:
    """The column that is one of `candidates`. After `a.id = b.id`, both are surely `id`."""
    if len(candidates) == 1:
        return candidates[0]
    is_pair = len(candidates) == 2 and all(column.qualifiers.paired for column in candidates)
    return merged(name, candidates, COPIED if is_pair else MAYBE_COPIED)


def stacked_by_name(schemas: Sequence[Schema], allow_missing: bool = False, keep_open: bool = False) -> Schema:
    """The rows of all, with columns matched by name. One closed schema closes the result, unless columns may be
    missing or it is to `keep_open`."""
    columns = []
    for group in by_key(column for schema in schemas for column in schema.columns).values():
        name = group[0].name
        certain = not allow_missing and not all(column.assumed for column in group)
        found = [candidates for schema in schemas if (candidates := schema.candidates(name, certain))]
        columns.append(merged(name, [one_of(name, candidates) for candidates in found]))
    views = [view for schema in schemas for view in schema.views]
    if not views or not (allow_missing or keep_open or all(schema.views for schema in schemas)):
        # The order is the first's, and namesakes have become one column.
        first = schemas[0]
        ordered = _has_positions(first) and len(by_key(first.columns)) == len(first.columns)
        return Schema(tuple(columns), ordered=ordered and (not allow_missing or all(s.ordered for s in schemas)))
    optional = allow_missing and len(views) > 1
    rest = rest_from(feed for schema in schemas for feed in feeds_from(schema, optional=optional))
    return Schema(tuple(columns), (merged_view(rest, views, columns),))


def stacked_by_position(schemas: Sequence[Schema]) -> Schema:
    """The rows of all, under the names of the first. Where positions are unknown, any column may meet any other."""
    first = schemas[0]
    alike: list[Schema] = [first]
    aligned: list[Schema] = []
    anywhere: Sources = {}
    for schema in schemas[1:]:
        if _has_positions(first) and _has_positions(schema) and len(first.columns) == len(schema.columns):
            aligned.append(schema)
        elif first.layout and schema.layout == first.layout:
            alike.append(schema)
        else:
            add_sources(anywhere, schema.everything(MAYBE_COPIED))
    if aligned:
        rows = zip(first.columns, *(schema.columns for schema in aligned), strict=True)
        named = Schema(tuple([merged(row[0].name, row) for row in rows]))
    else:
        named = stacked_by_name(alike) if len(alike) > 1 else copied(first)
    for column in named.columns:
        add_sources(column.sources, anywhere)
    for view in named.views:
        add_sources(view.rest.blanket, anywhere)
    return Schema(named.columns, named.views, layout=first.layout, ordered=named.ordered)


def _has_positions(schema: Schema) -> bool:
    return schema.ordered and not schema.views


def pivoted(values: Iterable[str], aggregates: Sequence[Column], chooser: Sources) -> list[Column]:
    """A column for each value and aggregate, named as Spark names it. `chooser` is the column that holds the values."""
    return [
        computed(
            value if len(aggregates) == 1 else f"{value}_{aggregate.name}",
            add_sources(dict(aggregate.sources), chooser, CONDITIONAL),
        )
        for value in values
        for aggregate in aggregates
    ]
