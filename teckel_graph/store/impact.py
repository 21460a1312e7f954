"""What breaks, and what feeds it: the nodes that a question reaches, and what may be missing."""

from __future__ import annotations

from datetime import timedelta

from teckel_graph.questions.checks import checks_on
from teckel_graph.questions.reach import PathEnd, beyond, own_nodes, path_between
from teckel_graph.results import Consumer, Gap, Impact, ListedCheck, Owned, Reached, Route
from teckel_graph.store.column_impact import check_column, follow_column, search_column
from teckel_graph.store.gaps import find_gaps
from teckel_graph.store.lookups import describe
from teckel_graph.store.queries import Extent, GraphQueries
from teckel_graph.store.targets import FoundTarget


def first_questions(queries: GraphQueries, target: str, column: str | None, upstream: bool, values_only: bool) -> None:
    """Asks what an impact can ask before its target is resolved. A store answers all of it at once."""
    queries.existing([target])
    queries.named(target)
    queries.settings()
    queries.syncs()
    queries.unresolved()
    queries.unlocated()
    queries.pipeline_gaps()
    if column is not None and "://" in target:  # that is most likely an id already
        search_column(queries, target, column, upstream, values_only)


def impact(
    queries: GraphQueries,
    target: FoundTarget,
    stale_after: timedelta,
    upstream: bool = False,
    depth: int | None = None,
    values_only: bool = False,
) -> Impact:
    answer: Impact = {
        "target": target.id,
        "direction": "upstream" if upstream else "downstream",
        "nodes": [],
        "truncated": False,
        "consumers": [],
        "checks": [],
        "gaps": [],
    }
    starts = _start_nodes(queries, target, upstream)
    if target.is_pipeline:
        graph = queries.graph([target.id], Extent.UPSTREAM if upstream else Extent.DOWNSTREAM)
        answer["nodes"], answer["is_pipeline"] = beyond(graph, starts, upstream), True
    elif target.column is not None:
        follow_column(queries, answer, target.column, values_only)
    else:  # one hop more shows whether any is cut off
        answer["nodes"] = queries.reached(target.id, upstream, depth + 1 if depth else None)
    if values_only:
        answer["values_only"] = True
    if depth is not None:
        _cut(answer, depth)
    ids = {*starts, *(node["id"] for node in answer["nodes"])}
    datasets = [*starts, *(node["id"] for node in answer["nodes"] if node["type"] == "dataset")]
    exposures = [node["id"] for node in answer["nodes"] if node["type"] == "exposure"]

    def surroundings(asked: GraphQueries) -> tuple[list[ListedCheck], list[Gap], list[Consumer]]:
        checks = checks_on(asked.graph_with_checks(ids), ids) if target.column is None else answer["checks"]
        return checks, find_gaps(asked, ids, datasets, stale_after, upstream), asked.consumers(exposures)

    answer["checks"], gaps, answer["consumers"] = queries.at_once(surroundings)
    answer["gaps"] += gaps
    return answer


def owners(queries: GraphQueries, answer: Impact) -> list[Owned]:
    """What an impact hits, by owner. What has no owner comes last."""
    ids = [node["id"] for node in answer["nodes"] if node["type"] != "dataset"]
    ids += (consumer["pipeline"] for consumer in answer["consumers"] if consumer["pipeline"])
    return queries.by_owner(ids)


def route(queries: GraphQueries, start: FoundTarget, end: FoundTarget) -> Route:
    for target in (start, end):
        if target.column is not None:
            check_column(describe(queries, target.id), target.column)
    path = _path(queries, start, end)
    back = [] if path else _path(queries, end, start)
    answer = Route(start=start.id, end=end.id, found=bool(path or back), reversed=bool(back), path=path or back)
    if start.column is not None:
        answer["start_column"] = start.column
    if end.column is not None:
        answer["end_column"] = end.column
    return answer


def _path(queries: GraphQueries, source: FoundTarget, sink: FoundTarget) -> list[Reached]:
    if not any(end.is_pipeline or end.column is not None for end in (source, sink)):
        return queries.path(source.id, sink.id)
    first = PathEnd(_start_nodes(queries, source, upstream=False), source.column)
    last = PathEnd(_start_nodes(queries, sink, upstream=True), sink.column)
    extent = Extent.UPSTREAM if source.column is None else Extent.READERS
    return path_between(queries.graph([source.id, sink.id], extent), first, last)


def _start_nodes(queries: GraphQueries, target: FoundTarget, upstream: bool) -> list[str]:
    if target.is_pipeline:
        return own_nodes(queries.graph([target.id]), queries.pipeline(target.id), upstream)
    return [target.id]


def _cut(answer: Impact, depth: int) -> None:
    kept = [node for node in answer["nodes"] if node["depth"] <= depth]
    answer["truncated"] = len(kept) < len(answer["nodes"])
    answer["nodes"] = kept
    if "columns" in answer:
        ids = {answer["target"], *(node["id"] for node in kept)}
        answer["columns"] = [column for column in answer["columns"] if column["asset"] in ids]
        answer["steering"] = [use for use in answer["steering"] if use["step"] in ids]
        answer["checks"] = [row for row in answer["checks"] if not ids.isdisjoint((row["asset"], row["reference"]))]
