"""The `FROM` clause of a query: tables, subqueries, joins, generators and pivots."""

from __future__ import annotations

from collections.abc import Sequence

from sqlglot import exp

from teckel_graph.lineage.columns.dependence import COMPUTED, FILTER, GROUP_BY, JOIN, MAYBE_COPIED, doubted
from teckel_graph.lineage.columns.functions import GENERATED
from teckel_graph.lineage.columns.joins import join
from teckel_graph.lineage.columns.naming import function_name, spark_name
from teckel_graph.lineage.columns.reading import Reading
from teckel_graph.lineage.columns.relations import aliased, pivoted, side_by_side
from teckel_graph.lineage.columns.rests import opaque
from teckel_graph.lineage.columns.schema import Column, Schema, Sources, add_sources, computed, merged
from teckel_graph.lineage.columns.scope import Scope, swapped
from teckel_graph.lineage.columns.syntax import Reader


class NotUnderstood(Exception):
    """The query has a part whose effect on columns is unknown."""


def require_only(node: exp.Expr, understood: set[str]) -> None:
    if any(value and key not in understood for key, value in node.args.items()):
        raise NotUnderstood


def renamed(schema: Schema, names: Sequence[str]) -> Schema:
    """The columns under the names of an alias such as `t(a, b)`."""
    if not names:
        return schema
    if schema.views or not schema.ordered or len(names) != len(schema.columns):
        return Schema(tuple(computed(name, schema.everything(MAYBE_COPIED)) for name in names))
    pairs = zip(names, schema.columns, strict=True)
    return Schema(tuple(column if column.key == name.lower() else merged(name, [column]) for name, column in pairs))


def from_clause(tree: exp.Expr, scope: Scope) -> Schema:
    """The columns that the rest of the query sees. `tree` is a select, or a table that may have joins of its own."""
    if isinstance(tree, exp.Select):
        first = tree.args.get("from_")
        schema = from_clause(first.this, scope) if first else Schema()
    else:
        schema = _table(tree, scope)
        for pivot in tree.args.get("pivots") or ():
            schema = _pivot(pivot, scope.over(schema))
    laterals = list(tree.args.get("laterals") or ())
    for clause in tree.args.get("joins") or ():
        schema = _join(clause, scope.over(schema))
    for lateral in laterals:
        schema = side_by_side(schema, from_clause(lateral, scope.over(schema)))
    for pivot in (tree.args.get("pivots") or ()) if isinstance(tree, exp.Select) else ():
        schema = _pivot(pivot, scope.over(schema))
    return schema


def _reader(scope: Scope) -> Reader:
    return Reader(scope.context.masking)


def _table(node: exp.Expr, scope: Scope) -> Schema:
    """The scope's schema is what stands to the left, which only lateral items may name."""
    from teckel_graph.lineage.columns.query import trace_tree

    name, names = node.alias, node.alias_column_names
    if isinstance(node, exp.Table) and isinstance(node.this, exp.Identifier):
        spelling = ".".join(part.name for part in node.parts)
        found = [key for key in (spelling, spelling.lower(), node.name, node.name.lower()) if key in scope.tables]
        if not found:
            raise NotUnderstood
        schema, name = scope.tables[found[0]], name or node.name
    elif isinstance(node, exp.Subquery):
        schema = trace_tree(node if isinstance(node.this, exp.Query) else node.this, scope, scope.outer)
    elif isinstance(node, exp.Lateral) and isinstance(node.this, exp.Query):
        schema = trace_tree(node.this, scope, scope)
        name, names = name or node.this.alias, names or node.this.alias_column_names
    elif isinstance(node, exp.Values):
        rows = [row.expressions if isinstance(row, exp.Tuple) else [row] for row in node.expressions]
        sources = scope.sources(_reader(scope).read(exp.Tuple(expressions=[row.copy() for row in node.expressions])))
        schema = Schema(tuple(computed(f"col{i + 1}", sources) for i in range(max(map(len, rows), default=0))))
    elif isinstance(node, exp.Unnest):
        schema = _generated(node.expressions, names, scope)
    elif isinstance(node, exp.Table | exp.Lateral) and isinstance(node.this, exp.Func):
        schema = _generated([node.this], names, scope)
    else:
        raise NotUnderstood
    schema = renamed(schema, names)
    return aliased(schema, scope.context.names.bit(name), name) if name else schema


