"""What the live lineage page asks of the store, beside `impact`. Only that page reads these, so they may change."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import Any

from teckel_graph.api.past import ask_at
from teckel_graph.api.store import Store, Workspace, using
from teckel_graph.diagnostics import UnknownTarget
from teckel_graph.graph import DATASET, column_id
from teckel_graph.graph.readable import readable
from teckel_graph.questions.columns import answers_to, list_columns
from teckel_graph.reports.page.changes import recent_changes
from teckel_graph.reports.page.content import content, named_column
from teckel_graph.reports.page.tags import tagged_rows
from teckel_graph.results import Match, ShownColumn
from teckel_graph.store import listing, viewing
from teckel_graph.store.gaps import find_gaps
from teckel_graph.store.lookups import describe
from teckel_graph.store.queries import Extent, GraphQueries
from teckel_graph.store.targets import FoundTarget, find_target
from teckel_graph.traversal.schemas import UNKNOWN

LISTED_PIPELINES = 200
LISTED_MATCHES = 40


def overview(store: Store, at: str | None) -> dict[str, Any]:
    """The size of the store, its first pipelines and its gaps. Today's cost the same in a store of any size."""
    with using(store) as workspace:
        if at is None:
            answer = workspace.database.read(
                lambda transaction: {
                    "pipelines": viewing.read_outlines(transaction, LISTED_PIPELINES),
                    "counts": viewing.read_counts(transaction),
                }
            )
        else:
            answer = _dated(workspace, at, _past_overview)
        return answer | _gaps(workspace, at)


def _past_overview(queries: GraphQueries) -> dict[str, Any]:
    part = viewing.whole_part(queries.whole_graph())
    return {"pipelines": viewing.outlines_of(part)[:LISTED_PIPELINES], "counts": viewing.counts_of(part)}


def graph(store: Store, ids: Collection[str], target: str | None, column: str | None, at: str | None) -> dict[str, Any]:
    """These pipelines or nodes and the target, with their surroundings and their resolved columns."""

    def ask(queries: GraphQueries) -> dict[str, Any]:
        found = None if target is None else find_target(queries, target, column)
        part = viewing.read_part(queries, ids if found is None else [*ids, found.id])
        return content(part, {} if found is None else _columns_of_target(queries, part, found))

    with using(store) as workspace:
        return _dated(workspace, at, ask)


def _columns_of_target(
    queries: GraphQueries, part: viewing.GraphPart, target: FoundTarget
) -> dict[str, list[ShownColumn]]:
    """Those that the part may not show: what other readers name in a table, and a traced one that no file names."""
    if target.is_pipeline or part.nodes[target.id].kind == "exposure":
        return {}
    columns = describe(queries, target.id)["columns"] if part.nodes[target.id].label == DATASET else []
    if target.column not in (None, UNKNOWN):
        columns.append(named_column(target.id, str(target.column)))
    return {target.id: columns}


def tags(store: Store, at: str | None) -> dict[str, Any]:
    with using(store) as workspace:
        return _dated(workspace, at, lambda queries: {"tags": sorted({tag.lower() for tag in queries.known_tags()})})


def tagged(store: Store, tag: str, at: str | None) -> dict[str, Any]:
    """All that has a tag or removes it, and which of their pipelines read from which."""
    with using(store) as workspace:
        today = workspace.database.read(lambda tx: viewing.read_tag_setters(tx, tag)) if at is None else []

        def ask(queries: GraphQueries) -> dict[str, Any]:
            setters = today if at is None else viewing.tag_setters_of(queries.whole_graph(), tag)
            rows = tagged_rows(queries, tag, setters)
            return {"rows": rows, "reads": queries.pipelines_read({id_ for row in rows for id_ in row["pipelines"]})}

        return _dated(workspace, at, ask) | _gaps(workspace, at)


def changes(store: Store, ids: Collection[str], revision: int | None) -> dict[str, list[Any]]:
    with using(store) as workspace:
        return workspace.database.read(lambda transaction: recent_changes(transaction, ids, revision))


def search(store: Store, words: str, at: str | None) -> dict[str, Any]:
    """The best matches of `search`, after what the words name as a target. That may be a column that passes a step."""
    with using(store) as workspace:
        found = workspace.database.read(lambda transaction: listing.search(transaction, words))
        named, _ = ask_at(workspace, at, lambda queries: _named(queries, words, may_be_two=not found))
    matches = list({match["id"]: match for match in [*named, *found]}.values())
    listed = [{**match, "printedId": readable(match["id"])} for match in matches[:LISTED_MATCHES]]
    return {"matches": listed, "count": len(matches)}


def _named(queries: GraphQueries, words: str, may_be_two: bool) -> list[Match]:
    """What the text means as a target, such as `orders.amount`, or as an asset and a column in either order."""
    texts = [words.strip()] if {".", "#", "/"} & set(words) else []
    if may_be_two and len(parts := words.split()) == 2:
        texts += ["#".join(parts), "#".join(reversed(parts))]
    for text in texts:
        try:
            target = find_target(queries, text)
        except UnknownTarget:
            continue
        if target.column is None:
            shown = describe(queries, target.id)
            return [_match(target.id, shown["name"], shown["type"])]
        known = list_columns(queries.graph([target.id], Extent.READERS), target.id)
        if known.unknown_tags is not None or any(answers_to(name, target.column) for name in known.tags):
            return [_match(column_id(target.id, target.column), target.column, "column")]
    return []


def _match(id_: str, name: str, type: str) -> Match:
    return {"id": id_, "name": name, "type": type, "owner": None, "description": None}


def _gaps(workspace: Workspace, at: str | None) -> dict[str, Any]:
    """The gaps that concern every answer."""
    stale_after = workspace.settings.stale_after
    return _dated(workspace, at, lambda queries: {"gaps": find_gaps(queries, (), (), stale_after)})


def _dated(workspace: Workspace, at: str | None, question: Callable[[GraphQueries], dict[str, Any]]) -> dict[str, Any]:
    answer, stamp = ask_at(workspace, at, question)
    return {**answer, "at": stamp}
