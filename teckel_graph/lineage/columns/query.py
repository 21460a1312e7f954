"""Traces a SQL query in its own dialect, with the same schemas and scopes as Teckel's operations.

    WITH c AS (SELECT md5(email) AS h FROM users WHERE active) SELECT h AS id FROM c

Here `id` is derived from `users.email`, masked, and the step uses `users.active` as a filter. A CTE gets no node.
"""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from sqlglot import exp

from teckel_graph.graph import short_name
from teckel_graph.lineage.columns.combine import listed, side_by_side, union_by_name, union_by_position, unknown_columns
from teckel_graph.lineage.columns.context import StepContext
from teckel_graph.lineage.columns.ctes import with_ctes
from teckel_graph.lineage.columns.default_names import function_name
from teckel_graph.lineage.columns.dependence import (
    AGGREGATED,
    COMPUTED,
    CONDITIONAL,
    COPIED,
    FILTER,
    GROUP_BY,
    MAYBE_COMPUTED,
    MAYBE_COPIED,
    SORT,
)
from teckel_graph.lineage.columns.expressions import quote_names
from teckel_graph.lineage.columns.from_clause import NotUnderstood, from_clause, reader_for, require_only
from teckel_graph.lineage.columns.functions import PARTITIONING_HINTS, TIME_WINDOWS
from teckel_graph.lineage.columns.parsed import ParsedExpression
from teckel_graph.lineage.columns.reader import ExpressionReader
from teckel_graph.lineage.columns.schema import UNQUALIFIED, Sources, StepColumn, StepSchema, add_sources, combined
from teckel_graph.lineage.columns.scope import NO_TABLES, LateralAlias, NameScope, TablesInScope
from teckel_graph.lineage.columns.select_list import (
    computed_column,
    select_items,
)
from teckel_graph.model.pipeline import Transformation
from teckel_graph.model.query import Query
from teckel_graph.sql import parse_query

_MOST_UNKNOWN_SETS = 100  # the cost of tracing grows with the cube of their number
_ORDERINGS = {"order": SORT, "sort": SORT, "cluster": SORT, "distribute": GROUP_BY}
_MODIFIERS = {"with_", "limit", "offset", *_ORDERINGS}
_SELECT = {"expressions", "from_", "joins", "laterals", "pivots", "where", "group", "having", "qualify", "windows"}


def trace_query(query: Query, context: StepContext) -> StepSchema:
    """Returns the schema of a query step. If the query is not understood, any column may depend on any input."""
    tree = parse_query(query.query, query.dialect, for_tracing=True)
    if tree is None:
        quoted = quote_names(query.query, context.names.hyphenated, only_qualifiers=False)
        tree = parse_query(quoted, query.dialect, for_tracing=True)
    if tree is not None:
        with suppress(NotUnderstood, RecursionError):
            return trace_tree(tree, NameScope(context, StepSchema(), tables=_assets(context)), outer=None)
    anything = combined(context.read(name).everything(MAYBE_COMPUTED) for _, name in query.references())
    context.use(anything, FILTER)
    return StepSchema(views=(unknown_columns(anything),))


def _assets(context: StepContext) -> TablesInScope:
    """Returns the schemas that the step reads, under each spelling that a query may use."""
    declared = context.step.declared
    if not isinstance(declared, Transformation):
        return NO_TABLES
    tables = {short_name(name): context.read(name) for _, name in declared.operation.references()}
    if isinstance(declared.operation, Query):
        tables.update((spelling, context.read(name)) for spelling, name in declared.operation.tables.items())
    return TablesInScope({name.lower(): schema for name, schema in tables.items()} | tables)


def trace_subquery(tree: exp.Expr, scope: NameScope) -> Sources:
    """Returns the sources of a subquery in an expression. `EXISTS` gives no value, so only its filters count."""
    context = scope.context
    scope = scope if any(scope.tables) else replace(scope, tables=_assets(context))
    uses, context.uses = context.uses, {}
    try:
        result = trace_tree(tree, scope, outer=scope)
        sources = {} if isinstance(tree.parent, exp.Exists) else result.everything(COMPUTED)
    except (NotUnderstood, RecursionError):
        sources = side_by_side(scope.schema, *scope.tables.assets.values(), *scope.tables.ctes.values()).everything(
            MAYBE_COMPUTED
        )
    finally:
        inner, context.uses = context.uses, uses
    context.use(inner)
    return add_sources(sources, inner, CONDITIONAL)


