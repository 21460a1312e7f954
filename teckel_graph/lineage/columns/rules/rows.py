"""Operations that choose, order or spread rows. Every column passes through."""

from __future__ import annotations

import re
from collections.abc import Iterable

from teckel_graph.lineage.columns.context import Context
from teckel_graph.lineage.columns.dependence import FILTER, GROUP_BY, SORT
from teckel_graph.lineage.columns.functions import PARTITIONING_HINTS
from teckel_graph.lineage.columns.rules.registry import rule, scope_of
from teckel_graph.lineage.columns.schema import Schema
from teckel_graph.model import operations as op

_DIRECTION = re.compile(r"(\s(asc|desc))?(\s{1,9}nulls\s{1,9}(first|last))?$", re.IGNORECASE)


def sort_keys(columns: Iterable[op.SortColumn]) -> list[str]:
    return [_DIRECTION.sub("", column.column, count=1).rstrip() for column in columns]


@rule(op.Limit, op.Offset, op.Tail, op.Sample, op.Coalesce)
def unsteered(operation: op.Unary, context: Context) -> Schema:
    return context.read(operation.from_)


@rule(op.Where, op.Split)
def where(operation: op.Where | op.Split, context: Context) -> Schema:
    scope = scope_of(operation, context)
    context.use(scope.expression(operation.filter if isinstance(operation, op.Where) else operation.condition), FILTER)
    return scope.schema


@rule(op.OrderBy)
def order_by(operation: op.OrderBy, context: Context) -> Schema:
    scope = scope_of(operation, context)
    context.use(scope.named(sort_keys(operation.columns), SORT))
    return scope.schema


@rule(op.Distinct, op.DropNa)
def compare_rows(operation: op.Distinct | op.DropNa, context: Context) -> Schema:
    scope = scope_of(operation, context)
    how = GROUP_BY if isinstance(operation, op.Distinct) else FILTER
    context.use(scope.named(operation.columns, how) if operation.columns else scope.schema.everything(how))
    return scope.schema


@rule(op.Assertion)
def assertion(operation: op.Assertion, context: Context) -> Schema:
    scope = scope_of(operation, context)
    for check in operation.checks:
        if check.column:
            context.use(scope.named([check.column], FILTER))
        if check.rule.strip().lower() not in ("not_null", "unique"):
            context.use(scope.expression(check.rule), FILTER)
    return scope.schema


@rule(op.Repartition)
def repartition(operation: op.Repartition, context: Context) -> Schema:
    scope = scope_of(operation, context)
    context.use(scope.named(operation.columns, GROUP_BY))
    return scope.schema


@rule(op.Hint)
def hint(operation: op.Hint, context: Context) -> Schema:
    """The parameters of other hints name tables."""
    scope = scope_of(operation, context)
    for spec in operation.hints:
        if spec.name.lower() in PARTITIONING_HINTS:
            for parameter in spec.parameters:
                context.use(scope.expression(parameter), GROUP_BY)
    return scope.schema
