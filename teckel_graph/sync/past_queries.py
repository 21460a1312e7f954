"""The rows of a past revision. Each question builds only the pipelines that its answer needs, and writes nothing."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from teckel_graph.graph import DECLARES, DEPENDS_ON, REFERS_TO, Graph, Node, column_id, owner_of
from teckel_graph.lineage import RULES
from teckel_graph.lineage.datasets import DeclaredDatasetTags
from teckel_graph.lineage.inferred import with_all_inferred
from teckel_graph.lineage.names import declared_names, key_of
from teckel_graph.locations.paths import folders_around
from teckel_graph.model.pipeline import Pipeline
from teckel_graph.questions.columns import list_columns
from teckel_graph.results import Consumer, ListedNode, Owned, Reached, Steering
from teckel_graph.store import revisions
from teckel_graph.store.memory_queries import MemoryQueries
from teckel_graph.store.past_links import LinkKind
from teckel_graph.store.queries import (
    Extent,
    GraphQueries,
    MatchCandidate,
    NestedDataset,
    NodeRow,
    PipelineGaps,
    PipelineName,
    SourceSync,
    TagQuestion,
    Unlocated,
)
from teckel_graph.store.revisions import Revision
from teckel_graph.store.source_settings import BySource
from teckel_graph.store.transaction import Transaction
from teckel_graph.sync.past import PastStore
from teckel_graph.sync.selection import declared_tags
from teckel_graph.traversal.columns import TouchedColumn
from teckel_graph.traversal.doubts import AssumedColumn
from teckel_graph.traversal.lookup import GraphLookup
from teckel_graph.traversal.tags import TagProof

_DATASET_LINKS = (LinkKind.WRITES_DATASET, LinkKind.DECLARES_TABLE, LinkKind.READS_DATASET)


class PastQueries(GraphQueries):
    """The store as it was at a revision. Two kinds of partial graph answer for it.

    One grows as questions reach further, and always has all that feeds it, so its tags and columns are right. The
    others are small, and are right only about the names and links of a few pipelines. They find targets and gaps.
    """

    def __init__(self, transaction: Transaction, revision: Revision) -> None:
        self._transaction, self._store = transaction, PastStore(transaction, revision)
        self._linked = self._store.linked
        self._pipelines: dict[str, Pipeline] = {}
        self._built = MemoryQueries(self._store.build([]))
        self._covered: set[tuple[str, Extent]] = set()
        self._small_graphs: dict[frozenset[str], MemoryQueries] = {}
        self._is_whole = False
        if revision.rules != RULES:  # the recorded links follow other rules than `build` does now
            self._whole()

    def around(self, ids: Collection[str], extent: Extent = Extent.UPSTREAM) -> MemoryQueries:
        """The growing graph, once it has this extent of these nodes or pipelines."""
        new = [id_ for id_ in ids if (id_, extent) not in self._covered]
        if self._is_whole or not new:
            return self._built
        self._covered.update((id_, lesser) for id_ in new for lesser in Extent if lesser.value <= extent.value)
        needed = self._declaring(new)
        if extent == Extent.READERS:
            needed |= self._linked(LinkKind.READS_PIPELINE, needed) | self._linked(LinkKind.READS_DATASET, new)
        elif extent == Extent.DOWNSTREAM:
            needed = self._store.downstream(needed | self._linked(LinkKind.READS_DATASET, new))
        needed |= self._linked(LinkKind.WRITES_DATASET, new) | self._linked(LinkKind.DECLARES_TABLE, new)
        self._include(needed)
        # A dataset that is only read needs one reader to be there at all.
        missing = [id_ for id_ in new if id_ not in self._built.whole_graph()]
        self._include({reader for id_ in missing for reader in _first(self._linked(LinkKind.READS_DATASET, [id_]))})
        return self._built

    def _include(self, ids: Collection[str]) -> None:
        if not self._is_whole and (new := set(ids) - self._pipelines.keys()):
            self._pipelines |= {pipeline.id: pipeline for pipeline in self._store.with_upstream(new)}
            self._built = MemoryQueries(self._store.build(self._pipelines.values()))

    def _whole(self) -> MemoryQueries:
        if not self._is_whole:
            self._built, self._is_whole = MemoryQueries(self._store.whole_graph()), True
        return self._built

    def _declaring(self, ids: Collection[str]) -> set[str]:
        """The pipelines that have these ids, or make the nodes that do. An unresolved URN is made by its readers."""
        keys = {key_of(id_) for id_ in ids}
        own = {pipeline.id for pipeline in self._store.pipelines(ids)}
        declaring = own | self._linked(LinkKind.DECLARES_ID, keys)
        return declaring | self._linked(LinkKind.WAITS_FOR_URN, keys)

    def _small(self, ids: Collection[str]) -> MemoryQueries:
        """A graph in which the assets of these pipelines have the right ids, and depend on the right nodes."""
        if self._is_whole:
            return self._built
        if (key := frozenset(ids)) not in self._small_graphs:
            graph = self._store.build(self._store.with_urns(key))
            declared = [graph[id_] for pipeline in key for id_ in graph[pipeline].targets(DECLARES)]
            read = {parent for node in declared for parent in node.targets(DEPENDS_ON)}
            read.update(id_ for pipeline in key for id_ in graph[pipeline].targets(REFERS_TO))
            # What only the other pipelines read may be declared by one that was not built.
            doubtful = {id_ for id_, node in graph.items() if node.properties.get("type") == "unresolved"} - read
            self._small_graphs[key] = MemoryQueries({id_: graph[id_] for id_ in graph.keys() - doubtful})
        return self._small_graphs[key]

    def graph(self, ids: Collection[str], extent: Extent = Extent.UPSTREAM) -> GraphLookup:
        return self.around(ids, extent).graph(ids, extent)

    def graph_with_checks(self, ids: Collection[str]) -> GraphLookup:
        self._include(self._linked(LinkKind.REFERS_TO, set(map(key_of, ids))))
        return self._built.graph(ids)

    def whole_graph(self) -> Graph:
        return self._whole().whole_graph()

    def pipeline(self, id_: str) -> Node:
        return self.around([id_]).pipeline(id_)

    def settings(self) -> BySource:
        return self._store.by_source

    def existing(self, ids: Collection[str]) -> dict[str, bool]:
        pipelines = self._declaring(ids)
        for id_ in ids:
            users = (self._linked(kind, [id_]) for kind in _DATASET_LINKS)
            pipelines.update(_first(next(filter(None, users), ())))
        return self._small(pipelines).existing(ids)

    def named(self, name: str) -> list[str]:
        by_name = self._linked(LinkKind.DECLARES_NAME, [name]) | self._linked(LinkKind.WAITS_FOR_NAME, [name])
        return self._small(by_name | self._declaring([name])).named(name)

    def escaped_ids(self, start: str, end: str) -> dict[str, bool]:
        # Whatever was there then is still in the graph, or else the log has its removal.
        rows = [
            *self._transaction.run("store/find-by-ends", start=start, end=end),
            *self._transaction.run("store/log-nodes-by-ends", start=start, end=end),
        ]
        return self.existing(sorted({row["id"] for row in rows})) if rows else {}

    def column_name(self, id_: str) -> str | None:
        holder = owner_of(id_)
        if self.existing([holder]) != {holder: False}:
            return None
        built = self.around([holder], Extent.READERS)
        # Today's graph has a node for each column of a dataset too, and a built one has not.
        names = (name for name in list_columns(built.graph([holder]), holder).tags if column_id(holder, name) == id_)
        return built.column_name(id_) or next(names, None)

    def ids_by_name(self) -> dict[str, list[str]]:
        return self._whole().ids_by_name()

    def reached(self, id_: str, upstream: bool, depth: int | None = None) -> list[Reached]:
        return self.around([id_], Extent.UPSTREAM if upstream else Extent.DOWNSTREAM).reached(id_, upstream, depth)

    def reached_among(self, id_: str, upstream: bool, ids: Collection[str]) -> list[Reached]:
        return self.around([id_], Extent.UPSTREAM if upstream else Extent.DOWNSTREAM).reached_among(id_, upstream, ids)

    def path(self, start: str, end: str) -> list[Reached]:
        return self.around([end]).path(start, end)

    def touched_columns(self, id_: str, column: str, upstream: bool, values_only: bool) -> list[TouchedColumn]:
        built = self.around([id_], Extent.UPSTREAM if upstream else Extent.DOWNSTREAM)
        return built.touched_columns(id_, column, upstream, values_only)

    def column_nodes(self, id_: str, column: str) -> dict[str, str]:
        return self.around([id_], Extent.READERS).column_nodes(id_, column)

    def column_uses(self, columns: Collection[tuple[str, str]], above: str | None) -> list[Steering]:
        return self._built.column_uses(columns, above)

    def assumed_columns(self, ids: Sequence[str]) -> list[AssumedColumn]:
        return self._built.assumed_columns(ids)

    def alias_readers(self, ids: Sequence[str], column: str) -> list[str]:
        return self._built.alias_readers(ids, column)

    def consumers(self, exposures: Collection[str]) -> list[Consumer]:
        return self._built.consumers(exposures)

    def by_owner(self, ids: Collection[str]) -> list[Owned]:
        return self._built.by_owner(ids)

    def pipelines_read(self, ids: Collection[str]) -> dict[str, list[str]]:
        return self._built.pipelines_read(ids)

    def node(self, id_: str) -> NodeRow:
        node = self.around([id_], Extent.READERS).whole_graph()[id_]
        if id_ in self._pipelines:  # it also reads from the pipelines that name it as a consumer
            self._include(self._linked(LinkKind.NAMES_CONSUMER, [id_, node.properties.get("namespace", id_)]))
        return self._built.node(id_)

    def listed(self, type: str | None, tag: str | None, pipeline: str | None, owner: str | None) -> list[ListedNode]:
        return self._whole().listed(type, tag, pipeline, owner)

    def listed_columns(self, tag: str | None, pipeline: str | None, owner: str | None) -> list[ListedNode]:
        whole = self._whole() if tag is None else MemoryQueries(with_all_inferred(self.whole_graph()))
        return whole.listed_columns(tag, pipeline, owner)

    def check_ids(self, pipeline: str | None, owner: str | None) -> list[str]:
        return self._whole().check_ids(pipeline, owner)

    def pipeline_names(self) -> list[PipelineName]:
        return self._whole().pipeline_names()

    def owner_names(self) -> set[str]:
        return self._whole().owner_names()

    def tag_proofs(self, question: TagQuestion, target: str, tag: str, column: str | None) -> list[TagProof]:
        return self.around([target], Extent.READERS).tag_proofs(question, target, tag, column)

    def known_tags(self) -> set[str]:
        pipelines, settings = self._store.all_pipelines(), self._store.settings
        by_settings = DeclaredDatasetTags(settings)
        names = (name for pipeline in pipelines for name in declared_names(pipeline, settings))
        datasets = {dataset for name in names for dataset in name.datasets}.union(by_settings.named)
        return {tag for tags in (*map(declared_tags, pipelines), *map(by_settings.of, datasets)) for tag in tags}

    def unresolved_upstream(self, id_: str) -> dict[str, str]:
        return self.around([id_]).unresolved_upstream(id_)

    def tables_upstream(self, id_: str) -> list[str]:
        return self.around([id_]).tables_upstream(id_)

    def syncs(self) -> list[SourceSync]:
        return revisions.syncs_at(self._transaction, self._store.revision)

    def unresolved(self) -> dict[str, list[str]]:
        return self._small(self._linked(LinkKind.HAS_GAP, ["unresolved-reference"])).unresolved()

    def unlocated(self) -> list[Unlocated]:
        return self._small(self._linked(LinkKind.HAS_GAP, ["unresolved-location"])).unlocated()

    def pipeline_gaps(self) -> list[PipelineGaps]:
        return self._small(self._linked(LinkKind.HAS_GAP, ["unread-code"])).pipeline_gaps()

    def nested_datasets(self, datasets: Sequence[str]) -> list[NestedDataset]:
        folders = {folder for dataset in datasets for folder in folders_around(dataset)}
        users = self._linked(LinkKind.READS_DATASET, folders) | self._linked(LinkKind.WRITES_DATASET, folders)
        return self._small(users | self._linked(LinkKind.USES_FOLDER, datasets)).nested_datasets(datasets)

    def match_candidates(self, keys: Collection[str]) -> list[MatchCandidate]:
        return self._small(self._linked(LinkKind.USES_MATCH_KEY, keys)).match_candidates(keys)


def _first(ids: Collection[str]) -> list[str]:
    return sorted(ids)[:1]
