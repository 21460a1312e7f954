"""Joins two schemas, for the operations and for SQL."""

from __future__ import annotations

from collections.abc import Sequence

from teckel_graph.lineage.columns.dependence import JOIN
from teckel_graph.lineage.columns.reading import Path, Reading
from teckel_graph.lineage.columns.relations import one_of, side_by_side
from teckel_graph.lineage.columns.schema import Column, Schema, merged
from teckel_graph.lineage.columns.scope import Scope, swapped


def join(scope: Scope, right: Schema, using: Sequence[str], on: Sequence[Reading], left_only: bool = False) -> Schema:
    """Join `right` to the scope's schema. With `left_only` (a semi or anti join) it only chooses rows."""
    context = scope.context
    sides = [scope.schema, right]
    pinned: tuple[dict[str, list[Column]], ...] = ({}, {})
    for path in dict.fromkeys(path for reading in on for path, _ in reading.references):
        for side in _sides_named(scope, sides, path):
            sides[side], columns = Scope(context, sides[side]).pin(path)
            pinned[side][path[-1].lower()] = columns
    for key in pinned[0].keys() & pinned[1].keys():
        sides = [_paired(schema, columns[key]) for schema, columns in zip(sides, pinned, strict=True)]
    both = scope.over(side_by_side(*sides))
    for reading in on:
        context.use(both.sources(reading), JOIN)
    keys: list[Column] = []
    first: list[Column] = []
    for name in using:
        twins = []
        for side in (0, 1):
            schema, columns = Scope(context, sides[side]).take((name,))
            sides[side] = schema if left_only else swapped(schema, columns, [])
            first += columns if left_only and side == 0 else []
            twins += [one_of(columns[0].name, columns)] if columns else []
        # Equal keys hold one value, so the key that is left comes from both sides.
        keys.append(merged(twins[0].name if twins else name, twins))
        context.use(keys[-1].sources, JOIN)
    if left_only:
        # The keys of `USING` come first here too.
        rest = swapped(sides[0], first, [])
        return rest.having([*first, *rest.columns], rest.views) if first else sides[0]
    return side_by_side(Schema(tuple(keys)), *sides) if using else both.schema


def _paired(schema: Schema, keys: list[Column]) -> Schema:
    columns = [c.qualified(c.qualifiers._replace(paired=True)) if c in keys else c for c in schema.columns]
    return schema.having(columns, schema.views)


def _sides_named(scope: Scope, sides: list[Schema], path: Path) -> list[int]:
    """The side that a condition names with a column, which from then on counts as declaring it."""
    if len(path) == 1:
        return []
    scopes = [Scope(scope.context, side) for side in sides]
    named = [i for i in (0, 1) if scopes[i].is_side(path[0])] or [i for i in (0, 1) if scopes[i].qualifies(path[0])]
    return named if len(named) == 1 else []