def _generated(calls: list[exp.Expr], names: Sequence[str], scope: Scope) -> Schema:
    sources: Sources = {}
    defaults: tuple[str, ...] = ()
    for call in calls:
        reading = _reader(scope).item(call)
        if isinstance(call, exp.Anonymous) and call.name.lower() == "range":
            return Schema((computed("id", {}),))
        if not isinstance(call.parent, exp.Unnest) and not _is_generator(call):
            # A table function, or `IDENTIFIER('orders')`, may read any table.
            raise NotUnderstood
        add_sources(sources, scope.sources(reading), COMPUTED)
        defaults = reading.names if reading.more else ()
    columns = tuple(computed(name, sources) for name in names or defaults)
    return Schema(columns, () if names else (opaque(sources, columns),))


def _is_generator(call: exp.Expr) -> bool:
    is_view = isinstance(call.parent, exp.Lateral) and call.parent.args.get("view")
    return bool(is_view) or (isinstance(call, exp.Func) and function_name(call) in GENERATED)


def _join(clause: exp.Join, scope: Scope) -> Schema:
    require_only(clause, {"this", "on", "using", "side", "kind", "method", "hint", "pivots"})
    left, right = scope.schema, from_clause(clause.this, scope)
    using = [name.name for name in clause.args.get("using") or ()]
    if clause.method == "NATURAL":
        if clause.side in ("RIGHT", "FULL") and (left.views or right.views):
            # Any column may be a key, and then take its values from either side.
            raise NotUnderstood
        using = [column.name for column in left.columns if right.declares(column.key)]
        for one, other in ((left, right), (right, left)):
            if other.views:
                scope.context.use(one.everything(doubted(JOIN)))
    on = [_reader(scope).read(clause.args["on"])] if clause.args.get("on") else []
    schema = join(scope, right, using, on, left_only=clause.kind in ("SEMI", "ANTI"))
    for pivot in clause.args.get("pivots") or ():
        schema = _pivot(pivot, scope.over(schema))
    return schema


def _pivot(pivot: exp.Expr, scope: Scope) -> Schema:
    """Both directions keep the columns that they do not name, and `PIVOT` groups by those."""
    fields = pivot.args.get("fields") or []
    if len(fields) != 1 or not isinstance(fields[0], exp.In) or not fields[0].expressions:
        raise NotUnderstood
    reader, choice = _reader(scope), fields[0]
    if pivot.args.get("unpivot"):
        readings, made = _unpivoted(pivot, choice, scope)
    else:
        readings = [reader.item(node) for node in (choice.this, *pivot.expressions)]
        chooser = scope.sources(readings[0])
        scope.context.use(chooser, GROUP_BY)
        values = [value.alias or _header(value) for value in choice.expressions]
        made = pivoted(values, scope.select(readings[1:]).columns, chooser)
    schema = scope.schema
    for path in dict.fromkeys(path for reading in readings for path, _ in reading.references):
        pinned, columns = Scope(scope.context, schema).pin(path)
        schema = swapped(pinned, columns, [])
    if not pivot.args.get("unpivot"):
        scope.context.use(schema.everything(GROUP_BY))
    schema = Schema(
        (*schema.columns, *made), schema.without(column.key for column in made).views, ordered=schema.ordered
    )
    return aliased(schema, scope.context.names.bit(pivot.alias), pivot.alias) if pivot.alias else schema


def _header(value: exp.Expr) -> str:
    return f"{{{', '.join(map(spark_name, value.expressions))}}}" if isinstance(value, exp.Tuple) else spark_name(value)


def _unpivoted(pivot: exp.Expr, choice: exp.In, scope: Scope) -> tuple[list[Reading], list[Column]]:
    def members(node: exp.Expr) -> list[exp.Expr]:
        node = node.this if isinstance(node, exp.Alias) else node
        return list(node.expressions) if isinstance(node, exp.Tuple) else [node]

    names = [member.name for node in pivot.expressions for member in members(node)]
    rows = [[_reader(scope).item(member) for member in members(node)] for node in choice.expressions]
    if any(len(row) != len(names) for row in rows):
        raise NotUnderstood
    values = [merged(name, scope.select(row[i] for row in rows).columns, COMPUTED) for i, name in enumerate(names)]
    for value in () if pivot.args.get("include_nulls") else values:
        scope.context.use(value.sources, FILTER)
    return [reading for row in rows for reading in row], [computed(choice.this.name, {}), *values]
