"""The names that Spark gives to expressions that have no alias, such as `sum(amount)` and `(price * 2)`."""

from __future__ import annotations

from sqlglot import ErrorLevel, exp

_OPERATORS: dict[type[exp.Expr], str] = {
    exp.Add: "+",
    exp.Sub: "-",
    exp.Mul: "*",
    exp.Div: "/",
    exp.Mod: "%",
    exp.EQ: "=",
    exp.NullSafeEQ: "<=>",
    exp.GT: ">",
    exp.GTE: ">=",
    exp.LT: "<",
    exp.LTE: "<=",
    exp.And: "AND",
    exp.Or: "OR",
}
_DISTINCT = {"countdistinct": "count", "count_distinct": "count", "sumdistinct": "sum", "sum_distinct": "sum"}
_DEEPEST = 40


def function_name(node: exp.Func, text: str) -> str:
    """In lower case and as written in `text`, since sqlglot gives functions names of its own."""
    if isinstance(node, exp.Anonymous):
        return node.name.lower()
    start, end = node.meta_get("start"), node.meta_get("end")
    written = text[start : end + 1] if start is not None and end is not None else ""
    return (written if written.isidentifier() else node.sql_name()).lower()


def spark_name(tree: exp.Expr, text: str) -> str:
    inner = tree.unnest() if isinstance(tree, exp.Paren) else tree
    while isinstance(inner, exp.Cast):
        inner = inner.this
    if isinstance(inner, exp.Column | exp.Dot) and inner.name:
        return inner.name
    try:
        return _shown(tree, text, _DEEPEST) or "''"
    except (RecursionError, ValueError, TypeError, AttributeError):
        # sqlglot cannot print every tree that it parses.
        return text


def _shown(node: exp.Expr, text: str, depth: int) -> str:
    def show(child: exp.Expr) -> str:
        return _shown(child, text, depth - 1) if depth else "..."

    if isinstance(node, exp.Column | exp.Literal):
        return node.name
    if isinstance(node, exp.Paren):
        return show(node.this)
    if type(node) in _OPERATORS:
        return f"({show(node.this)} {_OPERATORS[type(node)]} {show(node.expression)})"
    if isinstance(node, exp.Distinct):
        return "DISTINCT " + ", ".join(map(show, node.expressions))
    if isinstance(node, exp.Count) and isinstance(node.this, exp.Star):
        return "count(1)"
    if isinstance(node, exp.Case) and not node.this:
        branches = "".join(f" WHEN {show(when.this)} THEN {show(when.args['true'])}" for when in node.args["ifs"])
        return f"CASE{branches}{' ELSE ' + show(node.args['default']) if node.args.get('default') else ''} END"
    if isinstance(node, exp.Func) and not isinstance(node, exp.Cast | exp.Case):
        name, arguments = function_name(node, text), ", ".join(map(show, node.iter_expressions()))
        return f"{_DISTINCT[name]}(DISTINCT {arguments})" if name in _DISTINCT else f"{name}({arguments})"
    return node.sql("spark", unsupported_level=ErrorLevel.IGNORE)
