"""What a proposal would change, whom it reaches, and whether it is safe."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import timedelta

from teckel_graph.graph import ASSET, COLUMN_LABELS, DATASET, EXPOSURE, all_tags
from teckel_graph.results import Gap
from teckel_graph.review.changes import changed_for_readers, changes_of, tag_changes
from teckel_graph.review.comparison import BreakingChange, Comparison
from teckel_graph.review.data import DataComparison
from teckel_graph.review.owners import find_hits, owners_to_tell
from teckel_graph.review.picture import reach
from teckel_graph.review.results import VERDICTS, DataChange, Diff, EditInWords, Reason, Verdict
from teckel_graph.review.tag_spreads import tag_spreads
from teckel_graph.review.unconfirmed_columns import unconfirmed_columns, unconfirmed_gaps
from teckel_graph.review.verdict import breaking_changes, schema_changes
from teckel_graph.settings import Settings
from teckel_graph.store.database import Transaction
from teckel_graph.store.gaps import unresolved_gap
from teckel_graph.store.places import located
from teckel_graph.store.view import StoreView
from teckel_graph.sync.messages import messages
from teckel_graph.sync.proposal import Proposal
from teckel_graph.traversal.assets import downstream
from teckel_graph.traversal.lookup import Place


def diff(transaction: Transaction, proposal: Proposal, source: str, settings: Settings) -> Diff:
    delta = proposal.delta
    comparison = Comparison(StoreView(transaction), delta)
    before, after = comparison.before, comparison.after
    changes = changes_of(delta)
    retagged = tag_changes(delta, (ASSET, DATASET, EXPOSURE))
    retagged_columns = tag_changes(delta, COLUMN_LABELS)
    schemas = schema_changes(comparison)
    unconfirmed = list(unconfirmed_columns(comparison, schemas, settings.unconfirmed_columns == "unknown"))
    breaking = breaking_changes(comparison, schemas, proposal, unconfirmed) if changes else []
    data = DataComparison(before, after, delta)
    data_changes = _data_changes(after, data, breaking)
    spreads = tag_spreads(comparison)
    hits = find_hits(comparison, schemas, breaking, data_changes, spreads)

    altered = changed_for_readers(changes, (item["id"] for item in retagged), (item["id"] for item in retagged_columns))
    reached = (
        _readers_downstream(before, altered) | _readers_downstream(after, altered) | {item.node for item in breaking}
    )
    affected = sorted(reached.difference(id_ for id_ in delta.added if not comparison.former(id_)))
    had, has = before.places(reached), after.places(reached)
    places = {id_: has[id_] or had[id_] for id_ in reached}
    exposures = [id_ for id_ in affected if any(place.type == "exposure" for place in places[id_])]
    consumers = {
        id_ for node in (before.nodes(exposures) | after.nodes(exposures)).values() for id_ in after.consumers(node)
    }

    touched = {*altered, *affected}
    datasets = [id_ for id_ in touched if not places.get(id_)]

    reasons = _reasons(breaking, places)
    least: Verdict = "safe" if changes else "none"
    return {
        "verdict": reasons[0]["verdict"] if reasons else least,
        "reasons": reasons,
        "source": source,
        "changes": changes,
        "edits": _edits(data),
        "data_changes": data_changes,
        "tag_spreads": spreads,
        "reach": reach(comparison, changes, hits, data_changes),
        "tag_changes": retagged,
        "column_tag_changes": retagged_columns,
        "dataset_tag_changes": tag_changes(delta, (DATASET,), all_tags),
        "untagged": dict(sorted(proposal.untagged.items())),
        "affected": affected,
        "pipelines": sorted(consumers.union(place.pipeline for id_ in affected for place in places[id_])),
        "exposures": exposures,
        "owners": owners_to_tell(comparison, hits),
        "gaps": [*_gaps(comparison, touched, datasets, settings.stale_after), *unconfirmed_gaps(unconfirmed)],
        "diagnostics": messages(proposal.diagnostics),
    }


def _readers_downstream(view: StoreView, ids: Collection[str]) -> set[str]:
    """All that depends on any of these nodes. That includes one of them only if it depends on one of them."""
    view.read_overlay_readers()
    return set(downstream(view, (reader for readers in view.readers(ids).values() for reader in readers)))


def _reasons(breaking: Iterable[BreakingChange], places: Mapping[str, list[Place]]) -> list[Reason]:
    """The reasons for the verdict: the worst first, and one for each pipeline that shares the node."""
    nowhere: Sequence[Place | None] = [None]  # No pipeline declares a dataset.
    distinct = sorted(
        dict.fromkeys(breaking), key=lambda item: (-VERDICTS.index(item.verdict), item.node, item.message)
    )
    return [
        {
            "verdict": item.verdict,
            "node": item.node,
            "column": item.column,
            "message": item.message,
            "pipeline": place.pipeline if place else None,
            "owner": place.owner if place else None,
            **(located(place.source, place.file, place.line) if place else located()),
        }
        for item in distinct
        for place in places[item.node] or nowhere
    ]


def _data_changes(view: StoreView, data: DataComparison, breaking: Collection[BreakingChange]) -> list[DataChange]:
    """The data changes with their places. A dropped column that breaks a reader is told as that."""
    missed = {item.column.lower() for item in breaking if item.column and item.verdict == "breaking"}
    changes = data.data_changes(edit for edit in data.edits if edit.kind != "removed" or edit.name not in missed)
    places = view.places([change["asset"] for change in changes])
    for change in changes:
        own = places[change["asset"]]
        where = located(own[0].source, own[0].file, own[0].line) if own else located()
        change["source"], change["file"], change["line"] = where["source"], where["file"], where["line"]
    return changes


def _edits(data: DataComparison) -> list[EditInWords]:
    distinct = dict.fromkeys(edit._replace(at="", name=None) for edit in data.edits)
    return [
        {"kind": edit.kind, "asset": edit.asset, "column": edit.column, "before": edit.before, "after": edit.after}
        for edit in distinct
    ]


def _gaps(comparison: Comparison, ids: Collection[str], datasets: list[str], stale_after: timedelta) -> list[Gap]:
    """The gaps of the store, with the unresolved references as they would be."""
    after = comparison.after
    gaps = [
        gap
        for gap in comparison.gaps(ids, sorted(datasets), stale_after)
        if gap["kind"] != "unresolved-reference"
        and (gap["kind"] != "unresolved-location" or after.nodes([gap["id"]]).keys())
    ]
    missing = [node.id for node in after.candidates("unresolved", [ASSET]) if node.properties["type"] == "unresolved"]
    gaps += (unresolved_gap(id_, readers) for id_, readers in after.readers(missing).items())
    if not (after.transaction.state.get("revision") or comparison.delta.before):
        message = "the store is empty, so no reader is known"
        gaps.append({"kind": "empty-store", "id": "", "message": message, "nodes": []})
    return gaps
