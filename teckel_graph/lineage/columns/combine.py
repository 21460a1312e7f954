"""Ways to copy and combine schemas, which operations and SQL queries share.

>>> left, right = StepSchema((computed("id", {}),)), StepSchema((computed("key", {}),))
>>> [[c.name for c in both.columns] for both in (side_by_side(left, right), union_by_position([left, right]))]
[['id', 'key'], ['id']]
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product

from teckel_graph.lineage.columns.dependence import CONDITIONAL, COPIED, MAYBE_COPIED, Dependence, through
from teckel_graph.lineage.columns.formulas import operand, stacked
from teckel_graph.lineage.columns.schema import (
    ParentSet,
    Qualifiers,
    Sources,
    StepColumn,
    StepSchema,
    UnknownColumnSet,
    UnknownView,
    add_sources,
    all_qualifiers,
    by_key,
    combined,
    computed,
    merged,
)
from teckel_graph.lineage.columns.type_rules import common_type

# Copying both sides of a join and joining the copies doubles them. Beyond this many, the copies are merged.
MOST_COPIES = 8


def as_side(schema: StepSchema, bit: int, label: str) -> StepSchema:
    """Makes a schema one side of a join: `label` qualifies its columns, ahead of the names that did so far."""
    new = {
        old: Qualifiers(bit, old.side | old.joined, old.upstream | schema.upstream_bits, old.label or label, old.paired)
        for old in schema.qualifiers()
    }
    return _requalified(schema, new, layout="")


def aliased(schema: StepSchema, bit: int, label: str) -> StepSchema:
    """Makes a schema a table in a query, where only `label` qualifies its columns."""
    return _requalified(schema, dict.fromkeys(schema.qualifiers(), Qualifiers(bit, label=label)), schema.layout)


def _requalified(schema: StepSchema, new: Mapping[Qualifiers, Qualifiers], layout: str) -> StepSchema:
    columns = tuple([column.qualified(new[column.qualifiers]) for column in schema.columns])
    views = tuple([view.qualified(new[view.qualifiers]) for view in schema.views])
    return StepSchema(columns, views, layout=layout, ordered=schema.ordered)


def side_by_side(*schemas: StepSchema) -> StepSchema:
    """Returns the columns of all the schemas, as in a join. A column that arrives by two ways is there once."""
    columns: dict[object, StepColumn] = {}
    views: dict[object, UnknownView] = {}
    for schema in schemas:
        for column in schema.columns:
            identity = (column.key, column.node or id(column.sources))
            same = columns.get(identity)
            columns[identity] = same.qualified(same.qualifiers.union(column.qualifiers)) if same else column
        for view in schema.views:
            place = (view.unknown, view.node, view.newly_hidden)
            if other := views.get(place):
                view = view._replace(hidden=view.hidden & other.hidden, qualifiers=all_qualifiers([other, view]))
            views[place] = view
    ordered = all(s.ordered for s in schemas) and len(columns) == sum(len(s.columns) for s in schemas)
    return StepSchema(tuple(columns.values()), tuple(views.values()), ordered=ordered)


def listed(items: Sequence[StepSchema]) -> StepSchema:
    """Puts the items of a select list in a row. Stars are joined, or a chain of `*, *` would double at each step."""
    columns = tuple([column for item in items for column in item.columns])
    views = tuple([view for item in items for view in item.views])
    schema = StepSchema(columns, views, ordered=all(item.ordered for item in items))
    stars = [item for item in items if item.views or len(item.columns) > 1]
    return side_by_side(schema) if len(stars) > 1 else schema


def renamed(schema: StepSchema, names: Sequence[str]) -> StepSchema:
    """Returns the columns under the names of an alias such as `t(a, b)`."""
    if not names:
        return schema
    if schema.views or not schema.ordered or len(names) != len(schema.columns):
        return StepSchema(tuple(computed(name, schema.everything(MAYBE_COPIED)) for name in names))
    pairs = zip(names, schema.columns, strict=True)
    return StepSchema(tuple(column if column.key == name.lower() else merged(name, [column]) for name, column in pairs))


def copied(schema: StepSchema, dependence: Dependence = COPIED) -> StepSchema:
    """Returns the same names, each as a new column that depends on the old one."""
    same_name = by_key(schema.columns)
    columns = []
    for column in schema.columns:
        group = same_name[column.key]
        if len(group) <= MOST_COPIES:
            columns.append(merged(column.name, [column], dependence))
        elif column is group[0]:
            columns.append(merged(column.name, group, dependence))
    if len(schema.views) > MOST_COPIES:
        views = [merged_view(set_from(as_parents(schema, dependence)), schema.views)]
    else:
        views = [copied_view(view, dependence) for view in schema.views]
    ordered = schema.ordered and len(columns) == len(schema.columns)
    return StepSchema(tuple(columns), tuple(views), schema.bit, schema.upstream_bits, schema.layout, ordered)


def copied_view(view: UnknownView, dependence: Dependence = COPIED) -> UnknownView:
    unknown = set_from([ParentSet(view, dependence)])
    if view.node is None:
        unknown.flattened = view.unknown.flattened
    return UnknownView(unknown, None, view.hidden, view.qualifiers)


def merged_view(
    unknown: UnknownColumnSet, views: Sequence[UnknownView], columns: Iterable[StepColumn] = ()
) -> UnknownView:
    """Returns a view of a new set, which takes the place of `views` beside `columns`."""
    hidden = frozenset.intersection(*(view.hidden for view in views)) if views else frozenset()
    return UnknownView(unknown, None, hidden.union(column.key for column in columns), all_qualifiers(views))


def one_of(name: str, candidates: Sequence[StepColumn]) -> StepColumn:
    """Returns the column that is one of `candidates`. After `a.id = b.id`, it is surely both."""
    if len(candidates) == 1:
        return candidates[0]
    is_pair = len(candidates) == 2 and all(column.qualifiers.paired for column in candidates)
    return merged(name, candidates, COPIED if is_pair else MAYBE_COPIED)


def union_of(name: str, columns: Sequence[StepColumn], dependence: Dependence = COPIED) -> StepColumn:
    """Returns the column that has the rows of all of `columns`."""
    # `merged` would work out a formula and a type that are replaced here.
    sources = combined([column.sources for column in columns], dependence)
    assumed = bool(columns) and all(column.assumed for column in columns)
    result = StepColumn(name, name.lower(), sources, None, all_qualifiers(columns), assumed)
    is_copy = all(column.key == result.key and not column.expression for column in columns)
    formula = None if is_copy else stacked(column.formula for column in columns)
    return result.defined(formula, common_type(column.data_type for column in columns))


def union_by_name(schemas: Sequence[StepSchema], allow_missing: bool = False, keep_open: bool = False) -> StepSchema:
    """Returns the union of schemas, with columns matched by name. One closed schema closes the result, unless columns
    may be missing or the caller says to `keep_open`."""
    columns = []
    for group in by_key(column for schema in schemas for column in schema.columns).values():
        name = group[0].name
        certain = not allow_missing and not all(column.assumed for column in group)
        found = [candidates for schema in schemas if (candidates := schema.candidates(name, certain))]
        columns.append(union_of(name, [one_of(name, candidates) for candidates in found]))
    views = [view for schema in schemas for view in schema.views]
    if not views or not (allow_missing or keep_open or all(schema.views for schema in schemas)):
        # The order is the first's, and columns of one name have become one.
        first = schemas[0]
        ordered = _has_positions(first) and len(by_key(first.columns)) == len(first.columns)
        return StepSchema(tuple(columns), ordered=ordered and (not allow_missing or all(s.ordered for s in schemas)))
    optional = allow_missing and len(views) > 1
    unknown = set_from(parent for schema in schemas for parent in as_parents(schema, optional=optional))
    return StepSchema(tuple(columns), (merged_view(unknown, views, columns),))


def union_by_position(schemas: Sequence[StepSchema]) -> StepSchema:
    """Returns the union of schemas under the names of the first. Where positions are unknown, any may match."""
    first = schemas[0]
    alike: list[StepSchema] = [first]
    aligned: list[StepSchema] = []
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
        named = StepSchema(tuple([union_of(row[0].name, row) for row in rows]))
    else:
        named = union_by_name(alike) if len(alike) > 1 else copied(first)
    for column in named.columns:
        if anywhere:
            add_sources(column.sources, anywhere)
        if len(alike) + len(aligned) < len(schemas):
            column.defined(column.expression and stacked([column.expression, "..."]), None)
    for view in named.views:
        add_sources(view.unknown.shared_sources, anywhere)
    return StepSchema(named.columns, named.views, layout=first.layout, ordered=named.ordered)


def _has_positions(schema: StepSchema) -> bool:
    return schema.ordered and not schema.views


def pivoted(
    values: Iterable[tuple[str, str]], aggregates: Sequence[StepColumn], chooser: StepColumn
) -> list[StepColumn]:
    """Returns a column for each value and aggregate, named as in Spark. `chooser` is the column with the `values`,
    each of which is given as its name and as SQL."""
    columns = []
    for (value, written), aggregate in product(values, aggregates):
        name = value if len(aggregates) == 1 else f"{value}_{aggregate.name}"
        column = computed(name, add_sources(dict(aggregate.sources), chooser.sources, CONDITIONAL))
        formula = f"{aggregate.formula} FILTER (WHERE {operand(chooser.formula)} = {written})"
        columns.append(column.defined(formula, aggregate.data_type))
    return columns


def set_from(parents: Iterable[ParentSet], shared_sources: Sources | None = None) -> UnknownColumnSet:
    """Makes a set of unknown columns. A parent from the same step has no node, so its own parents replace it."""
    flat: dict[object, ParentSet] = {}
    shared_sources = dict(shared_sources or {})

    def add(parent: ParentSet) -> None:
        way = (parent.view.unknown, parent.view.node, parent.dependence, parent.optional)
        if same := flat.get(way):
            parent = parent._replace(view=parent.view._replace(hidden=parent.view.hidden & same.view.hidden))
        flat[way] = parent

    for parent in parents:
        if parent.view.node is not None:
            add(parent)
            continue
        add_sources(shared_sources, parent.view.unknown.shared_sources, parent.dependence)
        for inner in parent.view.unknown.parents:
            dependence = through(parent.dependence, inner.dependence)
            add(ParentSet(inner.view.hiding(parent.view.hidden), dependence, parent.optional or inner.optional))
    return UnknownColumnSet(tuple(flat.values()), shared_sources)


def as_parents(schema: StepSchema, dependence: Dependence = COPIED, optional: bool = False) -> list[ParentSet]:
    optional = optional or len({view.unknown for view in schema.views}) > 1
    return [ParentSet(view, dependence, optional) for view in schema.views]


def unknown_columns(sources: Sources, columns: Iterable[StepColumn] = ()) -> UnknownView:
    """Returns a view of unknown columns beside `columns`, each of which depends on all of `sources`."""
    return UnknownView(UnknownColumnSet(shared_sources=sources), hidden=frozenset(column.key for column in columns))
