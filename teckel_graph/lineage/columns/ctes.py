"""Traces the `WITH` clause of a query. A recursive CTE is traced again and again, until it gains no more sources."""

from dataclasses import replace

from sqlglot import exp

from teckel_graph.lineage.columns.combine import renamed
from teckel_graph.lineage.columns.from_clause import NotUnderstood, TraceTree
from teckel_graph.lineage.columns.schema import Sources, StepSchema, merged, ungrouped
from teckel_graph.lineage.columns.scope import NameScope, TablesInScope
from teckel_graph.sql.data_types import quoted

# Each round moves a value on by one column, as in `SELECT b, c, a FROM previous`.
_MOST_ROUNDS = 20


def with_ctes(tree: exp.Expr, base: NameScope, outer: NameScope | None, trace_tree: TraceTree) -> TablesInScope:
    """Returns the tables that a query may name: those of `base`, and its own CTEs."""
    clause = tree.args.get("with_")
    if not clause:
        return base.tables
    for cte in clause.expressions:
        name = base.context.dialect.fold(cte.alias)
        if clause.args.get("recursive") and _reads(cte.this, name, base):
            schema = _recursive(cte, name, base, outer, trace_tree)
        else:
            schema = renamed(trace_tree(cte.this, base, outer), cte.alias_column_names)
        base = replace(base, tables=base.tables.with_cte(name, schema))
    return base.tables


def _reads(query: exp.Expr, name: str, scope: NameScope) -> bool:
    fold = scope.context.dialect.fold
    return any(not table.db and fold(table.name) == name for table in query.find_all(exp.Table))


def _recursive(cte: exp.CTE, name: str, base: NameScope, outer: NameScope | None, trace_tree: TraceTree) -> StepSchema:
    # The cost would multiply with each level of recursion within recursion.
    if any(inner.args.get("recursive") for inner in cte.this.find_all(exp.With)):
        raise NotUnderstood
    anchor = cte.this
    while _reads(anchor, name, base):
        if not isinstance(anchor, exp.Union | exp.Subquery) or anchor.args.get("with_"):
            raise NotUnderstood
        anchor = anchor.this
    schema = renamed(trace_tree(anchor, base, outer), cte.alias_column_names)
    for _ in range(_MOST_ROUNDS):
        scope = replace(base, tables=base.tables.with_cte(name, _as_previous_rows(schema, cte.alias)))
        previous, schema = schema, renamed(trace_tree(cte.this, scope, outer), cte.alias_column_names)
        if _state(schema) == _state(previous):
            return schema
    raise NotUnderstood


def _as_previous_rows(schema: StepSchema, alias: str) -> StepSchema:
    """Makes formulas name the CTE's own columns, as in `1 UNION tree.depth + 1`, where they would never end."""
    columns = [merged(c.name, [c]).defined(f"{quoted(alias)}.{quoted(c.name)}", c.data_type) for c in schema.columns]
    return replace(schema, columns=tuple(columns))


def _state(schema: StepSchema) -> list[tuple[Sources, str | None]]:
    known = [(ungrouped(column.sources), column.data_type) for column in schema.columns]
    return known + [(ungrouped(view.unknown.shared_sources), None) for view in schema.views]
