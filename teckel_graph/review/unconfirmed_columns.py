"""Columns that a change newly reads from a table, while no file shows that the table has them.

Adding `phone` to a `select` from a raw table is an ordinary edit, so it stays safe and is listed as a gap. It may break
if the files hint at a mistake: `emial` beside a known `email`, or a `total` that a step of the pipeline computes. The
setting `unconfirmed_columns = "unknown"` doubts them all.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from teckel_graph.checks.near_misses import near_misses
from teckel_graph.checks.violations import listed
from teckel_graph.graph import COLUMN, DECLARES, DEPENDS_ON, Node
from teckel_graph.questions.columns import declared_tags
from teckel_graph.results import Gap
from teckel_graph.review.column_users import users_of
from teckel_graph.review.comparison import BreakingChange, Comparison, may_break, name_of
from teckel_graph.review.schema_changes import SchemaChanges
from teckel_graph.store.view import StoreView
from teckel_graph.traversal.origins import COMPUTED, ColumnOrigins, Origins, bare_name, schema_of


class UnconfirmedColumn(NamedTuple):
    """A column that `step` would read from `table`. `doubt` says why that may break, if it may."""

    step: Node
    name: str
    table: str
    doubt: str | None


def unconfirmed_columns(comparison: Comparison, schemas: SchemaChanges, doubt_all: bool) -> Iterator[UnconfirmedColumn]:
    for input_ in comparison.after.nodes(sorted(schemas.of)).values():
        if input_.properties["type"] == "input" and (old := comparison.former(input_.id)):
            for column in _of_input(comparison, schemas, old, input_):
                yield column._replace(doubt=column.doubt or "no file declares it") if doubt_all else column


def doubtful_columns(columns: Iterable[UnconfirmedColumn]) -> Iterator[BreakingChange]:
    for step, name, table, doubt in columns:
        if doubt:
            message = f"{name_of(step)} would read {name} from {table}, which may not have it: {doubt}"
            yield may_break(step.id, message, name)


def unconfirmed_gaps(columns: Iterable[UnconfirmedColumn]) -> Iterator[Gap]:
    by_table: dict[str, list[UnconfirmedColumn]] = {}
    for column in columns:
        if not column.doubt:
            by_table.setdefault(column.table, []).append(column)
    for table, own in by_table.items():
        names = listed({column.name for column in own})
        message = f"no file shows that {table} has {names}; declare its columns on the input"
        steps = sorted({column.step.id for column in own})
        yield {"kind": "unconfirmed-column", "id": table, "message": message, "nodes": steps}


def _of_input(comparison: Comparison, schemas: SchemaChanges, old: Node, input_: Node) -> Iterator[UnconfirmedColumn]:
    before, after = comparison.before, comparison.after
    had, _ = schema_of(before, old)
    new = [c for c in after.columns([input_]).values() if c.label == COLUMN and bare_name(c) not in had]
    origins = schemas.after.at_columns(new)
    new = [column for column in new if origins[column.id] and COMPUTED not in origins[column.id]]
    if not new:
        return
    names = set(map(bare_name, new))
    once_computed = _computed(before, schemas.before, old, names)
    computed = _computed(after, schemas.after, input_, names)
    known = _known_names(comparison, frozenset().union(*(origins[column.id] for column in new)))
    similar = dict(near_misses(names, sorted({*had, *known})))
    table = listed(input_.targets(DEPENDS_ON)) or "its table"
    for column in new:
        key = bare_name(column)
        if key in known and key not in once_computed:
            continue
        doubt = f"it has {similar[key]}" if key in similar else None
        if key in computed or key in once_computed:
            doubt = f"a step of the pipeline {'computes' if key in computed else 'used to compute'} that name"
        for step in users_of(after, input_, column):
            if step is not input_:  # A column that is only declared is said to be there.
                yield UnconfirmedColumn(step, column.properties["name"], table, doubt)


def _computed(view: StoreView, origins: ColumnOrigins, input_: Node, names: set[str]) -> set[str]:
    """Those of the names that a step of this input's pipeline computes from other columns."""
    pipelines = (view.overlay.get(place.pipeline) for place in view.places([input_.id])[input_.id])
    assets = view.nodes(id_ for pipeline in filter(None, pipelines) for id_ in pipeline.targets(DECLARES)).values()
    columns = view.nodes(id_ for asset in assets for id_ in asset.own_column_ids())
    found = origins.at_columns(c for c in columns.values() if c.label == COLUMN and bare_name(c) in names)
    return {bare_name(columns[id_]) for id_, own in found.items() if own == {COMPUTED}}


def _known_names(comparison: Comparison, origins: Origins) -> set[str]:
    """The columns that the raw tables among these origins declare, or that their readers name for certain today."""
    before = comparison.before
    tables = comparison.after.nodes(id_ for kind, *ids in origins if kind == "table" for id_ in ids)
    readers = before.nodes(id_ for own in before.readers(tables).values() for id_ in own).values()
    assumed = {id_ for reader in readers for id_ in reader.properties.get("assumedColumnIds", ())}
    named = (c for c in before.columns(readers).values() if c.label == COLUMN and c.id not in assumed)
    return {*map(bare_name, named), *(name.lower() for table in tables.values() for name in declared_tags(table))}
