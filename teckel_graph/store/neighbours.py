"""Finds the stored pipelines and assets next to those that a write changes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from teckel_graph.graph import ColumnReader, EdgeProperties
from teckel_graph.store.transaction import Transaction


class DeclaredNode(NamedTuple):
    """A node under a URN, with the `DECLARES` edge of each pipeline that declares it, and the pipelines reading it."""

    urn: str
    id: str
    declared_by: list[tuple[str, EdgeProperties]]
    readers: list[str]


class DatasetUser(NamedTuple):
    """An asset that reads or writes a dataset. A reader's `pipeline` is left empty."""

    id: str
    pipeline: str
    declared_tags: list[str]
    column_tags: list[str]


class DatasetUsers(NamedTuple):
    """A dataset's readers and writers, the `tables` of its `DECLARES_TABLE` edges by pipeline, and the columns that its
    readers name."""

    readers: list[DatasetUser]
    writers: list[DatasetUser]
    tables: dict[str, str]
    named_columns: list[str]


def nodes_under(transaction: Transaction, urns: Collection[str], with_readers: bool) -> list[DeclaredNode]:
    """The nodes whose ids are these URNs, with or without a suffix. Namespaces that hold nothing are skipped whole."""
    namespaces = {urn: urn[: urn.rindex("/") + 1] for urn in urns}
    in_use = {row[0] for row in transaction.run("store/namespaces-in-use", namespaces=list(set(namespaces.values())))}
    if not (asked := [urn for urn in urns if namespaces[urn] in in_use]):
        return []
    return [
        DeclaredNode(*row) for row in transaction.run("store/declaring-pipelines", keys=asked, contested=with_readers)
    ]


def users_of(transaction: Transaction, ids: Collection[str], inside: Collection[str]) -> dict[str, DatasetUsers]:
    """The users of each of these datasets or unresolved URNs, without what the pipelines `inside` say of them."""
    users = {}
    for id_, readers, writers, tables, named in transaction.run("store/users-of", ids=list(ids), inside=list(inside)):
        reading, writing = [DatasetUser(*one) for one in readers], [DatasetUser(*one) for one in writers]
        users[id_] = DatasetUsers(reading, writing, dict(tables), named)
    return users


def readers_with_bare_names(transaction: Transaction, names: Mapping[str, list[str]]) -> set[str]:
    """The pipelines that read one of these datasets, and have one of its `names` as a bare name after a join."""
    rows = list(names.items())
    return {row["id"] for row in transaction.run("store/bare-name-readers", rows=rows)} if rows else set()


def reading_pipelines(transaction: Transaction, ids: Collection[str]) -> set[str]:
    """The pipelines that read these assets or datasets directly."""
    return {row["id"] for row in transaction.run("store/readers", ids=list(ids))} if ids else set()


def using_pipelines(transaction: Transaction, datasets: Collection[str]) -> set[str]:
    """The pipelines that read or write these datasets, or declare their schemas."""
    return {row["id"] for row in transaction.run("store/using-pipelines", ids=list(datasets))} if datasets else set()


def datasets_starting(transaction: Transaction, starts: Collection[str]) -> set[str]:
    return {row["id"] for row in transaction.run("store/datasets-starting", starts=list(starts))} if starts else set()


def exposing_pipelines(transaction: Transaction, consumers: Collection[str]) -> dict[str, set[str]]:
    """For each of these pipeline ids or namespaces, the pipelines whose exposures name it as their consumer."""
    return {name: set(ids) for name, ids in transaction.run("store/exposing-pipelines", names=list(consumers))}


def named_consumers(transaction: Transaction, names: Collection[str]) -> set[str]:
    """The pipelines that have one of these names as their id or their namespace."""
    return {row["id"] for row in transaction.run("store/named-consumers", names=list(names))} if names else set()


def pipelines_read(transaction: Transaction, ids: Collection[str]) -> dict[str, list[str]]:
    """The pipelines that each of these reads directly."""
    return {row["id"]: row["reads"] for row in transaction.run("store/pipelines-read", ids=list(ids))}


def pipelines_downstream(transaction: Transaction, ids: Collection[str]) -> dict[str, set[str]]:
    """These pipelines and all that they feed, each with the pipelines that it reads."""
    return {id_: set(reads) for id_, reads in transaction.run("store/pipelines-downstream", ids=list(ids))}


def column_readers(transaction: Transaction, known: Mapping[str, list[str]]) -> dict[str, list[ColumnReader]]:
    """What has an inferred edge to each of these columns, apart from the nodes that are `known` to."""
    readers = defaultdict(list)
    if known:
        for id_, *reader in transaction.run("store/inferred-readers", rows=list(known.items())):
            readers[id_].append(ColumnReader(*reader))
    return dict(readers)


def sharing_open_steps(transaction: Transaction, own: Collection[str], read: Collection[str]) -> set[str]:
    """The pipelines that read an open input or step among `own` by URN, or declare one among `read`."""
    if not (own or read):
        return set()
    return {row["id"] for row in transaction.run("store/sharing-open-steps", own=list(own), read=list(read))}


def passing_names(transaction: Transaction, ids: Collection[str], direction: str) -> set[str]:
    """The pipelines `upstream` or `downstream` of these assets or datasets that pass on columns without naming them."""
    return {row["id"] for row in transaction.run(f"store/passing-names-{direction}", ids=list(ids))} if ids else set()
