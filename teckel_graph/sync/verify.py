"""`verify`: says how the store differs from what its declarations give (`rebuild.py`), and repairs it."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from teckel_graph.diagnostics import Diagnostic, InvalidInput, UnfinishedWrite
from teckel_graph.graph import LABELS, PIPELINE, Graph, GraphSettings
from teckel_graph.graph.delta import Delta, compare
from teckel_graph.graph.properties import differences
from teckel_graph.lineage import RULES
from teckel_graph.model.pipeline import Pipeline
from teckel_graph.results import Verification
from teckel_graph.store import journal, records, revisions, source_settings, writer
from teckel_graph.store.connection import is_refused_write
from teckel_graph.store.database import Database, Transaction
from teckel_graph.store.graph_reader import read_ids
from teckel_graph.sync.commit import commit
from teckel_graph.sync.proposal import Proposal
from teckel_graph.sync.rebuild import rebuild
from teckel_graph.sync.selection import Selection
from teckel_graph.sync.sources import author_of

_MISSING, _UNDECLARED = "it is missing", "no pipeline declares it"
_STORE = "store"  # in place of a node's id, for a fault of the whole store


def verify(database: Database, repair: bool, lock_timeout: float) -> Verification:
    store = database.connection.address.label
    try:
        if repair:
            return database.write(partial(_verify, store=store, repair=True), lock_timeout)
        return database.read_finished(partial(_verify, store=store, repair=False))
    except UnfinishedWrite as error:
        if not repair:
            return database.read(partial(_unfinished, store=store))
        # Were it kept, a write that the server will never take would block all others.
        if is_refused_write(error.__cause__):
            return database.write(partial(_take_back, store=store), lock_timeout, finish=False)
        raise


def _verify(transaction: Transaction, store: str, repair: bool) -> Verification:
    ids = {origin.id for origin in records.origins(transaction)}
    is_outdated = transaction.state.get("rules", RULES) < RULES
    if is_outdated:
        # All that can be checked of a graph that earlier rules built is that it has each pipeline, and no other.
        stored = set(read_ids(transaction, PIPELINE))
        faults = [(id_, _MISSING) for id_ in ids - stored] + [(id_, _UNDECLARED) for id_ in stored - ids]
        if not repair:
            return _result(store, len(ids), _stored_nodes(transaction), faults) | {"outdated": True}

    delta, nodes = rebuild(transaction, ids, partial(_declared, transaction), _settings(transaction))
    if not is_outdated:
        faults = list(_faults(delta))
    if repair and delta:
        sources = records.source_records(transaction)
        by_source = source_settings.stored_settings(sources)
        logged = compare(_traced(delta.before), _traced(delta.after))
        proposal = Proposal(Selection(), logged, sources, by_source, source_settings.union(by_source), {}, {}, [])
        commit(transaction, proposal, author_of("verify", Path.cwd()), allow_untag=True, repair=delta)
    return _result(store, len(ids), nodes, faults) | {"repaired": repair and bool(delta)}


def _unfinished(transaction: Transaction, store: str) -> Verification:
    faults = [(_STORE, "a write is unfinished, so its links and tags were not checked")]
    return _result(store, len(records.origins(transaction)), _stored_nodes(transaction), faults)


def _take_back(transaction: Transaction, store: str) -> Verification:
    """Makes the store what it was before its unfinished write. That makes no revision, and leaves no history."""
    if not transaction.state.get("unfinishedWrite"):
        return _verify(transaction, store, repair=True)
    revision = transaction.state["revision"]

    def declared(ids: Collection[str]) -> Iterator[tuple[Pipeline, int]]:
        for text in revisions.declarations_at(transaction, revision, ids).values():
            yield Pipeline.from_json(text), len(text)

    ids = revisions.pipelines_at(transaction, revision)
    delta, nodes = rebuild(transaction, ids, declared, _settings(transaction), in_parts=False)
    # What goes comes first, as the server may be short of room.
    journal.undo_records(transaction)
    writer.apply(transaction, Delta(delta.before, delta.after, removed=delta.removed))
    writer.apply(transaction, replace(delta, removed=[]))
    faults = [(_STORE, "the server refuses to finish a write, so that write is taken back")]
    return _result(store, len(ids), nodes, faults) | {"repaired": True}


def _result(store: str, pipelines: int, nodes: int, faults: list[tuple[str, str]]) -> Verification:
    return {
        "store": store,
        "ok": not faults,
        "outdated": False,
        "repaired": False,
        "pipelines": pipelines,
        "nodes": nodes,
        "faults": [{"id": id_, "fault": fault} for id_, fault in sorted(faults)],
    }


def _settings(transaction: Transaction) -> GraphSettings:
    return source_settings.union(source_settings.stored_settings(records.source_records(transaction)))


def _stored_nodes(transaction: Transaction) -> int:
    return sum(1 for label in LABELS for _ in read_ids(transaction, label))


def _declared(transaction: Transaction, ids: Collection[str]) -> Iterator[tuple[Pipeline, int]]:
    for id_, text in records.each_declaration(transaction, ids):
        try:
            yield Pipeline.from_json(text), len(text)
        except (ValueError, KeyError):
            [origin] = records.origins_by_id(transaction, [id_])
            remedy = "delete its TeckelDeclaration node, run verify --repair, and ingest the file again"
            message = f"the stored declaration of {id_} is damaged"
            raise InvalidInput([Diagnostic("error", "E-X-DAMAGE", message, origin.file, None, remedy)]) from None


def _traced(graph: Graph) -> Graph:
    """A graph without its inferred columns, of which the log says nothing."""
    return {
        id_: replace(node, edges=[edge for edge in node.edges if not edge.properties.get("inferred")])
        for id_, node in graph.items()
        if not node.properties.get("inferred")
    }


def _faults(delta: Delta) -> Iterator[tuple[str, str]]:
    yield from ((id_, _MISSING) for id_ in delta.added)
    yield from ((id_, _UNDECLARED) for id_ in delta.removed)
    for id_ in delta.changed:
        for key, (stored, right) in differences(delta.before[id_].properties, delta.after[id_].properties).items():
            yield id_, f"{key} is {stored!r}, and should be {right!r}"
        extra, missing = delta.edge_changes(id_)
        yield from ((id_, f"{edge.type} to {edge.target} should not be there as it is") for edge in extra)
        yield from ((id_, f"{edge.type} to {edge.target} is missing") for edge in missing)
