"""What a Spark SQL expression reads, and how. A `Reading` is free of any schema, so it is cached by text."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from teckel_graph.lineage.columns.dependence import COPIED, MAYBE_COMPUTED, Dependence

if TYPE_CHECKING:
    from sqlglot import exp

Path = tuple[str, ...]

_PART = r"(?:[^\W\d]\w*|`(?:[^`]|``)+`)"
_PATH = re.compile(rf"{_PART}(?:\.{_PART})*")
# Words that are values, although they look like names.
VALUE_WORDS = frozenset(
    {"true", "false", "null", "current_date", "current_timestamp", "current_user", "session_user", "grouping__id"}
)


class Reading(NamedTuple):
    """`names` are those of the columns that the expression makes, and `more` says that it may make others too.

    `stars` holds the qualifiers of which it reads every column: the empty one stands for all in scope. `path` is set
    where it is only a reference, or only a star, and `excepted` where that star has an `EXCEPT`.
    """

    names: tuple[str, ...]
    references: tuple[tuple[Path, Dependence], ...] = ()
    stars: tuple[tuple[Path, Dependence], ...] = ()
    subqueries: tuple[tuple[exp.Expr, Dependence], ...] = ()
    path: Path | None = None
    excepted: tuple[Path, ...] = ()
    aliased: bool = False
    aggregates: bool = False
    more: bool = False


@lru_cache(maxsize=65536)
def path_of(text: str) -> Path | None:
    """The parts of a plain reference such as ``a.`b c```, or None for any other text."""
    if not _PATH.fullmatch(text):
        return None
    return tuple(part[1:-1].replace("``", "`") if part[0] == "`" else part for part in re.findall(_PART, text))


def reference(path: Path) -> Reading:
    return Reading((path[-1],), ((path, COPIED),), path=path)


@lru_cache(maxsize=65536)
def read(text: str, masking: frozenset[str]) -> Reading:
    text = text.strip()
    if text.lower() in VALUE_WORDS:
        return Reading((text,))
    if path := path_of(text):
        return reference(path)

    from teckel_graph.lineage.columns.syntax import Reader
    from teckel_graph.sql import parse_expression

    tree = parse_expression(text)
    return _unreadable(text) if tree is None else Reader(text, masking).read(tree)


def _unreadable(text: str) -> Reading:
    alias = re.search(rf"\sas\s+({_PART})$", text, re.IGNORECASE)
    name = path_of(alias[1]) if alias else None
    return Reading(name or (text,), stars=(((), MAYBE_COMPUTED),), aliased=bool(name), more=not name)


def quote_names(text: str, names: list[str], only_qualifiers: bool = True) -> str:
    """Put backticks round asset names that SQL would read as subtractions: `raw-orders.id`."""
    present = sorted((name for name in names if name in text), key=len, reverse=True)
    if not present:
        return text
    end = r"(?=\.)" if only_qualifiers else r"(?![\w-])"
    pattern = rf"""'[^']*'|"[^"]*"|`[^`]*`|(?<![\w.])({"|".join(map(re.escape, present))}){end}"""
    return re.sub(pattern, lambda match: f"`{match[1]}`" if match[1] else match[0], text)
