"""Operations that aggregate or reshape."""

from __future__ import annotations

from collections.abc import Iterable

from teckel_graph.lineage.columns.context import Context
from teckel_graph.lineage.columns.dependence import (
    AGGREGATED,
    COMPUTED,
    CONDITIONAL,
    COPIED,
    COUNTED,
    GROUP_BY,
    MAYBE_COMPUTED,
    MAYBE_COPIED,
    SUMMARISED,
)
from teckel_graph.lineage.columns.relations import copied, pivoted
from teckel_graph.lineage.columns.rests import opaque
from teckel_graph.lineage.columns.rules.registry import rule, scope_of
from teckel_graph.lineage.columns.schema import Schema, Sources, add_sources, computed
from teckel_graph.lineage.columns.scope import Scope
from teckel_graph.model import operations as op


def _grouped(scope: Scope, keys: Iterable[str], aggregates: Iterable[str] = ()) -> Schema:
    by = scope.select(dict.fromkeys(map(scope.name_reading, keys)))
    scope.context.use(by.everything(GROUP_BY))
    values = scope.select(scope.reading(text, aggregating=True) for text in aggregates)
    return by.having(by.columns + values.columns, by.views + values.views)


@rule(op.Group, op.Rollup, op.Cube)
def group(operation: op.Grouping, context: Context) -> Schema:
    return _grouped(scope_of(operation, context), operation.by, operation.agg)


@rule(op.GroupingSets)
def grouping_sets(operation: op.GroupingSets, context: Context) -> Schema:
    return _grouped(scope_of(operation, context), [key for keys in operation.sets for key in keys], operation.agg)


@rule(op.Pivot)
def pivot(operation: op.Pivot, context: Context) -> Schema:
    scope = scope_of(operation, context)
    keys = _grouped(scope, operation.group_by)
    chooser = scope.named([operation.pivot_column], COPIED)
    context.use(chooser, GROUP_BY)
    aggregates = scope.select(scope.reading(text, aggregating=True) for text in operation.agg)
    if operation.values:
        return keys.having([*keys.columns, *pivoted(operation.values, aggregates.columns, chooser)])
    sources = aggregates.everything(COPIED if len(operation.agg) == 1 else MAYBE_COPIED)
    return keys.having(keys.columns, [opaque(_with_headers(sources, chooser), keys.columns)])


def _with_headers(sources: Sources, chooser: Sources) -> Sources:
    """Where values become the names of columns, those columns show them."""
    return add_sources(add_sources(sources, chooser, CONDITIONAL), chooser, MAYBE_COMPUTED)


@rule(op.Unpivot)
def unpivot(operation: op.Unpivot, context: Context) -> Schema:
    scope = scope_of(operation, context)
    ids = scope.select(map(scope.name_reading, operation.ids))
    values = scope.named(operation.values, COMPUTED)
    return ids.having([*ids.columns, computed(operation.variable_column, {}), computed(operation.value_column, values)])


@rule(op.Transpose)
def transpose(operation: op.Transpose, context: Context) -> Schema:
    scope = scope_of(operation, context)
    context.use(scope.named(operation.index_columns, GROUP_BY))
    return scope.schema.having((), [opaque(scope.schema.everything(MAYBE_COMPUTED))])


@rule(op.Describe)
def describe(operation: op.Describe, context: Context) -> Schema:
    """Minima, maxima and percentiles are values of the column."""
    scope = scope_of(operation, context)
    statistics = {statistic.lower() for statistic in operation.statistics} or {"min"}
    how = (
        COUNTED if statistics == {"count"} else SUMMARISED if statistics <= {"count", "mean", "stddev"} else AGGREGATED
    )
    chosen = scope.select(map(scope.name_reading, operation.columns)) if operation.columns else scope.schema
    described = copied(chosen, how)
    return described.having([computed("summary", {}), *described.columns], described.without(["summary"]).views)


@rule(op.Crosstab)
def crosstab(operation: op.Crosstab, context: Context) -> Schema:
    scope = scope_of(operation, context)
    rows, headers = scope.named([operation.col1], COPIED), scope.named([operation.col2], COPIED)
    context.use(rows, GROUP_BY)
    context.use(headers, GROUP_BY)
    first = computed(f"{operation.col1}_{operation.col2}", add_sources({}, rows, COMPUTED))
    return scope.schema.having([first], [opaque(_with_headers(add_sources({}, rows, COUNTED), headers), [first])])
