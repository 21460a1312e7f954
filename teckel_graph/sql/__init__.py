"""Parses SQL into syntax trees. This is the one package that parses with sqlglot, which it imports on first use.

Trees are cached by their text and shared, so a caller that wants to change one copies it first.

>>> tables_read(parse_query('WITH t AS (SELECT * FROM shop."Orders") SELECT * FROM t', "postgres"))
[TableName(parts=('shop', 'Orders'))]
"""

from __future__ import annotations

import logging
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from sqlglot import Dialect, exp
    from sqlglot.tokenizer_core import Token

SPARK_DIALECTS = ("spark", "databricks")
MAX_LENGTH = 200_000
MAX_BRACKET_DEPTH = 40
MAX_CHAIN = 64
_SHORT_TEXT = 300
# `a OR b OR c` nests once for each term, so a tree may be much deeper than its brackets.
MAX_TREE_DEPTH = 2_000
# sqlglot backtracks, on some nestings exponentially. It makes about one node for each token where it does not.
MAX_NODES_PER_TOKEN = 12
_OWN_SYNTAX = frozenset({"CAST", "TRY_CAST", "EXTRACT", "TRIM", "SUBSTRING", "SUBSTR", "POSITION", "OVERLAY"})


class TableName(NamedTuple):
    """A table as a query names it. `parts` is `("shop", "orders")` for `shop.orders`, without quotes."""

    parts: tuple[str, ...]

    @property
    def name(self) -> str:
        return ".".join(self.parts)


class Quoting(NamedTuple):
    """How a dialect marks strings, names and comments. `names` has the closing mark for each opening one."""

    strings: tuple[str, ...]
    names: dict[str, str]
    line_comments: tuple[str, ...]
    has_backslashes: bool
    has_raw_strings: bool
    has_dollar_quotes: bool
    nests_comments: bool


@cache
def dialects() -> tuple[str, ...]:
    """Returns the names of the dialects that sqlglot parses."""
    from sqlglot.dialects import DIALECTS

    return tuple(sorted(map(str.lower, DIALECTS)))


@cache
def quoting(dialect: str) -> Quoting:
    rules = _dialect(dialect).tokenizer_class
    return Quoting(
        strings=tuple(quote for quote in rules.QUOTES if isinstance(quote, str)),
        names=dict((mark, mark) if isinstance(mark, str) else mark for mark in rules.IDENTIFIERS),
        line_comments=tuple(start for start in rules.COMMENTS if isinstance(start, str)),
        has_backslashes="\\" in rules.STRING_ESCAPES,
        has_raw_strings=("r'", "'") in rules.RAW_STRINGS,
        has_dollar_quotes=bool(rules.HEREDOC_STRINGS) or "$$" in rules.RAW_STRINGS,
        nests_comments=rules.NESTED_COMMENTS,
    )


def folded(name: str, is_quoted: bool, dialect: str) -> str:
    """Returns a name in the case that the database gives it, as in a tree that is parsed for tracing."""
    from sqlglot import exp

    rules = _dialect(dialect)
    return (
        rules.normalize_identifier(exp.Identifier(this=name, quoted=is_quoted)).name if _case_matters(rules) else name
    )


def parse_statement(text: str, dialect: str) -> exp.Expr | None:
    """Returns the tree of one statement of any kind, as for tracing. It is not cached, so the caller may change it."""
    return _parse(text, dialect, for_tracing=True, is_expression=False)


def functions_called(query: str, dialect: str) -> set[str]:
    """Returns the bare names of the functions that a query calls, in lower case."""
    from sqlglot import exp

    tree = parse_query(query, dialect, for_tracing=True)
    return {call.name.lower() for call in tree.find_all(exp.Anonymous)} if tree else set()


def parse_query(text: str, dialect: str = "spark", for_tracing: bool = False) -> exp.Expr | None:
    """Returns the tree of one query, or None if the text is no query, or is too long or too deep.

    In a tree `for_tracing`, calls stay as they are written, and unquoted names have the case that the database gives
    them. Spark's trees are always so.
    """
    from sqlglot import exp

    parse = _parse_short if len(text) <= _SHORT_TEXT else _parse_long
    tree = parse(text, dialect, for_tracing or dialect == "spark", is_expression=False)
    return tree if isinstance(tree, exp.Query | exp.Values) else None


