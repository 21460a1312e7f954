"""What the store keeps beside the graph: each pipeline's declaration, and each source's settings and last sync."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypedDict

from teckel_graph.store.transaction import Transaction

_DECLARATIONS_AT_A_TIME = 500


class Origin(NamedTuple):
    """Where a stored pipeline came from. `documents` is how many pipelines that file held."""

    id: str
    source: str
    file: str
    fingerprint: str
    documents: int


class SourceRecord(TypedDict, total=False):
    """A source's last sync, as the properties of its `TeckelSource` node. Writing None removes one."""

    id: str
    settings: str  # the JSON of its `SourceSettings`
    syncedAt: str
    unfinished: bool | None
    user: str
    commit: str | None
    committedAt: int | None  # in seconds since the epoch
    skippedFiles: list[str]  # invalid files
    ignoredFiles: list[str]  # files that hold no pipeline


def origins_by_file(transaction: Transaction, source: str, files: Collection[str]) -> list[Origin]:
    return [Origin(*row) for row in transaction.run("store/origins-by-file", source=source, files=list(files))]


def origins_by_id(transaction: Transaction, ids: Collection[str]) -> list[Origin]:
    return [Origin(*row) for row in transaction.run("store/origins-by-id", ids=list(ids))] if ids else []


def origins(transaction: Transaction, source: str | None = None) -> list[Origin]:
    return [Origin(*row) for row in transaction.run("store/origins", source=source)]


def declarations(transaction: Transaction, ids: Collection[str]) -> dict[str, str]:
    """The JSON of those of these pipelines that the store holds."""
    return {row["id"]: row["json"] for row in transaction.run("store/declarations", ids=list(ids))} if ids else {}


def each_declaration(transaction: Transaction, ids: Collection[str]) -> Iterator[tuple[str, str]]:
    """As `declarations`, with only some hundreds in memory at a time."""
    ordered = sorted(ids)
    for start in range(0, len(ordered), _DECLARATIONS_AT_A_TIME):
        yield from declarations(transaction, ordered[start : start + _DECLARATIONS_AT_A_TIME]).items()


def containing(transaction: Transaction, words: Collection[str]) -> set[str]:
    """The pipelines whose declarations have one of these lower-case words anywhere, in any case."""
    return {row["id"] for row in transaction.run("store/declarations-containing", words=list(words))}


def runs_of(transaction: Transaction, ids: Collection[str]) -> dict[str, str]:
    """The JSON of the reported jobs that are runs of these pipelines, by the jobs' ids."""
    return {row["id"]: row["json"] for row in transaction.run("store/runs-of", ids=list(ids))} if ids else {}


def put_declarations(transaction: Transaction, retired: Collection[str], rows: Sequence[Mapping[str, Any]]) -> None:
    """Moves the declarations of the `retired` pipelines to the past, and stores the new ones, at this revision."""
    revision = transaction.state["revision"]
    transaction.write_rows("store/retire-declarations", list(retired), revision=revision)
    transaction.write_rows("store/put-declarations", rows, revision=revision)


def tag_spellings(transaction: Transaction, without: Collection[str]) -> dict[str, str]:
    """Every tag that a pipeline other than these declares, with one file that does."""
    return {row["tag"]: row["file"] for row in transaction.run("store/tag-spellings", without=list(without))}


def known_tags(transaction: Transaction) -> set[str]:
    """Every tag that a pipeline declares, or the settings give to a dataset."""
    return {row["tag"] for row in transaction.run("store/known-tags")}


def source_records(transaction: Transaction) -> dict[str, SourceRecord]:
    return {row["record"]["id"]: row["record"] for row in transaction.run("store/source-records")}


def put_source(transaction: Transaction, source: str, record: SourceRecord, changed: bool) -> None:
    """Records a sync at this revision. `changed` says whether it changed the store."""
    transaction.write_last(
        "store/put-source", id=source, record=record, changed=changed, revision=transaction.state["revision"]
    )
