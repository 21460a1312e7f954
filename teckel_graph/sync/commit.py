"""Turns a proposal into the statements of a write, inside the writer's transaction."""

from __future__ import annotations

from dataclasses import asdict

from teckel_graph.changelog import log
from teckel_graph.changelog.entries import entries_of
from teckel_graph.diagnostics import Diagnostic, InvalidInput
from teckel_graph.graph.delta import Delta
from teckel_graph.lineage import RULES
from teckel_graph.store import past_links, records, revisions, source_settings, writer
from teckel_graph.store.transaction import Transaction
from teckel_graph.sync.inferred_columns import with_inferred_columns
from teckel_graph.sync.proposal import Proposal
from teckel_graph.sync.sources import Author


def commit(
    transaction: Transaction, proposal: Proposal, author: Author, allow_untag: bool, repair: Delta | None = None
) -> bool:
    """Writes a proposal as the next revision. Returns False where it changes nothing, and so makes no revision.

    A `repair` is the delta to write, with its inferred columns, for a store whose own cannot be trusted.
    """
    stored_rules = transaction.state.get("rules", RULES)
    if stored_rules > RULES:
        text = "a newer teckel-graph has written this store, and this one would undo its corrections"
        raise InvalidInput([Diagnostic("error", "E-X-FORMAT", text, suggestion="upgrade teckel-graph")])
    if proposal.untagged and not allow_untag:
        raise InvalidInput(untagging_errors(proposal))
    selection, delta = proposal.selection, proposal.delta
    stored = source_settings.stored_settings(proposal.sources)
    new_settings = {source: own for source, own in proposal.by_source.items() if own != stored.get(source, {})}
    if not (delta or repair or selection.changes or new_settings or stored_rules != RULES):
        records.put_declarations(transaction, (), selection.declarations)  # only their files' fingerprints are new
        return False
    written = repair or with_inferred_columns(transaction, delta)
    revisions.begin_next(transaction, RULES)
    # A repair restores what was always right, and no link of earlier rules is looked up. The past is found from
    # today's graph and these records, so they are written before the graph changes.
    if (selection.changes or new_settings) and stored_rules == RULES:
        past_links.record_changes(transaction, delta)
    writer.apply(transaction, written)
    records.put_declarations(transaction, selection.stored, selection.declarations)
    for source, settings in new_settings.items():
        revisions.append_settings(transaction, source, settings)
    log.append(
        transaction, asdict(author) | {"rules": RULES}, entries_of(delta, selection.changes, stored_rules != RULES)
    )
    return True


def untagging_errors(proposal: Proposal) -> list[Diagnostic]:
    remedy = "declare it under [dataset_tags] in the settings if the data is still there, or pass --allow-untag"
    return [
        Diagnostic("error", "E-X-UNTAG", f"{dataset} would lose the protected tag {', '.join(tags)}", suggestion=remedy)
        for dataset, tags in sorted(proposal.untagged.items())
    ]
