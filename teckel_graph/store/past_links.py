"""Finds the pipelines that held a name, used a dataset or read another pipeline at a past revision.

Today's graph answers for every link that has not changed since. So only changes are recorded, each on the one
`TeckelLink` node of its link, and a pipeline's first ingest records none.

If `report` reads `s3://lake/a` until revision 7 points it at `s3://lake/b`, that write records that `report` lost
the first link and gained the second. At revision 5, the readers of `s3://lake/a` are today's and also `report`, and
those of `s3://lake/b` are today's without `report`.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from enum import StrEnum

from teckel_graph.graph import DECLARES, DECLARES_TABLE, DEPENDS_ON, PIPELINE, READS_FROM, REFERS_TO, Graph
from teckel_graph.graph.delta import Delta
from teckel_graph.locations.paths import folders_around
from teckel_graph.locations.possible_matches import match_key
from teckel_graph.store.revisions import declarations_at, finished
from teckel_graph.store.transaction import Transaction


class LinkKind(StrEnum):
    """How a pipeline is linked to a key. Each kind has its query of today's graph, `store/links-<kind>`."""

    DECLARES_NAME = "declares-name"  # the bare name of an asset or exposure
    DECLARES_ID = "declares-id"  # its id, without a suffix such as `@output`
    DECLARES_TABLE = "declares-table"  # the schema of a dataset
    WAITS_FOR_URN = "waits-for-urn"  # a URN that no pipeline declares, without a suffix
    WAITS_FOR_NAME = "waits-for-name"  # the bare name of such a URN
    READS_DATASET = "reads-dataset"
    WRITES_DATASET = "writes-dataset"
    READS_PIPELINE = "reads-pipeline"
    USES_FOLDER = "uses-folder"  # it reads or writes a dataset inside this one
    USES_MATCH_KEY = "uses-match-key"  # it reads, writes or declares a dataset with this `matchKey`
    NAMES_CONSUMER = "names-consumer"  # the `consumer` of an exposure
    REFERS_TO = "refers-to"  # a URN that one of its checks or foreign keys names, without a suffix
    HAS_GAP = "has-gap"  # `unresolved-reference`, `unresolved-location` or `unread-code`


def linked_at(transaction: Transaction, revision: int, kind: LinkKind, keys: Collection[str]) -> set[str]:
    """The pipelines that had a link of this kind to any of these keys at a revision.

    The links are those of the rules that built that revision's graph, and hold only until the rules change.
    """
    if not keys:
        return set()
    today = transaction.run(f"store/links-{kind}", keys=list(keys))
    changed = transaction.run("store/link-changes", kind=str(kind), keys=list(keys), revision=revision)
    links = {(row["key"], row["pipeline"]): True for row in today}
    for key, pipeline, held in changed:
        links[key, pipeline] = held
    # A pipeline that came later has no record of gaining its first links.
    return set(declarations_at(transaction, revision, {pipeline for (_, pipeline), held in links.items() if held}))


def revisions_changing(transaction: Transaction, kind: LinkKind, key: str) -> list[int]:
    """The revisions at which a stored pipeline gained or lost a link of this kind to a key."""
    rows = transaction.run("store/link-revisions", kind=str(kind), key=key)
    return finished(transaction, (row["revision"] for row in rows))


def record_changes(transaction: Transaction, delta: Delta) -> None:
    """Records the links that a delta adds and takes away, at the transaction's revision."""
    ids = [id_ for id_, node in delta.before.items() if node.label == PIPELINE]
    if added := [id_ for id_ in delta.added if delta.after[id_].label == PIPELINE]:
        ids += (id_ for (id_,) in transaction.run("store/pipelines-with-a-past", ids=added))
    rows = []
    for id_ in ids:
        before, after = set(_links(delta.before, id_)), set(_links(delta.after, id_))
        rows += [(str(kind), key, id_, (kind, key) in before) for kind, key in before ^ after]
    transaction.write_rows("store/append-link-changes", rows, revision=transaction.state["revision"])


def _links(graph: Graph, pipeline_id: str) -> Iterator[tuple[LinkKind, str]]:
    if (pipeline := graph.get(pipeline_id)) is None:
        return
    for read in pipeline.targets(READS_FROM):
        yield LinkKind.READS_PIPELINE, read
    for urn in pipeline.targets(REFERS_TO):
        yield LinkKind.REFERS_TO, urn.partition("@")[0]
        yield from _waits_for(graph, urn)
    for dataset in pipeline.targets(DECLARES_TABLE):
        yield LinkKind.DECLARES_TABLE, dataset
        if key := match_key(dataset):
            yield LinkKind.USES_MATCH_KEY, key
    if pipeline.properties.get("hasGaps"):
        yield LinkKind.HAS_GAP, "unread-code"
    for node in filter(None, map(graph.get, pipeline.targets(DECLARES))):
        properties = node.properties
        yield LinkKind.DECLARES_NAME, properties.get("name", "")
        yield LinkKind.DECLARES_ID, node.id.partition("@")[0]
        for dataset in properties.get("datasets", ()):
            yield LinkKind.READS_DATASET if properties.get("type") == "input" else LinkKind.WRITES_DATASET, dataset
            yield from ((LinkKind.USES_FOLDER, folder) for folder in folders_around(dataset))
            if key := match_key(dataset):
                yield LinkKind.USES_MATCH_KEY, key
        if consumer := properties.get("consumer"):
            yield LinkKind.NAMES_CONSUMER, consumer
        if properties.get("unlocated"):
            yield LinkKind.HAS_GAP, "unresolved-location"
        for read in node.targets(DEPENDS_ON):
            if waiting := _waits_for(graph, read):
                yield from waiting
                yield LinkKind.HAS_GAP, "unresolved-reference"


def _waits_for(graph: Graph, urn: str) -> list[tuple[LinkKind, str]]:
    """The links of a pipeline that names a URN, if no pipeline declares that."""
    if urn not in graph or graph[urn].properties.get("type") != "unresolved":
        return []
    return [(LinkKind.WAITS_FOR_URN, urn.partition("@")[0]), (LinkKind.WAITS_FOR_NAME, graph[urn].properties["name"])]
