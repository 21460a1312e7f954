"""Gaps: the reasons why an answer that looks complete may not be."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable, Iterator
from datetime import UTC, datetime, timedelta

from teckel_graph.locations.possible_matches import match_key, possible_matches
from teckel_graph.locations.warehouses import unknown_warehouse_of
from teckel_graph.results import Gap
from teckel_graph.store.queries import GraphQueries, MatchCandidate, NestedDataset, Unlocated

UNFINISHED_WRITE = "unfinished-write"


def find_gaps(
    queries: GraphQueries,
    affected: Collection[str],
    datasets: Collection[str],
    stale_after: timedelta,
    upstream: bool = False,
) -> list[Gap]:
    """Why an answer may be incomplete. `affected` are its ids, and `datasets` those of them that may be datasets."""
    return [
        *unfinished_write_gaps(queries),
        *_sources(queries, stale_after),
        *_references(queries),
        *_locations(queries.unlocated(), affected, upstream),
        *unread_code_gaps(queries, affected, datasets),
        *_unknown_warehouses(datasets),
        *_nested(queries.nested_datasets(list(datasets)), affected, upstream),
        *possible_match_gaps(queries, affected, datasets, upstream),
    ]


def dataset_questions(queries: GraphQueries, datasets: Collection[str]) -> None:
    """Asks what `find_gaps` asks about these datasets."""
    queries.nested_datasets(list(datasets))
    list(possible_match_gaps(queries, (), datasets, upstream=False))


def unfinished_write_gaps(queries: GraphQueries) -> list[Gap]:
    """The one gap that every answer may have, while the store is between two commits of a write."""
    if (revision := queries.unfinished_revision()) is None:
        return []
    message = f"the write of r{revision} is under way, or died part-way; if it died, any ingest finishes it"
    return [_gap(UNFINISHED_WRITE, f"r{revision}", message)]


def possible_match_gaps(
    queries: GraphQueries, affected: Collection[str], datasets: Collection[str], upstream: bool
) -> Iterator[Gap]:
    """The datasets outside an answer that may be one of those inside it, and are read, or `upstream` written."""
    if not (keys := set(filter(None, map(match_key, datasets)))):
        return
    rows = {row.id: row for row in queries.match_candidates(keys)}
    inside = set(datasets)
    for match in possible_matches({id_: row.hosts for id_, row in rows.items()}, involving=inside):
        for own, other in ((match.vague, match.exact), (match.exact, match.vague)):
            users = [user for user in _users(rows[other], upstream) if user not in affected]
            if users and own in inside and other not in affected:
                message = f"{other} may be {own}, because {match.reason}; if so, add the alias {match.alias}"
                yield _gap("possible-match", other, message, users)


def unread_code_gaps(queries: GraphQueries, affected: Collection[str], datasets: Collection[str]) -> Iterator[Gap]:
    """The gaps that pipelines declare, where they concern these nodes or tables."""
    inside = {*affected, *datasets}
    names = {dataset.rpartition("/")[2].rpartition(".")[2].lower() for dataset in datasets}
    for pipeline in queries.pipeline_gaps():
        assets = inside.intersection(pipeline.assets)
        for gap in json.loads(pipeline.gaps):
            if gap["anywhere"] or assets or not names.isdisjoint(gap["tables"]):
                place = f"{pipeline.file}:{gap['line']}" if gap["line"] else pipeline.file
                yield _gap(gap["kind"], pipeline.id, f"{gap['message']} ({place})", assets)


def unresolved_gap(urn: str, readers: Iterable[str]) -> Gap:
    return _gap("unresolved-reference", urn, f"{urn} is read, and no ingested pipeline declares it", readers)


def is_stale(synced_at: str, stale_after: timedelta) -> bool:
    return datetime.now(UTC) - datetime.fromisoformat(synced_at) > stale_after


def _sources(queries: GraphQueries, stale_after: timedelta) -> Iterator[Gap]:
    for source, synced_at, skipped, unfinished in queries.syncs():
        if unfinished:
            yield _gap("unfinished-sync", source, f"an ingest of source {source} is under way, or died part-way")
        if synced_at is not None and is_stale(synced_at, stale_after):
            yield _gap("stale-source", source, f"source {source} has not synced since {synced_at}")
        if skipped:
            yield _gap("skipped-files", source, f"source {source} has invalid files that were not ingested", skipped)


def _references(queries: GraphQueries) -> Iterator[Gap]:
    """Every unresolved URN in the store, as any may be a misspelling of something that is affected."""
    for id_, ids in queries.unresolved().items():
        yield unresolved_gap(id_, ids)


def _unknown_warehouses(datasets: Collection[str]) -> Iterator[Gap]:
    for server in sorted(set(filter(None, map(unknown_warehouse_of, datasets)))):
        message = f"the server of the tables at {server} is not known; set 'warehouse' under [[dbt]] or [[sql]]"
        yield _gap("unknown-warehouse", server, message)


def _locations(rows: Iterable[Unlocated], affected: Collection[str], upstream: bool) -> Iterator[Gap]:
    """Unknown locations. Downstream, any such input may read what is affected, and anyone may read such an output."""
    for row in {row.id: row for row in rows}.values():
        if (row.id in affected) == (row.type == ("input" if upstream else "output")):
            verb = "reads" if row.type == "input" else "writes"
            where = f"{row.location}, which is not resolved" if row.location else "an unknown location"
            yield _gap("unresolved-location", row.id, f"{row.id} {verb} {where} ({row.file}:{row.line})")


def _nested(rows: Iterable[NestedDataset], affected: Collection[str], upstream: bool) -> Iterator[Gap]:
    for row in rows:
        users = _users(row, upstream)
        if users and row.id not in affected:
            message = f"{row.id} lies {row.place} {row.dataset}, and is {'written' if upstream else 'read'}"
            yield _gap("nested-dataset", row.id, message, users)


def _users(dataset: NestedDataset | MatchCandidate, upstream: bool) -> list[str]:
    return dataset.writers if upstream else dataset.readers


def _gap(kind: str, id_: str, message: str, nodes: Iterable[str] = ()) -> Gap:
    return {"kind": kind, "id": id_, "message": message, "nodes": sorted(set(nodes))}
