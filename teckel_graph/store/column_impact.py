"""The part of an impact that follows one column. It reads only the nodes that the column touches."""

from __future__ import annotations

from collections.abc import Sequence

from teckel_graph.graph import column_id, is_urn, owner_of
from teckel_graph.questions.checks import checks_on_column
from teckel_graph.questions.columns import require_column
from teckel_graph.results import Gap, Impact, ListedCheck, Reached, ReachedColumn, ShownNode, Steering
from teckel_graph.store.gaps import dataset_questions
from teckel_graph.store.lookups import describe
from teckel_graph.store.queries import GraphQueries
from teckel_graph.traversal.columns import TouchedColumn
from teckel_graph.traversal.doubts import unknown_schemas


def search_column(
    queries: GraphQueries, target: str, column: str, upstream: bool, values_only: bool
) -> tuple[list[TouchedColumn], dict[str, str]]:
    """What a column touches, and the names of its own nodes by their ids."""
    return queries.touched_columns(target, column, upstream, values_only), queries.column_nodes(target, column)


def follow_column(queries: GraphQueries, answer: Impact, column: str, values_only: bool) -> None:
    """Fills an answer with what one column of its target reaches: nodes, columns, checks and the steps it steers."""
    target, upstream = answer["target"], answer["direction"] == "upstream"
    rows, own_nodes = queries.at_once(lambda asked: search_column(asked, target, column, upstream, values_only))
    if not own_nodes:
        answer["gaps"] += check_column(describe(queries, target), column)
    touched = {row.asset for row in rows}
    others = touched - {target}
    # A column that passes through the target has its node further up.
    holders = {(row.asset, row.column) for row in rows if row.column}
    holders.update((owner_of(id_), name) for id_, name in own_nodes.items())
    # Only an uncertain edge leads to a column that may not exist, or away from one.
    doubtful = [] if all(row.certain for row in rows) else sorted({column_id(*holder) for holder in holders})

    # A column that no file lists for an asset gets there only under its own name.
    key = column.lower()
    namesakes = [] if upstream else sorted({asset for asset, name in holders if name.lower() == key})

    def details(asked: GraphQueries) -> tuple[list[Reached], list[Steering], list[ListedCheck], list[Gap]]:
        hidden = [_hidden_column_gap(step, column) for step in asked.alias_readers(namesakes, column)]
        return (
            asked.reached_among(target, upstream, others),
            [] if values_only else asked.column_uses(holders, above=target if upstream else None),
            checks_on_column(asked.graph_with_checks(touched), rows),
            unknown_schemas(asked.assumed_columns(doubtful)) + hidden,
        )

    def surroundings(asked: GraphQueries) -> None:
        """The impact asks these next. Their nodes are not read yet, but an id all but tells its type."""
        dataset_questions(asked, [target, *(id_ for id_ in others if not is_urn(id_))])
        asked.consumers([id_ for id_ in others if id_.endswith("@exposure")])

    nodes, uses, answer["checks"], gaps = queries.at_once(details, likely=surroundings)
    certain, flowing = {row.asset for row in rows if row.certain}, {row.asset for row in rows if row.flows}
    for node in nodes:
        node["certain"], node["steered"] = node["id"] in certain, node["id"] not in flowing
    answer["nodes"] = nodes
    depths = {target: 0} | {node["id"]: node["depth"] for node in nodes}
    answer["column"] = column
    answer["columns"] = _value_columns(rows, depths, (target, key))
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
    target, key = asked
    columns: list[ReachedColumn] = [
        {"asset": asset, "column": name, "certain": certain}
        for asset, name, flows, certain in rows
        if flows and name and asset in depths and (asset != target or name.lower() != key)
    ]
    return sorted(columns, key=lambda column: depths[column["asset"]])