def trace_tree(tree: exp.Expr, base: NameScope, outer: NameScope | None) -> StepSchema:
    """Traces a query. `base` gives the tables in scope, and `outer` the columns that a correlated query may name."""
    scope = NameScope(base.context, StepSchema(), outer, with_ctes(tree, base, outer, trace_tree))
    if isinstance(tree, exp.Select):
        return _select(tree, scope)
    if isinstance(tree, exp.SetOperation):
        schema = _set_operation(tree, scope)
    elif isinstance(tree, exp.Subquery) and isinstance(tree.this, exp.Query):
        require_only(tree, {"this", "alias", "pivots", "joins", "laterals", "sample", *_MODIFIERS})
        schema = trace_tree(tree.this, scope, outer)
    else:
        return from_clause(tree, scope, trace_tree)
    result = scope.over(schema)
    _order(tree, _KeyResolver(result, result, reader_for(scope), [schema]))
    return schema


def _set_operation(tree: exp.SetOperation, scope: NameScope) -> StepSchema:
    # A long chain of unions is a tree as deep as it is long, so it is walked in a loop.
    chain = [tree]
    while isinstance(left := chain[-1].this, exp.SetOperation) and not any(map(left.args.get, _MODIFIERS)):
        chain.append(left)
    schema = trace_tree(chain[-1].this, scope, scope.outer)
    for operation in reversed(chain):
        require_only(operation, {"this", "expression", "distinct", "by_name", *_MODIFIERS})
        both = [schema, trace_tree(operation.expression, scope, scope.outer)]
        if not isinstance(operation, exp.Union) or operation.args.get("distinct"):
            for side in both:
                scope.context.use(side.everything(GROUP_BY if isinstance(operation, exp.Union) else FILTER))
        if not isinstance(operation, exp.Except):
            schema = union_by_name(both, True) if operation.args.get("by_name") else union_by_position(both)
    return schema


def _select(tree: exp.Select, scope: NameScope) -> StepSchema:
    require_only(tree, {"distinct", "hint", "sample", "kind", *_SELECT, *_MODIFIERS})
    context = scope.context
    reader = reader_for(scope)
    reader.windows = {window.name.lower(): window for window in tree.args.get("windows") or ()}
    is_lateral = scope.outer is not None and isinstance(tree.find_ancestor(exp.Lateral, exp.Select), exp.Lateral)
    scope = scope.over(from_clause(tree, scope, trace_tree), is_lateral)
    rows = scope
    if windows := _time_windows(tree, scope, reader):
        scope = replace(scope, aliases=windows)
    expressions = [reader.item(item) for item in tree.expressions]
    items, with_aliases = select_items(scope, expressions)
    if where := tree.args.get("where"):
        rows = with_aliases if context.dialect.has_aliases_in_where else rows
        context.use(rows.over(rows.schema, correlated=True).sources(reader.read(where.this)), FILTER)
    result = items[0] if len(items) == 1 else listed(items)
    result = StepSchema(result.columns, result.views, layout=result.layout, ordered=result.ordered)
    if tree.args.get("kind") == "VALUE":
        # The fields of BigQuery's one value become the columns.
        result = StepSchema(views=(unknown_columns(result.everything(COMPUTED)),))
    if result.count_unknown_sets() > _MOST_UNKNOWN_SETS:
        raise NotUnderstood
    if distinct := tree.args.get("distinct"):
        require_only(distinct, {"on"})
        if not distinct.args.get("on"):
            context.use(result.everything(GROUP_BY))
    if any(map(tree.args.get, ("distinct", "group", "having", "qualify", "hint", *_ORDERINGS))):
        _after_select(tree, scope, reader, list(zip(expressions, items, strict=True)))
    return result


