"""Finds the columns and the other pipelines' assets that a pipeline's checks and foreign keys name.

>>> check = QualityCheck(suite="s", type="custom", target="orders", condition="net <= gross", filter="paid")
>>> columns_read_by(check)
['net', 'gross', 'paid']
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from teckel_graph.graph import is_urn
from teckel_graph.lineage.columns import expressions
from teckel_graph.lineage.columns.dependence import MAYBE_COMPUTED
from teckel_graph.lineage.columns.dialects import dialect_named
from teckel_graph.lineage.columns.interface import StepToTrace
from teckel_graph.lineage.columns.parsed import ParsedExpression
from teckel_graph.lineage.names import NameDeclaration, named_assets
from teckel_graph.model.pipeline import Declared, Pipeline
from teckel_graph.model.quality import QualityCheck, ReferencedColumn, foreign_key
from teckel_graph.sql import SPARK_DIALECTS, parse_query


def columns_read_by(check: QualityCheck) -> list[str]:
    """Returns the columns that a check needs in its target. A field of a struct is `address.zip`."""
    paths = (path for parsed in _expressions(check) for path, _ in parsed.references)
    names: dict[str, str] = {}
    for name in (*check.columns, *check.types, *map(".".join, paths)):
        names.setdefault(name.lower(), name)
    return list(names.values())


def may_read_any_column(check: QualityCheck) -> bool:
    """Whether its filter or condition has a `*` or a subquery, or does not parse."""
    return any(parsed.stars or parsed.subqueries for parsed in _expressions(check))


def _expressions(check: QualityCheck) -> Iterator[ParsedExpression]:
    for text in filter(None, (check.condition, check.filter)):
        if check.dialect in SPARK_DIALECTS:
            yield expressions.read(text, frozenset())
        elif tree := parse_query(f"SELECT {text}", check.dialect, for_tracing=True):
            from teckel_graph.lineage.columns.reader import ExpressionReader  # it loads sqlglot

            reader = ExpressionReader(frozenset(), dialect_named(check.dialect))
            yield from map(reader.item, tree.expressions)
        else:
            yield ParsedExpression((), stars=(((), MAYBE_COMPUTED),))


def foreign_keys(declared: Declared) -> Iterator[tuple[str, ReferencedColumn]]:
    """Yields the name of each column that has a foreign key, with what it points to."""
    for column in declared.columns:
        for key in filter(None, map(foreign_key, column.constraints)):
            yield column.name, key


def name_checked_columns(declarations: Sequence[NameDeclaration], steps: Sequence[StepToTrace]) -> None:
    """Tells a pipeline's steps which columns its checks and foreign keys name, so that tracing gives them nodes.

    A pipeline that runs shows that what its checks need is there, unless they only warn.
    """
    if not declarations:
        return
    pipeline = declarations[0].pipeline
    named = defaultdict[str, list[tuple[str, bool]]](list)
    for check in pipeline.checks:
        named[check.target] += ((name, check.stops_the_run) for name in columns_read_by(check))
        if check.reference:
            named[check.reference.asset].append((check.reference.column, check.stops_the_run))
    for key in _all_foreign_keys(pipeline):
        named[key.asset].append((key.column, True))
    assets = named_assets(declarations) if named else {}
    by_id = {asset.id: columns for name, columns in named.items() for asset in assets.get(name, ())}
    for step in steps:
        # Whether `a.b` is a field of `a`, or a column of the asset `a`, is known only after tracing.
        step.checked = [(name, is_sure) for name, is_sure in by_id.get(step.id, ()) if "." not in name]


def referred_urns(pipeline: Pipeline) -> list[str]:
    """Returns the URNs that a pipeline's checks and foreign keys name."""
    names = {check.target for check in pipeline.checks}
    names.update(check.reference.asset for check in pipeline.checks if check.reference)
    names.update(key.asset for key in _all_foreign_keys(pipeline))
    return sorted(filter(is_urn, names))


def _all_foreign_keys(pipeline: Pipeline) -> Iterator[ReferencedColumn]:
    for declared in (*pipeline.inputs, *pipeline.transformations, *pipeline.outputs):
        if declared.columns:
            yield from (key for _, key in foreign_keys(declared))
