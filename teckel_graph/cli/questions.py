"""`impact`, `path`, `show`, `explain`, `search`, `list`, `query` and `sources`."""

import json
from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, Any

import typer

from teckel_graph.api import questions
from teckel_graph.api.store import Store
from teckel_graph.cli.options import At, DiagramFormat, Format, Target, assignments
from teckel_graph.cli.output import emit, emit_diagram, emit_result, note, note_revision
from teckel_graph.diagnostics import UsageError
from teckel_graph.reports.answers import gaps_text, impact_text, matches_text, route_text
from teckel_graph.reports.explanation import explanation_text
from teckel_graph.reports.ids import with_readable_ids
from teckel_graph.reports.node import node_text
from teckel_graph.reports.text import Row, as_table
from teckel_graph.results import ListedNode

_NODE_COLUMNS = ("id", "name", "type", "depth", "pipelines", "tags", "owner")


def impact(
    store: Store,
    target: Target,
    upstream: Annotated[bool, typer.Option("--upstream", help="Show what feeds the target.")] = False,
    depth: Annotated[int | None, typer.Option(min=1, metavar="N", help="Stop after so many hops.")] = None,
    column: Annotated[str | None, typer.Option(metavar="NAME", help="Follow one column.")] = None,
    values_only: Annotated[bool, typer.Option("--values-only", help="Leave out what the column only steers.")] = False,
    owners: Annotated[bool, typer.Option("--owners", help="Show whom to tell.")] = False,
    order: Annotated[bool, typer.Option("--order", help="Show in which order to run the pipelines again.")] = False,
    at: At = None,
    format: DiagramFormat = "table",
) -> None:
    """Show what breaks if something changes, in any pipeline."""
    answer = questions.impact(
        target,
        store=store,
        upstream=upstream,
        depth=depth,
        column=column,
        owners=owners,
        order=order,
        values_only=values_only,
        at=at,
    )
    if format in ("mermaid", "dot"):
        start = [] if answer.get("is_pipeline") else [answer["target"]]
        emit_diagram(format, store, [*start, *(node["id"] for node in answer["nodes"])], start, at=answer.get("at"))
    elif owners:
        emit_result(format, answer, answer["owners"], ("owner", "email", "affected"), impact_text)
    elif order:
        rows = [{"stage": stage, "pipeline": id_} for stage, ids in enumerate(answer["order"], 1) for id_ in ids]
        emit_result(format, answer, rows, ("stage", "pipeline"), impact_text)
    else:
        columns = (*_NODE_COLUMNS, "certain", "steered") if "column" in answer else _NODE_COLUMNS
        emit_result(format, answer, answer["nodes"], columns, impact_text)
    if format not in ("table", "json"):  # these formats have no place for doubts
        if answer["truncated"]:
            note("More lies beyond this depth.")
        if answer["gaps"]:
            note(gaps_text(answer["gaps"]))


def path(
    store: Store,
    start: Annotated[str, typer.Argument(metavar="FROM", help="A target.")],
    end: Annotated[str, typer.Argument(metavar="TO", help="Another target.")],
    at: At = None,
    format: DiagramFormat = "table",
) -> None:
    """Show a shortest way along which data flows between two targets."""
    route = questions.path(start, end, store=store, at=at)
    if format in ("mermaid", "dot"):
        ends, ids = [route["start"], route["end"]], [node["id"] for node in route["path"]]
        if not ids:  # a pipeline is no node of a diagram
            ends = [id_ for id_ in ends if questions.show(id_, store=store, at=at)["type"] != "pipeline"]
        emit_diagram(format, store, ids or ends, ids[:1] + ids[-1:] or ends, pairwise(ids), route.get("at"))
    else:
        emit_result(format, route, route["path"], _NODE_COLUMNS, route_text)


def show(store: Store, target: Target, at: At = None, format: Format = "table") -> None:
    """Show all that is known of a target or a pipeline."""
    node = questions.show(target, store=store, at=at)
    emit_result(format, node, [node], [key for key in node if key != "at"], node_text)


def explain(
    store: Store,
    target: Target,
    column: Annotated[str | None, typer.Option(metavar="NAME", help="Explain one column, and not all.")] = None,
    at: At = None,
    format: Format = "table",
) -> None:
    """Show how a column is computed, from its sources to here."""
    answer = questions.explain(target, store=store, column=column, at=at)
    rows = [*({**step, "kind": "column"} for step in answer["steps"]), *answer["filters"]]
    emit_result(format, answer, rows, ("kind", "asset", "column", "expression", "file", "line"), explanation_text)
    if format == "csv" and answer["gaps"]:
        note(gaps_text(answer["gaps"]))


def search(
    store: Store,
    words: Annotated[list[str], typer.Argument(metavar="WORD...", help="Each must match, in any case.")],
    format: Format = "table",
) -> None:
    """Find assets, datasets, columns and pipelines by name, location, description, owner or tag."""
    result = questions.search(*words, store=store)
    if not result["matches"]:
        note("\n".join(["Nothing matches.", *result["suggestions"]]))
    if result["matches"] or format != "table":
        emit_result(format, result, result["matches"], ("id", "name", "type", "owner", "description"), matches_text)