def _after_select(
    tree: exp.Select, scope: NameScope, reader: ExpressionReader, items: list[tuple[ParsedExpression, StepSchema]]
) -> None:
    """Traces the clauses that may name an alias. `GROUP BY` prefers a column of that name, and `ORDER BY` the alias."""
    context, schemas = scope.context, [schema for _, schema in items]
    made = [column for parsed, item in items if _gives_name(parsed, scope) for column in item.columns]
    plain = [c for parsed, item in items if parsed.aliased and not parsed.aggregates for c in item.columns]
    rows = _with_aliases(scope, [column for column in plain if not scope.schema.declares(column.key)])
    keys = _KeyResolver(_with_aliases(scope, made), rows, reader, schemas)
    if group := tree.args.get("group"):
        for parsed, item in items:
            if group.args.get("all") and not parsed.aggregates:
                context.use(item.everything(GROUP_BY))
        for key in group.iter_expressions():
            context.use(keys._replace(scope=rows).key(key), GROUP_BY)
    for clause in filter(None, map(tree.args.get, ("having", "qualify"))):
        parsed = reader.read(clause.this)
        context.use(keys.sources(parsed), FILTER)
        for path, _ in parsed.references:
            context.use(scope.column(path).sources if scope.schema.declares(path[0].lower()) else {}, FILTER)
    for key in _parts_of(tree, "distinct"):
        context.use(keys.key(key), GROUP_BY)
    for hint in _parts_of(tree, "hint"):
        if isinstance(hint, exp.Anonymous) and hint.name.lower() in PARTITIONING_HINTS:
            context.use(keys.sources(reader.read(hint)), GROUP_BY)
    _order(tree, keys)


def _gives_name(item: ParsedExpression, scope: NameScope) -> bool:
    """Whether an item has a name that its table lacks: an alias, or `start` of `window.start`, or a generator's."""
    is_field = item.path and not item.stars and len(item.path) > 1 + scope.qualifies(item.path[0])
    return bool(item.aliased or item.function or is_field)


def _time_windows(tree: exp.Select, scope: NameScope, reader: ExpressionReader) -> dict[str, LateralAlias]:
    """Returns the column that `GROUP BY window(ts, '1 hour')` makes, which the other clauses may name."""
    group = tree.args.get("group")
    calls = group.find_all(exp.Anonymous) if group and scope.context.dialect.is_spark else []
    windows = {function_name(call): call for call in calls if function_name(call) in TIME_WINDOWS}
    columns = {name: computed_column(scope, name, reader.read(call)) for name, call in windows.items()}
    return {name: LateralAlias(column, is_sure=True, is_reserved=True) for name, column in columns.items()}


def _with_aliases(scope: NameScope, aliases: list[StepColumn]) -> NameScope:
    """Returns a scope in which a bare name means one of `aliases`, and any other name what it did before."""
    return replace(scope, schema=StepSchema(tuple(c.qualified(UNQUALIFIED) for c in aliases)), outer=scope)


class _KeyResolver(NamedTuple):
    """Resolves the keys of groupings and orderings. `rows` is the scope inside an aggregate function."""

    scope: NameScope
    rows: NameScope
    reader: ExpressionReader
    items: list[StepSchema]

    def sources(self, parsed: ParsedExpression) -> Sources:
        inside = tuple(pair for pair in parsed.references if pair[1].kind == AGGREGATED.kind)
        outside = tuple(pair for pair in parsed.references if pair[1].kind != AGGREGATED.kind)
        sources = self.scope.sources(parsed._replace(references=outside))
        return add_sources(sources, self.rows.sources(ParsedExpression((), inside)))

    def key(self, node: exp.Expr) -> Sources:
        """Returns the sources of one key. A number is a position in the select list."""
        node = node.this if isinstance(node, exp.Ordered) else node
        if isinstance(node, exp.Rollup | exp.Cube | exp.GroupingSets | exp.Tuple | exp.Paren):
            return combined(map(self.key, node.iter_expressions()))
        if isinstance(node, exp.Literal) and node.is_number and node.name.isdecimal():
            return self._at(int(node.name[:9]))
        if isinstance(node, exp.Column | exp.Var) and node.name.lower() == "all" and not node.args.get("table"):
            return side_by_side(*self.items).everything(COPIED)
        return self.sources(self.reader.read(node))

    def _at(self, position: int) -> Sources:
        for item in self.items:
            if item.views or not item.ordered:
                return side_by_side(*self.items).everything(MAYBE_COPIED)
            if 0 < position <= len(item.columns):
                return item.columns[position - 1].sources
            position -= len(item.columns)
        return {}


def _order(tree: exp.Expr, keys: _KeyResolver) -> None:
    for name, how in _ORDERINGS.items():
        for key in _parts_of(tree, name):
            keys.scope.context.use(keys.key(key), how)


def _parts_of(tree: exp.Expr, clause: str) -> list[exp.Expr]:
    return list(node.iter_expressions()) if (node := tree.args.get(clause)) else []
