"""Collects every way in which a proposal breaks something, or may. A proposal with none is safe."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from teckel_graph.diagnostics import Diagnostic, MissingColumn
from teckel_graph.graph import ASSET, COLUMN_LABELS, DATASET, owner_of
from teckel_graph.graph.properties import Trait, differences, having
from teckel_graph.review.broken_columns import broken_columns, describe_dropped, is_opaque
from teckel_graph.review.broken_links import broken_links, hidden_readers, untraced_table_readers, withdrawn_outputs
from teckel_graph.review.comparison import BreakingChange, Comparison, breaks, may_break, name_of
from teckel_graph.review.failures import failures
from teckel_graph.review.moved_names import moved_names
from teckel_graph.review.schema_changes import SchemaChanges
from teckel_graph.review.unconfirmed_columns import UnconfirmedColumn, doubtful_columns
from teckel_graph.store import source_settings
from teckel_graph.sync.catalog import PipelineCatalog
from teckel_graph.sync.plan import plan
from teckel_graph.sync.proposal import Proposal
from teckel_graph.traversal.assets import downstream

_SCHEMA_PROPERTIES = having(Trait.SCHEMA)


def schema_changes(comparison: Comparison) -> SchemaChanges:
    return SchemaChanges(comparison, _reshaped(comparison))


def breaking_changes(
    comparison: Comparison, schemas: SchemaChanges, proposal: Proposal, unconfirmed: list[UnconfirmedColumn]
) -> list[BreakingChange]:
    """All that breaks, or may. Where a step surely breaks on a column, a doubt about that column is left out."""
    found = [*_all_breaking_changes(comparison, schemas, proposal), *doubtful_columns(unconfirmed)]
    broken = {(item.node, item.column) for item in found if item.verdict == "breaking" and item.column}
    return [item for item in found if item.verdict == "breaking" or (item.node, item.column) not in broken]


def _all_breaking_changes(
    comparison: Comparison, schemas: SchemaChanges, proposal: Proposal
) -> Iterator[BreakingChange]:
    withdrawn = withdrawn_outputs(comparison)
    yield from broken_links(comparison, withdrawn)
    failing = list(failures(comparison, schemas))
    yield from failing
    # Where a step surely fails, a doubt about its columns as a whole says no more.
    broken = {item.node for item in failing if item.verdict == "breaking"}
    yield from (item for item in broken_columns(comparison, schemas) if item.column or item.node not in broken)
    yield from moved_names(comparison.delta)
    yield from _missing_in_closed_schemas(comparison, proposal)
    yield from _edited_opaque_steps(comparison)
    losing = [(comparison.before[id_], "its rows") for id_ in withdrawn]
    for id_, node in comparison.after.nodes(sorted(schemas.of)).items():
        lost = describe_dropped(schemas.of[id_])
        if lost and node.properties["type"] == "output" and comparison.former(id_):
            losing.append((node, lost))
    yield from hidden_readers(comparison, losing)
    yield from untraced_table_readers(comparison)


def _reshaped(comparison: Comparison) -> set[str]:
    """The assets whose columns may differ by their own change, or as what they read has other writers."""
    delta = comparison.delta
    ids = {*delta.added, *delta.removed}
    for id_ in delta.changed:
        old, new = delta.before[id_].properties, delta.after[id_].properties
        if not _SCHEMA_PROPERTIES.isdisjoint(differences(old, new)) or any(delta.edge_changes(id_)):
            ids.add(id_)
    nodes = [delta.after.get(id_) or delta.before[id_] for id_ in ids]
    readers = comparison.after.readers([node.id for node in nodes if node.label == DATASET])
    owners = (owner_of(node.id) for node in nodes if node.label in COLUMN_LABELS)
    return {*(n.id for n in nodes if n.label == ASSET), *owners, *(id_ for own in readers.values() for id_ in own)}


def _missing_in_closed_schemas(comparison: Comparison, proposal: Proposal) -> Iterator[BreakingChange]:
    """A step that names a column which is not there leaves no node for it, only a warning. Is that warning new?"""
    delta = comparison.delta
    warned = [(id_, w) for id_, warnings in proposal.warnings.items() for w in warnings if isinstance(w, MissingColumn)]
    earlier: Mapping[str, list[Diagnostic]] = proposal.earlier_warnings or {}
    stored = sorted({pipeline for pipeline, _ in warned if pipeline in delta.before})
    if stored and proposal.earlier_warnings is None:
        settings = source_settings.union(source_settings.stored_settings(proposal.sources))
        earlier = plan(PipelineCatalog(comparison.before.transaction, {}, {}, settings), stored).warnings
    known = {(id_, warning.message) for id_ in stored for warning in earlier.get(id_, ())}
    for pipeline, warning in warned:
        is_step = delta.after[warning.asset].properties["type"] == "transformation"
        if is_step and (pipeline, warning.message) not in known:
            yield breaks(warning.asset, warning.message, warning.column)


def _edited_opaque_steps(comparison: Comparison) -> Iterator[BreakingChange]:
    """What such a step makes is not known, so neither is what its edit does to those who already depend on it."""
    after, delta = comparison.after, comparison.delta
    for id_ in sorted([*delta.added, *delta.changed]):
        step = delta.after[id_]
        if step.properties.get("type") != "transformation" or not is_opaque(after, step):
            continue
        old = comparison.former(id_)
        if old and old.properties["definition"] == step.properties["definition"]:
            continue
        if _has_outside_reader(comparison, id_):
            yield may_break(id_, f"others depend on {name_of(step)}, whose columns cannot be worked out")


def _has_outside_reader(comparison: Comparison, step: str) -> bool:
    """Whether an exposure or another pipeline, which was there before, lies downstream."""
    after = comparison.after
    own = {place.pipeline for place in after.places([step])[step]}
    for id_, places in after.places(downstream(after, [step])).items():
        if any(place.type == "exposure" or place.pipeline not in own for place in places) and comparison.former(id_):
            return True
    return False
