"""What the store keeps beside the graph: each pipeline's declaration, and each source's settings and last sync."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from teckel_graph.store import cypher
from teckel_graph.store.database import Transaction
from teckel_graph.store.writer import run_batches


class Origin(NamedTuple):
    """Where a stored pipeline came from. `documents` is how many pipelines that file held."""

    id: str
    source: str
    file: str
    fingerprint: str
    documents: int


def origins_by_file(transaction: Transaction, source: str, files: Collection[str]) -> list[Origin]:
    return [Origin(*row) for row in transaction.run("store/origins-by-file", source=source, files=list(files))]


def origins_by_id(transaction: Transaction, ids: Collection[str]) -> list[Origin]:
    return [Origin(*row) for row in transaction.run("store/origins-by-id", ids=list(ids))] if ids else []


def origins(transaction: Transaction, source: str | None = None) -> list[Origin]:
    return [Origin(*row) for row in transaction.run("store/origins", source=source)]


def declarations(transaction: Transaction, ids: Collection[str]) -> dict[str, str]:
    """The JSON of those of these pipelines that the store holds."""
    return {row["id"]: row["json"] for row in transaction.run("store/declarations", ids=list(ids))} if ids else {}


def put_declarations(transaction: Transaction, rows: Sequence[dict[str, Any]]) -> None:
    run_batches(transaction, cypher.text("store/put-declarations"), rows)


def delete_declarations(transaction: Transaction, ids: Collection[str]) -> None:
    run_batches(transaction, cypher.text("store/delete-nodes", Labels="TeckelDeclaration"), list(ids))


def source_records(transaction: Transaction) -> dict[str, dict[str, Any]]:
    return {row["record"]["id"]: row["record"] for row in transaction.run("store/source-records")}


def put_source(transaction: Transaction, source: str, record: dict[str, Any]) -> None:
    transaction.run("store/put-source", id=source, record=record)
