"""Turns sqlglot's tree of an expression into a `Reading`. Importing this module loads sqlglot."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from sqlglot import exp

from teckel_graph.lineage.columns.dependence import (
    AGGREGATED,
    COMPUTED,
    CONDITIONAL,
    COPIED,
    MASKED,
    MAYBE_COMPUTED,
    WINDOW,
    Dependence,
    through,
)
from teckel_graph.lineage.columns.expressions import VALUE_WORDS, Path, Reading
from teckel_graph.lineage.columns.functions import EFFECTS, GENERATED
from teckel_graph.lineage.columns.naming import function_name, spark_name

# The arguments that choose a value and give none.
_STEERING: dict[type[exp.Expr], dict[str, Dependence]] = {
    exp.Case: {"this": CONDITIONAL},
    exp.If: {"this": CONDITIONAL},
    exp.Nvl2: {"this": CONDITIONAL},
    exp.Filter: {"expression": CONDITIONAL},
    exp.ArgMax: {"expression": CONDITIONAL},
    exp.ArgMin: {"expression": CONDITIONAL},
    exp.Window: {"partition_by": WINDOW, "order": WINDOW, "spec": WINDOW},
}
_TRANSPARENT = (exp.Paren, exp.Alias, exp.Aliases, exp.Ordered)
# Text that is filled in later may name any column.
_UNKNOWABLE = (exp.Parameter, exp.Placeholder, exp.Command, exp.Columns)


def column_path(node: exp.Expr) -> Path | None:
    """The parts of `a.b.c` or `a.*`, or None for any other expression."""
    if isinstance(node, exp.Star):
        return ("*",)
    fields: list[str] = []
    while isinstance(node, exp.Dot) and isinstance(node.expression, exp.Identifier | exp.Star):
        fields.insert(0, node.expression.name)
        node = node.this
    if isinstance(node, exp.Column) and isinstance(node.this, exp.Identifier | exp.Star):
        return (*(part.name for part in node.parts), *fields)
    return None


def _star_of(node: exp.Expr) -> exp.Star | None:
    last = node.expression if isinstance(node, exp.Dot) else node.this if isinstance(node, exp.Column) else node
    return last if isinstance(last, exp.Star) else None


@dataclass(slots=True)
class Reader:
    """`text` is what the trees were parsed from, and `windows` holds a query's named windows."""

    text: str
    masking: frozenset[str]
    windows: Mapping[str, exp.Expr] = field(default_factory=dict)

    def read(self, tree: exp.Expr) -> Reading:
        references, stars, subqueries = [], [], []
        aggregates = False
        pending: list[tuple[exp.Expr, Dependence, frozenset[str]]] = [(tree, COPIED, frozenset())]
        while pending:
            node, dependence, bound = pending.pop()
            if isinstance(node, exp.Literal | exp.Identifier | exp.DataType):
                continue
            if path := column_path(node):
                if _star_of(node):
                    stars.append((path[:-1], dependence))
                elif path[0].lower() not in bound and not _is_value_word(node, path):
                    references.append((path, dependence))
            elif isinstance(node, exp.Query):
                subqueries.append((node, dependence))
            elif isinstance(node, _UNKNOWABLE):
                stars.append(((), through(dependence, MAYBE_COMPUTED)))
            else:
                effect = self._effect(node)
                aggregates = aggregates or (effect.kind == AGGREGATED.kind and not node.find_ancestor(exp.Window))
                if isinstance(node, exp.Lambda):
                    bound = bound.union(parameter.name.lower() for parameter in node.expressions)
                children = [(child, through(dependence, how), bound) for child, how in self._children(node, effect)]
                pending += reversed(children)
        names, more = self._names(tree)
        inner = tree.unalias().unnest() if not subqueries else tree
        path, star = column_path(inner), _star_of(inner)
        return Reading(
            names,
            tuple(references),
            tuple(stars),
            tuple(subqueries),
            path=(path[:-1] if star else path) if path and (references or stars) else None,
            excepted=tuple(filter(None, map(column_path, star.args.get("except_") or ()))) if star else (),
            aliased=isinstance(tree, exp.Alias | exp.Aliases),
            aggregates=aggregates,
            more=more,
        )

    def _effect(self, node: exp.Expr) -> Dependence:
        if not isinstance(node, exp.Func):
            return COPIED if isinstance(node, _TRANSPARENT) else COMPUTED
        name = function_name(node, self.text)
        if name in self.masking or _with_catalog(node, name) in self.masking:
            return MASKED
        return EFFECTS.get(name) or (AGGREGATED if isinstance(node, exp.AggFunc) else COMPUTED)

    def _children(self, node: exp.Expr, effect: Dependence) -> Iterator[tuple[exp.Expr, Dependence]]:
        if isinstance(node, exp.Count) and isinstance(node.this, exp.Star):
            return
        steering = _STEERING.get(type(node), {})
        for child in node.iter_expressions():
            if not (isinstance(node, exp.Kwarg) and child is node.this):
                yield child, steering.get(child.arg_key or "", effect)
        if isinstance(node, exp.Window):
            yield from ((part, WINDOW) for part in self._inherited(node))

    def _inherited(self, window: exp.Expr) -> Iterator[exp.Expr]:
        """The clauses of the named windows that `window` builds on."""
        remaining = dict(self.windows)
        while named := remaining.pop(window.alias.lower(), None):
            yield from named.iter_expressions()
            window = named

    def _names(self, tree: exp.Expr) -> tuple[tuple[str, ...], bool]:
        if isinstance(tree, exp.Alias):
            return (tree.alias,), False
        if isinstance(tree, exp.Aliases):
            return tuple(alias.name for alias in tree.aliases), False
        if isinstance(tree, exp.Func) and (name := function_name(tree, self.text)) in GENERATED:
            return GENERATED[name], True
        if isinstance(tree, exp.Dot) and _star_of(tree) and not column_path(tree):
            return (), True
        return (spark_name(tree, self.text),), False


def _is_value_word(node: exp.Expr, path: Path) -> bool:
    return len(path) == 1 and path[0].lower() in VALUE_WORDS and not node.this.args.get("quoted")


def _with_catalog(function: exp.Expr, name: str) -> str:
    """`security.tokenize` for the call in `security.tokenize(x)`."""
    parent = function.parent
    if isinstance(parent, exp.Dot) and parent.expression is function:
        return ".".join([*(part.name.lower() for part in parent.this.find_all(exp.Identifier, bfs=False)), name])
    return name
