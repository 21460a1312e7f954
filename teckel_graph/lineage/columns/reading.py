"""What a Spark SQL expression reads, and how. A `Reading` is free of any schema, so it is cached by text."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from teckel_graph.lineage.columns.dependence import COPIED, Dependence

if TYPE_CHECKING:
    from sqlglot import exp

Path = tuple[str, ...]

LONGEST_NAME = 250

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


def reference(path: Path) -> Reading:
    return Reading((path[-1],), ((path, COPIED),), path=path)