def parse_expression(text: str) -> exp.Expr | None:
    """Returns the tree of one Spark expression and its alias, or None if it is none, too long or too deep."""
    return _parse_short(text, "spark", True, is_expression=True)


@lru_cache(maxsize=4096)
def parse_type(text: str, dialect: str = "spark") -> exp.Expr | None:
    """Returns the tree of a data type, or None if the text is none. `data_types.normal_type` gives its spelling."""
    from sqlglot import exp

    try:
        tokens = _dialect(dialect).tokenize(text)
        if len(text) > MAX_LENGTH or _is_too_involved([token.token_type.name for token in tokens], dialect):
            return None
        (tree,) = _dialect(dialect).parser().parse_into(exp.DataType, tokens, text)
    except Exception:  # as in `_parse`
        return None
    return tree


def sql_text(tree: exp.Expr, dialect: str) -> str | None:
    """Returns a tree as one line of SQL without comments, or None if sqlglot cannot print it."""
    from sqlglot import ErrorLevel, exp

    if dialect == "spark" and tree.find(exp.JSONExtract):
        dialect = "databricks"
    try:
        return _dialect(dialect).generate(
            tree, comments=False, normalize_functions=False, unsupported_level=ErrorLevel.IGNORE
        )
    except Exception:  # sqlglot cannot print every tree that it parses, and fails in many ways.
        return None


@cache
def keywords() -> frozenset[str]:
    """Returns the words, in lower case, that Spark's parser may take for something else where it expects a column."""
    dialect = _dialect("spark")
    phrases = (*dialect.tokenizer_class.KEYWORDS, *dialect.parser_class.NO_PAREN_FUNCTION_PARSERS)
    return frozenset(word for phrase in phrases for word in re.findall(r"\w+", phrase.lower()))


@cache
def built_in_functions() -> frozenset[str]:
    """Returns the names, in lower case, under which a tree may hold a call that is written in another way."""
    from sqlglot import exp

    return frozenset(function.sql_name().lower() for function in exp.ALL_FUNCTIONS)


def tables_read(tree: exp.Expr) -> list[TableName] | None:
    """Returns the distinct tables that a tree reads, CTEs aside, or None if a name is computed: `IDENTIFIER(...)`."""
    from sqlglot import exp

    dialect = _dialect(tree.root().meta.get("dialect", "spark"))
    found: dict[TableName, None] = {}
    pending: list[tuple[exp.Expr, frozenset[str]]] = [(tree, frozenset())]
    while pending:
        node, defined = pending.pop()
        if isinstance(node, exp.Table):
            parts = node.parts
            if parts and all(isinstance(part, exp.Identifier) for part in parts):
                if len(parts) > 1 or _cte_key(parts[0], dialect) not in defined:
                    found[TableName(tuple(part.name for part in parts))] = None
            elif not isinstance(node.this, exp.Func) or node.this.name.lower() in ("identifier", "table"):
                return None
        pending.extend(reversed(list(_children(node, defined, dialect))))
    return list(found)


def _children(node: exp.Expr, defined: frozenset[str], dialect: Dialect) -> Iterator[tuple[exp.Expr, frozenset[str]]]:
    """Yields each child with the CTE names in its scope. In `WITH t AS (SELECT * FROM t)`, the inner `t` is a table."""
    clause = node.args.get("with_")
    if clause:
        for cte in clause.expressions:
            including = defined | {_cte_key(cte.args["alias"].this, dialect)}
            yield cte.this, including if clause.args.get("recursive") else defined
            defined = including
    for child in node.iter_expressions():
        if child is not clause:
            yield child, defined


