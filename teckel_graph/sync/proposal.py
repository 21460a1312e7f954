"""A proposal: all that a write would do to a store. `ingest` commits it, and `diff` and `check` explain it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from teckel_graph.diagnostics import Diagnostic, InvalidInput, has_errors
from teckel_graph.frontends import by_current_rules
from teckel_graph.graph import COLUMN_LABELS, DECLARES, GraphSettings, owner_of
from teckel_graph.graph.delta import Delta, compare
from teckel_graph.lineage import RULES
from teckel_graph.lineage.build import build
from teckel_graph.lineage.datasets import DeclaredDatasetTags
from teckel_graph.locations import normalise
from teckel_graph.model.pipeline import Pipeline
from teckel_graph.store import records, source_settings
from teckel_graph.store.records import SourceRecord
from teckel_graph.store.source_settings import BySource
from teckel_graph.store.transaction import Transaction
from teckel_graph.sync.catalog import PipelineCatalog
from teckel_graph.sync.input_files import InputFiles, Permissions
from teckel_graph.sync.plan import Plan, plan
from teckel_graph.sync.selection import Selection, declared_tags, select
from teckel_graph.sync.settings_reach import reach_of_settings
from teckel_graph.sync.sources import settings_after


@dataclass(slots=True)
class Proposal:
    """What a write would change: the pipelines (`selection`), the graph (`delta`) and the settings.

    `sources` holds each source's stored record, and `by_source` and `settings` the settings after the write.
    `untagged` gives the protected tags that each dataset would lose, and `warnings` those of each pipeline built.
    """

    selection: Selection
    delta: Delta
    sources: dict[str, SourceRecord]
    by_source: BySource
    settings: GraphSettings
    untagged: dict[str, list[str]]
    warnings: dict[str, list[Diagnostic]]
    diagnostics: list[Diagnostic]
    earlier_warnings: dict[str, list[Diagnostic]] | None = None  # set where no store holds the earlier pipelines


def propose(
    transaction: Transaction,
    input_files: InputFiles,
    permissions: Permissions,
    keys: Collection[str] | None = None,
) -> Proposal:
    """Plans the ingest of the files in `keys`, or all. An invalid one raises `InvalidInput` unless told to go on."""
    sources = records.source_records(transaction)
    by_source = settings_after(sources, input_files)
    settings = source_settings.union(by_source)
    selection, catalog = select(transaction, input_files, permissions, settings, keys)
    require_valid(input_files, selection, permissions)
    proposal = _plan(catalog, selection, sources, by_source)
    found = [
        *input_files.settings.warnings,
        *input_files.diagnostics,
        *selection.diagnostics,
        *proposal.diagnostics,
        *_respellings(transaction, selection),
    ]
    proposal.diagnostics = list(map(input_files.as_typed, found))
    return proposal


def propose_removal(transaction: Transaction, ids: Collection[str]) -> Proposal:
    sources = records.source_records(transaction)
    by_source = source_settings.stored_settings(sources)
    selection = Selection()
    selection.remove(transaction, ids)
    selection.upgrade(transaction)
    selection.settle_jobs(transaction)
    catalog = PipelineCatalog(transaction, selection.changes, selection.stored, source_settings.union(by_source))
    return _plan(catalog, selection, sources, by_source)


def without_relinking(transaction: Transaction, proposal: Proposal) -> Proposal:
    """The proposal as a review should see it: without what an upgrade of teckel-graph changes in the same write."""
    if transaction.state.get("rules", RULES) == RULES:
        return proposal
    stored = records.declarations(transaction, [origin.id for origin in records.origins(transaction)])
    settings = source_settings.union(source_settings.stored_settings(proposal.sources))
    relinked = build([by_current_rules(Pipeline.from_json(text)) for text in stored.values()], settings)
    changes = {id_: new for id_, new in proposal.selection.changes.items() if id_ not in proposal.selection.upgraded}
    selection = replace(proposal.selection, changes=changes)
    return replace(proposal, selection=selection, delta=compare(relinked, proposal.delta.after))


def relative_to(base: Proposal, proposal: Proposal) -> Proposal:
    """A proposal for an empty store, as if that store held what `base` brings. Old warnings are left out."""
    delta = compare(base.delta.after, proposal.delta.after)
    known = {(item.code, item.message) for item in base.diagnostics}
    return replace(
        proposal,
        delta=delta,
        untagged=_lost_protected_tags(delta, base.by_source, proposal.by_source),
        diagnostics=[item for item in proposal.diagnostics if (item.code, item.message) not in known],
        earlier_warnings=base.warnings,
    )


def require_valid(input_files: InputFiles, selection: Selection, permissions: Permissions) -> None:
    diagnostics = [*input_files.diagnostics, *selection.diagnostics]
    if has_errors(diagnostics) and not permissions.keep_going:
        raise InvalidInput(map(input_files.as_typed, diagnostics))


def _plan(
    catalog: PipelineCatalog, selection: Selection, sources: dict[str, SourceRecord], by_source: BySource
) -> Proposal:
    transaction, settings = catalog.transaction, catalog.settings
    stored = source_settings.stored_settings(sources)
    before = source_settings.union(stored)
    diagnostics = []
    if transaction.state.get("rules", RULES) != RULES:
        everything = [origin.id for origin in records.origins(transaction)]
        planned = plan(catalog, everything, {*DeclaredDatasetTags(before).named, *DeclaredDatasetTags(settings).named})
        if everything:
            text = "the rules of teckel-graph have changed, so all pipelines in the store are linked again"
            diagnostics.append(Diagnostic("warning", "E-X-RELINK", text))
    elif before != settings:
        reach = reach_of_settings(catalog, before, stored.keys())
        planned = plan(catalog, reach.pipelines, reach.datasets)
        if not catalog.is_empty:
            text = "the settings that shape the graph have changed, so all that they reach is linked again"
            diagnostics.append(Diagnostic("warning", "E-X-RELINK", text))
    else:
        planned = plan(catalog) if selection.changes else Plan(Delta(), {})

    delta = planned.delta
    untagged = _lost_protected_tags(delta, stored, by_source)
    warnings = {id_: found for id_, found in sorted(planned.warnings.items()) if found}
    touched = {owner_of(id_) if delta.after[id_].label in COLUMN_LABELS else id_ for id_ in delta.changed}
    for id_, found in warnings.items():
        if id_ in selection.changes or not touched.isdisjoint(delta.after[id_].targets(DECLARES)):
            diagnostics += found
    return Proposal(selection, delta, sources, by_source, settings, untagged, warnings, diagnostics)


def _lost_protected_tags(delta: Delta, before: BySource, after: BySource) -> dict[str, list[str]]:
    protected = source_settings.protected_tags(before) | source_settings.protected_tags(after)
    if not protected:
        return {}
    return {
        dataset: lost
        for dataset, tags in delta.lost_dataset_tags().items()
        if (lost := [tag for tag in tags if tag.casefold() in protected - _tags_under_new_id(dataset, delta)])
    }


def _tags_under_new_id(dataset: str, delta: Delta) -> set[str]:
    """A dataset whose id a later release spells otherwise has not lost the tags that it has under the new id."""
    respelt = delta.after.get(normalise(dataset, "", GraphSettings()) or "")
    return set(respelt.properties["allTags"]) if respelt else set()


def _respellings(transaction: Transaction, selection: Selection) -> Iterator[Diagnostic]:
    """New spellings of a tag that differ from another only in case."""
    old = {tag for pipeline in selection.stored.values() for tag in declared_tags(pipeline)}
    changed = [row for row in selection.declarations if row["id"] in selection.changes]
    offered = {tag: row["file"] for row in reversed(changed) for tag in row["spellings"]}
    if not (new := offered.keys() - old):
        return
    files = records.tag_spellings(transaction, without=selection.changes)
    spellings = defaultdict(list)
    for tag in sorted(files.keys() | offered.keys()):
        spellings[tag.casefold()].append(tag)
    for tag in sorted(new):
        for other in spellings[tag.casefold()]:
            if other != tag and (other not in new or other < tag):
                text = f"the tag '{tag}' differs only in case from '{other}' in {files.get(other) or offered[other]}"
                yield Diagnostic("warning", "E-X-TAG", text, offered[tag], None, "removeTags tells them apart; use one")
