"""SQL text as syntax trees. This is the one module that parses with sqlglot, which it imports on first use.

Trees are cached by their text and shared, so a caller that wants to change one copies it first.
"""

from __future__ import annotations

import logging
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from sqlglot import exp

MAX_LENGTH = 200_000
MAX_BRACKET_DEPTH = 40
# `a OR b OR c` nests once for each term, so a tree may be much deeper than its brackets.
MAX_TREE_DEPTH = 2_000


class Table(NamedTuple):
    """A table as a query names it. `parts` is `("shop", "orders")` for `shop.orders`, without quotes."""

    parts: tuple[str, ...]
    quoted: tuple[bool, ...]

    @property
    def name(self) -> str:
        return ".".join(self.parts)


@lru_cache(maxsize=4096)
def parse_query(text: str, dialect: str = "spark") -> exp.Expr | None:
    """The tree of one query, or None if the text is no query, or is too long or too deep."""
    from sqlglot import exp

    tree = _parse(text, dialect)
    return tree if isinstance(tree, exp.Query | exp.Values) else None


@lru_cache(maxsize=65_536)
def parse_expression(text: str) -> exp.Expr | None:
    """The tree of one Spark expression, with its alias if it has one, or None if it is none, too long or too deep."""
    return _parse(text, "spark", expression=True)


def tables_read(tree: exp.Expr) -> list[Table] | None:
    """The distinct tables that a tree reads, less the names that a `WITH` in scope defines.

    None if a table's name is computed, as in `IDENTIFIER(...)`.
    """
    from sqlglot import exp

    found: dict[Table, None] = {}
    pending: list[tuple[exp.Expr, frozenset[str]]] = [(tree, frozenset())]
    while pending:
        node, defined = pending.pop()
        if isinstance(node, exp.Table):
            parts = node.parts
            if parts and all(isinstance(part, exp.Identifier) for part in parts):
                if len(parts) > 1 or parts[0].name.lower() not in defined:
                    names = tuple(part.name for part in parts)
                    found[Table(names, tuple(bool(part.args.get("quoted")) for part in parts))] = None
            elif not isinstance(node.this, exp.Func) or node.this.name.lower() in ("identifier", "table"):
                return None
        pending.extend(reversed(list(_children(node, defined))))
    return list(found)


def _children(node: exp.Expr, defined: frozenset[str]) -> Iterator[tuple[exp.Expr, frozenset[str]]]:
    """Each child with the CTE names in its scope. In `WITH t AS (SELECT * FROM t)`, the inner `t` is the table."""
    clause = node.args.get("with_")
    for cte in clause.expressions if clause else ():
        including = defined | {cte.alias.lower()}
        yield cte.this, including if clause and clause.args.get("recursive") else defined
        defined = including
    for child in node.iter_expressions():
        if child is not clause:
            yield child, defined


def _parse(text: str, dialect_name: str, expression: bool = False) -> exp.Expr | None:
    from sqlglot import Dialect, exp

    if len(text) > MAX_LENGTH:
        return None
    # sqlglot logs the text of what it cannot read, and that text may hold a credential.
    logger = logging.getLogger("sqlglot")
    was_disabled, logger.disabled = logger.disabled, True
    try:
        dialect = Dialect.get_or_raise(dialect_name)
        tokens = dialect.tokenize(text)
        if _bracket_depth(token.token_type.name for token in tokens) > MAX_BRACKET_DEPTH:
            return None
        parser = dialect.parser()
        trees = parser.parse_into(exp.Expr, tokens, text) if expression else parser.parse(tokens, text)
    except Exception:  # Odd text makes sqlglot raise much more than its own errors, RecursionError included.
        return None
    finally:
        logger.disabled = was_disabled
    statements = [tree for tree in trees if tree is not None and not isinstance(tree, exp.Semicolon)]
    if len(statements) != 1 or (len(tokens) > MAX_TREE_DEPTH and _depth(statements[0]) > MAX_TREE_DEPTH):
        return None
    return statements[0]


def _bracket_depth(token_types: Iterator[str]) -> int:
    depth = deepest = 0
    for name in token_types:
        if name in ("L_PAREN", "L_BRACKET", "L_BRACE"):
            depth += 1
            deepest = max(deepest, depth)
        elif name in ("R_PAREN", "R_BRACKET", "R_BRACE"):
            depth -= 1
    return deepest


def _depth(tree: exp.Expr) -> int:
    depth, level = 0, [tree]
    while level:
        depth, level = depth + 1, [child for node in level for child in node.iter_expressions()]
    return depth