def _parse(text: str, dialect_name: str, for_tracing: bool, is_expression: bool) -> exp.Expr | None:
    from sqlglot import exp

    from teckel_graph.sql import spark_syntax

    if len(text) > MAX_LENGTH:
        return None
    # sqlglot logs the text of what it cannot read, and that text may hold a credential.
    logger = logging.getLogger("sqlglot")
    was_disabled, logger.disabled = logger.disabled, True
    try:
        dialect = _dialect(dialect_name)
        tokens = dialect.tokenize(text)
        types = [token.token_type.name for token in tokens]
        if _is_too_involved(types, dialect_name):
            return None
        if dialect_name in SPARK_DIALECTS:
            tokens = spark_syntax.rewritten(tokens)
            # sqlglot knows the variant path `payload:a.b` only as Databricks', although Spark 4 has it.
            dialect = _dialect("databricks") if "COLON" in types else dialect
        if for_tracing:
            _keep_calls_as_written(tokens, dialect_name)
        parser = dialect.parser(max_nodes=MAX_NODES_PER_TOKEN * len(tokens) + 1_000)
        trees = parser.parse_into(exp.Expr, tokens, text) if is_expression else parser.parse(tokens, text)
    except Exception:  # Odd text makes sqlglot raise much more than its own errors, RecursionError included.
        return None
    finally:
        logger.disabled = was_disabled
    statements = [tree for tree in trees if tree is not None and not isinstance(tree, exp.Semicolon)]
    if len(statements) != 1 or (len(tokens) > MAX_TREE_DEPTH and _depth(statements[0]) > MAX_TREE_DEPTH):
        return None
    statements[0].meta["dialect"] = dialect_name
    if for_tracing and _case_matters(dialect):
        for identifier in statements[0].find_all(exp.Identifier):
            dialect.normalize_identifier(identifier)
    return statements[0]


_parse_short = lru_cache(maxsize=65_536)(_parse)
# A tree takes some hundred times the memory of its text, so those of a whole warehouse are not kept.
_parse_long = lru_cache(maxsize=256)(_parse)


def _case_matters(dialect: Dialect) -> bool:
    """Whether the dialect folds the case of a name unless it is quoted, so that `"Orders"` is not `orders`."""
    return dialect.normalization_strategy.name in ("LOWERCASE", "UPPERCASE")


def _cte_key(name: exp.Expr, dialect: Dialect) -> str:
    return dialect.normalize_identifier(name.copy()).name if _case_matters(dialect) else name.name.lower()


@cache
def _dialect(name: str) -> Dialect:
    from sqlglot import Dialect

    return Dialect.get_or_raise(name)


def _keep_calls_as_written(tokens: list[Token], dialect: str) -> None:
    """Makes calls `Anonymous`. sqlglot's own nodes lose names, and arguments: `trunc(day, unit)` reads no `unit`.

    Its marker comment does that for most. A function with a parser of its own gets a space after its name.
    """
    from sqlglot import TokenType, exp

    special = _dialect(dialect).parser_class.FUNCTION_PARSERS.keys() - _OWN_SYNTAX
    # sqlglot would first try these as types, at twice the cost for each level of nesting.
    constructors = (TokenType.STRUCT, TokenType.ARRAY, TokenType.MAP)
    for previous, token in pairwise(tokens):
        if token.token_type is TokenType.R_PAREN:
            token.comments = [exp.SQLGLOT_ANONYMOUS]
        elif token.token_type is TokenType.L_PAREN and dialect in SPARK_DIALECTS:
            if previous.token_type is TokenType.VAR and previous.text.upper() in special:
                previous.text += " "
            elif previous.token_type in constructors:
                previous.token_type = TokenType.VAR


def _is_too_involved(types: list[str], dialect: str) -> bool:
    """Whether brackets nest too deep, or there is a long chain of what takes sqlglot quadratic time."""
    if len(types) < 20:
        return False
    depth, dots, outer = 0, 0, []
    for previous, name in pairwise(["", *types]):
        if name in ("L_PAREN", "L_BRACKET", "L_BRACE"):
            outer.append((depth, dots))
            # Other dialects' nested `STRUCT(...)` doubles the time without making a node.
            depth, dots = depth + (5 if previous == "STRUCT" and dialect not in SPARK_DIALECTS else 1), 0
        elif name in ("R_PAREN", "R_BRACKET", "R_BRACE"):
            depth, dots = outer.pop() if outer else (0, 0)
        elif previous != "DOT":
            dots = dots + 1 if name == "DOT" else 0
        if depth > MAX_BRACKET_DEPTH or dots > MAX_CHAIN:
            return True
    return types.count("PIPE_GT") + types.count("PIVOT") + types.count("UNPIVOT") > MAX_CHAIN


def _depth(tree: exp.Expr) -> int:
    depth, level = 0, [tree]
    while level:
        depth, level = depth + 1, [child for node in level for child in node.iter_expressions()]
    return depth
