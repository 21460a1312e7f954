"""Operations that choose, add or change columns."""

from __future__ import annotations

import re
from collections.abc import Iterable

from teckel_graph.graph import short_hash
from teckel_graph.lineage.columns.context import Context
from teckel_graph.lineage.columns.dependence import COMPUTED, CONDITIONAL, FILTER, MAYBE_COMPUTED, WINDOW
from teckel_graph.lineage.columns.relations import copied, merged_view, one_of
from teckel_graph.lineage.columns.rests import feeds_from, opaque, rest_from
from teckel_graph.lineage.columns.rules.registry import rule, scope_of
from teckel_graph.lineage.columns.rules.rows import sort_keys
from teckel_graph.lineage.columns.schema import Schema, Sources, add_sources, computed, merged
from teckel_graph.lineage.columns.scope import Scope, swapped
from teckel_graph.model import operations as op


def _assigned(schema: Schema, name: str, sources: Sources) -> Schema:
    return schema.assign(computed(name, sources)).laid_out(short_hash(schema.layout, name.lower()))


def _changed(context: Context, schema: Schema, names: Iterable[str]) -> Schema:
    """With the named columns computed anew from themselves, in place."""
    layout = schema.layout
    for name in names:
        schema, columns = Scope(context, schema).take(name)
        if any(column.assumed for column in columns):
            schema = swapped(schema, columns, [merged(columns[0].name, columns, COMPUTED).surely()])
            continue
        for column in columns:
            schema = swapped(schema, [column], [merged(column.name, [column], COMPUTED)])
    return schema.laid_out(layout)


@rule(op.Select)
def select(operation: op.Select, context: Context) -> Schema:
    scope = scope_of(operation, context)
    return scope.select(map(scope.reading, operation.columns))


@rule(op.AddColumns)
def add_columns(operation: op.AddColumns, context: Context) -> Schema:
    schema = context.read(operation.from_)
    for column in operation.columns:
        schema = _assigned(schema, column.name, Scope(context, schema).expression(column.expression))
    return schema


@rule(op.DropColumns)
def drop_columns(operation: op.DropColumns, context: Context) -> Schema:
    schema = context.read(operation.from_)
    layout = short_hash(schema.layout, "", *sorted(name.lower() for name in operation.columns))
    for name in dict.fromkeys(operation.columns):
        schema = Scope(context, schema).drop(name)
    return schema.laid_out(layout)


@rule(op.RenameColumns)
def rename_columns(operation: op.RenameColumns, context: Context) -> Schema:
    """All at once, so that two columns can swap names."""
    schema = context.read(operation.from_)
    renames = []
    for old, new in operation.mappings.items():
        schema, columns = Scope(context, schema).take(old)
        renames.append((columns, merged(new, [one_of(new, columns)] if columns else []).surely()))
    for columns, column in renames:
        schema = swapped(schema if len(columns) == 1 else schema.unordered(), columns, [column])
    # A new name cannot also be among the unknown columns: that would be an error.
    return schema.having(schema.columns, schema.without(column.key for _, column in renames).views)


@rule(op.CastColumns)
def cast_columns(operation: op.CastColumns, context: Context) -> Schema:
    return _changed(context, context.read(operation.from_), [column.name for column in operation.columns])


@rule(op.FillNa, op.Replace)
def replace_values(operation: op.FillNa | op.Replace, context: Context) -> Schema:
    schema = context.read(operation.from_)
    names = [*operation.columns, *(operation.values if isinstance(operation, op.FillNa) else ())]
    return _changed(context, schema, names) if names else copied(schema, COMPUTED)


@rule(op.Conditional)
def conditional(operation: op.Conditional, context: Context) -> Schema:
    scope = scope_of(operation, context)
    sources = scope.expression(operation.otherwise, COMPUTED) if operation.otherwise else {}
    for branch in operation.branches:
        add_sources(sources, scope.expression(branch.condition, CONDITIONAL))
        add_sources(sources, scope.expression(branch.value, COMPUTED))
    return _assigned(scope.schema, operation.output_column, sources)


@rule(op.Window)
def window(operation: op.Window, context: Context) -> Schema:
    scope = scope_of(operation, context)
    frame = scope.named([*operation.partition_by, *sort_keys(operation.order_by)], WINDOW)
    schema = scope.schema
    for function in operation.functions:
        current = Scope(context, schema)
        sources = current.sources(current.reading(function.expression, aggregating=True), COMPUTED)
        schema = _assigned(schema, function.alias, add_sources(sources, frame))
    return schema


@rule(op.SchemaEnforce)
def schema_enforce(operation: op.SchemaEnforce, context: Context) -> Schema:
    """In `evolve` mode a column that is not declared upstream may be there or be added."""
    scope = scope_of(operation, context)
    if operation.mode == "strict":
        columns = [computed(c.name, merged("", [scope.column((c.name,))], COMPUTED).sources) for c in operation.columns]
        return scope.schema.having(columns)
    schema = scope.schema
    for wanted in operation.columns:
        schema, columns = Scope(context, schema).pin((wanted.name,), certain=False)
        sources = merged(wanted.name, columns, COMPUTED).sources
        if wanted.default and all(column.assumed for column in columns):
            add_sources(sources, scope.expression(wanted.default, MAYBE_COMPUTED if columns else COMPUTED))
        schema = schema.assign(computed(wanted.name, sources))
    return schema


@rule(op.Enrich)
def enrich(operation: op.Enrich, context: Context) -> Schema:
    scope = scope_of(operation, context)
    sources = scope.named([operation.key_column], COMPUTED)
    for name in re.findall(r"\$\{([^{}]+)\}", operation.url):
        if scope.schema.declares(name.lower()):
            add_sources(sources, scope.column((name,)).sources, COMPUTED)
    if (operation.model_extra or {}).get("onError") == "skip":
        context.use(sources, FILTER)
    return _assigned(scope.schema, operation.response_column, sources)


@rule(op.Parse)
def parse(operation: op.Parse, context: Context) -> Schema:
    schema, parsed = scope_of(operation, context).take(operation.column)
    sources = merged(operation.column, parsed, COMPUTED).sources
    schema = swapped(schema, parsed, [])
    if not operation.schema_:
        return schema.having(schema.columns, (*schema.views, opaque(sources, schema.columns)))
    for column in operation.schema_:
        schema = schema.assign(computed(column.name, sources))
    return schema


@rule(op.Flatten)
def flatten(operation: op.Flatten, context: Context) -> Schema:
    """Types are unknown, so every column stays, and any may have become `<its name><separator><field>`."""
    schema = context.read(operation.from_)
    rest = rest_from(feeds_from(schema))
    rest.flattened = (schema, operation.separator)
    view = merged_view(rest, schema.views, schema.columns)
    return schema.having(schema.columns, [view._replace(hidden=frozenset(column.key for column in schema.columns))])