def list_nodes(
    store: Store,
    tag: Annotated[str | None, typer.Option(help="Only what carries this tag, columns too.")] = None,
    type: Annotated[str | None, typer.Option(help=f"One of {', '.join(questions.NODE_TYPES)}.")] = None,
    pipeline: Annotated[str | None, typer.Option(help="A pipeline's id, or a namespace.")] = None,
    owner: Annotated[str | None, typer.Option(help="An owner's name or address.")] = None,
    unused: Annotated[bool, typer.Option("--unused", help="Only outputs and columns that nothing reads.")] = False,
    unowned: Annotated[bool, typer.Option("--unowned", help="Only what has no owner.")] = False,
    unchecked: Annotated[bool, typer.Option("--unchecked", help="Only outputs that no quality check tests.")] = False,
    at: At = None,
    format: Format = "table",
) -> None:
    """List assets, datasets and exposures."""
    rows, suggestions, gaps, stamp = questions.listing(
        store=store,
        tag=tag,
        type=type,
        pipeline=pipeline,
        owner=owner,
        unused=unused,
        unowned=unowned,
        unchecked=unchecked,
        at=at,
    )
    note_revision(stamp)
    if_empty = "\n".join(["Nothing matches.", *suggestions])
    if type == "check":
        details = ["kind", "severity", "asset", "columns", "owner"]
        _emit_rows(format, rows, ["id", *details, *([] if format == "table" else ["suite", "pipelines"])], if_empty)
    elif format == "table":
        # A table for people says where a tag is only when the node does not have it as a whole.
        shown = [{**row, "owner": _whom_to_ask(row), "tags": _tags_and_where(row)} for row in rows]
        details = {"dataset": ["columns"] if tag else [], "column": ["datasets"]}.get(type or "", [])
        _emit_rows(format, shown, ["id", "type", "owner", *details, "tags"], if_empty)
    else:
        optional = ("readerTags", "columnTags", "allTags", "owners", "readerOwners", "columns", "datasets")
        present = [key for key in optional if any(key in row for row in rows)]
        _emit_rows(format, rows, ["id", "name", "type", "pipelines", "owner", "tags", *present], if_empty)
    if gaps:
        note(gaps_text(with_readable_ids(gaps)))


def _whom_to_ask(row: ListedNode) -> list[str] | str | None:
    """A table that no pipeline here writes has no owner, so its readers are the ones to ask."""
    if readers := row.get("readerOwners"):
        return row["owners"] or f"none (read by {', '.join(readers)})"
    return row.get("owners", row["owner"])


def _tags_and_where(row: ListedNode) -> list[str]:
    from_readers = {tag.lower() for tag in row.get("readerTags", ())}
    others = sorted(set(row["allTags"]).difference(map(str.lower, row["tags"])))
    return [*row["tags"], *(f"{tag} ({'by its readers' if tag in from_readers else 'in columns'})" for tag in others)]


def query(
    store: Store,
    name_or_cypher: Annotated[
        str | None, typer.Argument(metavar="NAME-OR-CYPHER", help="Leave it out to list the ready queries.")
    ] = None,
    param: Annotated[list[str] | None, typer.Option(metavar="NAME=VALUE", help="A parameter of the query.")] = None,
    at: Annotated[str | None, typer.Option(hidden=True)] = None,
    format: Format = "table",
) -> None:
    """Run a ready query, or any read-only Cypher."""
    if at is not None:
        raise UsageError(
            "A query runs in Neo4j, which holds only today's graph. The past is built in memory from the stored "
            "declarations, so ask it with --at on impact, path, why, explain, show, list, view or export json."
        )
    rows: list[dict[str, Any]]
    if name_or_cypher is None:
        from teckel_graph.store import cypher

        rows = [
            {"name": name, "parameters": list(cypher.examples(name)), "title": cypher.title(name)}
            for name in cypher.questions()
        ]
    else:
        given = assignments(param, "--param")
        typed = given if questions.question_name(name_or_cypher) else {key: _typed(text) for key, text in given.items()}
        rows = questions.query(name_or_cypher, typed, store=store)
    if rows and format == "table":
        emit(as_table(rows, list(rows[0])))  # ids stay as they are stored, since they go back into Cypher
    else:
        _emit_rows(format, rows, list(rows[0]) if rows else [], "No rows.")


def sources(store: Store, format: Format = "table") -> None:
    """Show when each source last synced."""
    columns = ("source", "pipelines", "synced_at", "stale", "commit", "user", "skipped")
    _emit_rows(format, questions.sources(store=store), columns, "Nothing has been ingested.")


def _emit_rows(format: str, rows: Sequence[Row], columns: Sequence[str], if_empty: str) -> None:
    if not rows:
        note(if_empty)
    if rows or format == "json" or (format == "csv" and columns):
        emit_result(format, rows, rows, columns)


def _typed(text: str) -> Any:
    """`3` and `["a"]` are a number and a list, `"3"` is text, and so is all that is no JSON."""
    try:
        return json.loads(
            text, parse_constant=str, parse_int=lambda digits: digits if len(digits) > 18 else int(digits)
        )
    except ValueError:
        return text
