"""The part of an impact that follows one column. It reads only the nodes that the column touches."""

from __future__ import annotations

from collections.abc import Sequence

from teckel_graph.graph import column_id, owner_of
from teckel_graph.questions.checks import checks_on_column
from teckel_graph.questions.columns import require_column
from teckel_graph.results import Gap, Impact, ListedCheck, Reached, ReachedColumn, ShownNode, Steering
from teckel_graph.store.lookups import describe
from teckel_graph.store.queries import GraphQueries
from teckel_graph.traversal.columns import TouchedColumn
from teckel_graph.traversal.doubts import unknown_schemas


def follow_column(queries: GraphQueries, answer: Impact, column: str, values_only: bool) -> None:
    """Fills an answer with what one column of its target reaches: nodes, columns, checks and the steps it steers."""
    target, upstream = answer["target"], answer["direction"] == "upstream"

    def search(asked: GraphQueries) -> tuple[list[TouchedColumn], dict[str, str]]:
        return asked.touched_columns(target, column, upstream, values_only), asked.column_nodes(target, column)

    rows, own_nodes = queries.at_once(search)
    if not own_nodes:
        answer["gaps"] += check_column(describe(queries, target), column)
    touched = {row.asset for row in rows}
    # A column that passes through the target has its node further up.
    holders = {(row.asset, row.column) for row in rows if row.column}
    holders.update((owner_of(id_), name) for id_, name in own_nodes.items())
    # Only an uncertain edge leads to a column that may not exist, or away from one.
    doubtful = [] if all(row.certain for row in rows) else sorted({column_id(*holder) for holder in holders})

    # A column that no file lists for an asset gets there only under its own name.
    namesakes = [] if upstream else sorted({asset for asset, name in holders if name.lower() == column.lower()})

    def details(asked: GraphQueries) -> tuple[list[Reached], list[Steering], list[ListedCheck], list[Gap]]:
        hidden = [_hidden_column_gap(step, column) for step in asked.alias_readers(namesakes, column)]
        return (
            asked.reached_among(target, upstream, touched - {target}),
            [] if values_only else asked.column_uses(holders, above=target if upstream else None),
            checks_on_column(asked.graph_with_checks(touched), rows),
            unknown_schemas(asked.assumed_columns(doubtful)) + hidden,
        )

    nodes, uses, answer["checks"], gaps = queries.at_once(details)
    certain, flowing = {row.asset for row in rows if row.certain}, {row.asset for row in rows if row.flows}
    answer["nodes"] = [{**n, "certain": n["id"] in certain, "steered": n["id"] not in flowing} for n in nodes]
    depths = {target: 0} | {node["id"]: node["depth"] for node in nodes}
    answer["column"] = column
    answer["columns"] = _value_columns(rows, depths, (target, column.lower()))
    answer["steering"] = [use for use in uses if upstream or use["step"] in depths]
    answer["gaps"] += gaps


def check_column(shown: ShownNode, column: str) -> list[Gap]:
    """Refuses a column that the target lacks, or gives a gap if it may have it."""
    return require_column(shown["id"], [known["name"] for known in shown["columns"]], shown["open_schema"], column)


def _hidden_column_gap(step: str, column: str) -> Gap:
    message = (
        f"{step} names '{column}' after making an alias of that name; if its input has such a column, "
        "the step reads that one, so list it among the input's columns"
    )
    return Gap(kind="hidden-column", id=step, message=message, nodes=[])


def _value_columns(
    rows: Sequence[TouchedColumn], depths: dict[str, int], asked: tuple[str, str]
) -> list[ReachedColumn]:
    """The columns that share values with the one that was `asked` about, nearest first."""
    columns = [
        ReachedColumn(asset=row.asset, column=row.column, certain=row.certain)
        for row in rows
        if row.flows and row.column and row.asset in depths and (row.asset, row.column.lower()) != asked
    ]
    return sorted(columns, key=lambda column: depths[column["asset"]])
