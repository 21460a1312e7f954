"""Operations that combine assets."""

from __future__ import annotations

from collections.abc import Iterable

from teckel_graph.lineage.columns.context import Context
from teckel_graph.lineage.columns.dependence import COMPUTED, CONDITIONAL, FILTER, GROUP_BY, JOIN
from teckel_graph.lineage.columns.joins import join
from teckel_graph.lineage.columns.relations import side_by_side, stacked_by_name, stacked_by_position
from teckel_graph.lineage.columns.rules.registry import rule
from teckel_graph.lineage.columns.schema import Schema, Sources, add_sources, computed, merged
from teckel_graph.lineage.columns.scope import Scope, swapped
from teckel_graph.model import operations as op


def _join(context: Context, left: Schema, right: Schema, conditions: list[str], left_only: bool = False) -> Schema:
    """A condition that is a bare name means `USING`."""
    scope = Scope(context, left)
    readings = [scope.reading(condition) for condition in conditions]
    using = [reading.path[0] for reading in readings if reading.path and len(reading.path) == 1]
    return join(scope, right, using, [r for r in readings if not r.path or len(r.path) > 1], left_only)


@rule(op.Join)
def join_all(operation: op.Join, context: Context) -> Schema:
    schema = context.side(operation.left)
    for target in operation.right:
        left_only = target.type in ("left_semi", "left_anti")
        schema = _join(context, schema, context.side(target.name), target.on, left_only)
    return schema


@rule(op.LateralJoin)
def lateral_join(operation: op.LateralJoin, context: Context) -> Schema:
    return _join(context, context.side(operation.left), context.side(operation.right), operation.on)


@rule(op.AsOfJoin)
def as_of_join(operation: op.AsOfJoin, context: Context) -> Schema:
    sides = []
    for asset, name in ((operation.left, operation.left_as_of), (operation.right, operation.right_as_of)):
        scope = Scope(context, context.side(asset))
        reading = scope.name_reading(name)
        context.use(scope.sources(reading), JOIN)
        sides.append(scope.pin(reading.path)[0] if reading.path else scope.schema)
    schema = _join(context, sides[0], sides[1], operation.on)
    if operation.tolerance:
        context.use(Scope(context, schema).expression(operation.tolerance), JOIN)
    return schema


@rule(op.Union, op.Intersect)
def stack(operation: op.Union | op.Intersect, context: Context) -> Schema:
    schemas = [context.read(name) for name in operation.sources]
    if isinstance(operation, op.Intersect) or not operation.all:
        for schema in schemas:
            context.use(schema.everything(FILTER if isinstance(operation, op.Intersect) else GROUP_BY))
    if operation.by_name:
        stacked = stacked_by_name(schemas, operation.allow_missing_columns)
    else:
        stacked = stacked_by_position(schemas)
    return _from_all(stacked, schemas)


def _from_all(stacked: Schema, schemas: Iterable[Schema]) -> Schema:
    """Any source's name still qualifies the columns."""
    path = 0
    for schema in schemas:
        path |= schema.path
    return Schema(stacked.columns, stacked.views, stacked.name, path, stacked.layout, stacked.ordered)


@rule(op.Except)
def except_rows(operation: op.Except, context: Context) -> Schema:
    left = context.read(operation.left)
    context.use(left.everything(FILTER))
    context.use(context.read(operation.right).everything(FILTER))
    return left


@rule(op.Scd2)
def scd2(operation: op.Scd2, context: Context) -> Schema:
    """Keys and tracked columns decide when a row is closed, and so steer the three columns of its history."""
    schemas = [context.read(name) for _, name in operation.references()]
    steering: Sources = {}
    for schema in schemas:
        scope = Scope(context, schema)
        for names, how in ((operation.key_columns, JOIN), (operation.track_columns, FILTER)):
            sources = scope.named(names, how)
            context.use(sources)
            add_sources(steering, sources, CONDITIONAL)
    history = [operation.start_date_column, operation.end_date_column, operation.current_flag_column]
    current, result = (schemas[0] if operation.current else Schema()), schemas[-1]
    if operation.current:
        plain = [schema.without(map(str.lower, history)) for schema in schemas]
        # The history columns stand where the table has them, which need not be the end.
        result = _from_all(stacked_by_name(plain, keep_open=True), schemas).unordered()
    for name in history:
        earlier = merged(name, current.candidates(name), COMPUTED)
        result = result.assign(computed(name, add_sources(earlier.sources, steering)))
    return result


@rule(op.Merge)
def merge(operation: op.Merge, context: Context) -> Schema:
    target, source = context.side(operation.target), context.side(operation.source)
    _join(context, target, source, operation.on, left_only=True)
    both = side_by_side(target, source)
    clauses = (
        (operation.when_matched, both),
        (operation.when_not_matched, source),
        (operation.when_not_matched_by_source, target),
    )
    result = context.read(operation.target)
    if any(action.star and action.action != "delete" for actions, _ in clauses for action in actions):
        stacked = stacked_by_name([result, context.read(operation.source)], keep_open=bool(result.views))
        kept = {column.key for column in result.columns}
        result = result.having([c for c in stacked.columns if result.views or c.key in kept], stacked.views)
    for actions, visible in clauses:
        scope = Scope(context, visible, outer=Scope(context, both) if visible is not both else None)
        for action in actions:
            condition = scope.expression(action.condition, CONDITIONAL) if action.condition else {}
            context.use(condition, FILTER)
            for name, text in action.set.items():
                result, columns = Scope(context, result).take(name)
                column = merged(columns[0].name if columns else name, columns)
                add_sources(add_sources(column.sources, scope.expression(text)), condition)
                result = swapped(result, columns, [column])
    return result
