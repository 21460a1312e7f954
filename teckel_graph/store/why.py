"""Why a node or column has a tag, or lacks it."""

from __future__ import annotations

from teckel_graph.diagnostics import did_you_mean
from teckel_graph.graph import owner_of
from teckel_graph.results import Cause, Gap, Why
from teckel_graph.store.column_impact import check_column
from teckel_graph.store.gaps import possible_match_gaps, unread_code_gaps
from teckel_graph.store.lookups import describe
from teckel_graph.store.places import located
from teckel_graph.store.queries import Extent, GraphQueries, TagQuestion
from teckel_graph.store.table_tags import TableTags

_DOUBTS = {
    "unresolved-reference": "which no ingested pipeline declares",
    "unresolved-location": "whose location is not resolved",
}


def explain(queries: GraphQueries, target: str, tag: str, column: str | None) -> Why:
    shown = describe(queries, target)
    gaps = check_column(shown, column) if column is not None else []
    holds_no_columns = shown["type"] in ("dataset", "exposure")

    graph = queries.graph([target], Extent.READERS)

    def causes(question: TagQuestion) -> list[Cause]:
        proofs = queries.tag_proofs(question, target, tag, column)
        declared = [owner_of(proof.id) if proof.kind == "column" else proof.id for proof in proofs]
        places = graph.places(declared)
        return [
            {
                "id": id_,
                "kind": kind,
                "path": [*path, target] if holds_no_columns and path[-1] != target else path,
                "certain": certain,
                **next((located(place.source, place.file, place.line) for place in places[node]), located()),
            }
            for (id_, kind, path, certain), node in zip(proofs, declared, strict=True)
        ]

    origins = causes(TagQuestion.WHY) if column is None else []
    # An asset that has the tag as a whole is explained by that alone.
    by_columns = causes(TagQuestion.WHY_COLUMN) if not origins or shown["type"] == "dataset" else []
    is_only_in_columns = column is None and shown["type"] != "dataset" and not origins
    origins += by_columns
    if origins or shown["type"] == "dataset":
        by_source = queries.settings()
        origins = TableTags(graph, by_source, tag).origins(target, column, origins)
    removals = (
        causes(TagQuestion.WHY_NOT if column is None else TagQuestion.WHY_NOT_COLUMN)
        if is_only_in_columns or not origins
        else []
    )
    if is_only_in_columns:
        still_on = sorted({cause["path"][-2 if holds_no_columns else -1] for cause in by_columns})
    else:
        has_as_a_whole = tag.lower() in map(str.lower, shown["tags"] + shown.get("readerTags", []))
        still_on = [target] if has_as_a_whole and not origins else []
    if not (origins or removals or still_on):
        gaps += _unknown_tag(queries, tag)
    if not origins:
        gaps += _unresolved_upstream(queries, target) + _possible_sources(queries, target)
    return {
        "target": target,
        "column": column,
        "tag": tag,
        "has_tag": bool(origins),
        "origins": origins,
        "removed_at": [removal["id"] for removal in removals],
        "removals": removals,
        "still_on": still_on,
        "gaps": gaps,
    }


def _unknown_tag(queries: GraphQueries, tag: str) -> list[Gap]:
    """A misspelt tag must not pass for one that is absent."""
    known = queries.known_tags()
    if tag.lower() in map(str.lower, known):
        return []
    message = "; ".join(filter(None, [f"nothing in the store has the tag '{tag}'", did_you_mean(tag, known)]))
    return [{"kind": "unknown-tag", "id": tag, "message": message, "nodes": []}]


def _possible_sources(queries: GraphQueries, target: str) -> list[Gap]:
    """The tag may come from a table that something upstream knows by another name, or through unread code."""
    datasets = queries.tables_upstream(target)
    gaps = list(possible_match_gaps(queries, set(datasets), datasets, upstream=True))
    if queries.pipeline_gaps():
        upstream = queries.reached(target, upstream=True)
        tables = [target, *(node["id"] for node in upstream if node["type"] == "dataset")]
        gaps += unread_code_gaps(queries, [node["id"] for node in upstream], tables)
    return gaps


def _unresolved_upstream(queries: GraphQueries, target: str) -> list[Gap]:
    return [
        {"kind": kind, "id": id_, "message": f"the tag may come from {id_}, {_DOUBTS[kind]}", "nodes": []}
        for id_, kind in queries.unresolved_upstream(target).items()
    ]
