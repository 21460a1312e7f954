"""Builds the graph again from the stored declarations, a piece at a time, and compares it with what is stored.

A group of pipelines (`groups.py`) is built from its declarations alone. A large group is first checked in parts, each
against the stored values around it, with every cycle inside one part. If all parts agree with the store, and it has no
other node, then each value follows from right ones, and the whole is right. If anything differs, those values cannot
be trusted, and every group is built whole to say exactly what is wrong.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import closing
from typing import NamedTuple

from teckel_graph.graph import DATASET, DEPENDS_ON, LABELS, PIPELINE, Graph, GraphSettings, Node, owner_of
from teckel_graph.graph.delta import Delta, compare
from teckel_graph.lineage.assets import link_assets
from teckel_graph.lineage.build import build, complete_graph
from teckel_graph.lineage.datasets import DeclaredDatasetTags
from teckel_graph.lineage.inferred import with_all_inferred
from teckel_graph.lineage.order import components
from teckel_graph.model.pipeline import Pipeline
from teckel_graph.store import neighbours
from teckel_graph.store.graph_reader import read_ids, read_whole_nodes
from teckel_graph.store.transaction import Transaction
from teckel_graph.sync.catalog import PipelineCatalog
from teckel_graph.sync.groups import PipelineGroup, groups_of, packed
from teckel_graph.sync.inferred_columns import inferred_against_store
from teckel_graph.sync.surroundings import read_boundary

# The length of the declarations that are built together. That is some hundreds of usual pipelines.
PART_CHARACTERS = 1_500_000
_LEAST_CHARACTERS = 5_000  # a short pipeline may get many columns from the tables that it reads

# Gives the pipelines with these ids, each with the length of its declaration.
Declarations = Callable[[Collection[str]], Iterable[tuple[Pipeline, int]]]


class Rebuilt(NamedTuple):
    """The `delta` that would make the store right, inferred columns included, and how many `nodes` it should have."""

    delta: Delta
    nodes: int


def rebuild(
    transaction: Transaction,
    ids: Collection[str],
    declared: Declarations,
    settings: GraphSettings,
    in_parts: bool = True,
) -> Rebuilt:
    """Rebuilds these pipelines, which are all that the store should have. `in_parts` needs the current declarations."""
    sized = ((pipeline, max(length, _LEAST_CHARACTERS)) for pipeline, length in declared(ids))
    groups = groups_of(sized, settings, PART_CHARACTERS)
    builder = _Builder(transaction, declared, settings)
    has_large_group = any(group.size > PART_CHARACTERS for group in groups)
    if in_parts and has_large_group and (right := builder.check_in_parts(groups)):
        return right
    return builder.compare_whole_groups(groups)


class _Builder:
    def __init__(self, transaction: Transaction, declared: Declarations, settings: GraphSettings) -> None:
        self._transaction, self._declared, self._settings = transaction, declared, settings
        self._named = set(DeclaredDatasetTags(settings).named)

    def check_in_parts(self, groups: list[PipelineGroup]) -> Rebuilt | None:
        """Returns None at the first difference."""
        with closing(_ExpectedIds()) as expected:
            for group in groups:
                for graph in self._parts(group) if group.size > PART_CHARACTERS else [self._whole(group)]:
                    if graph is None or self._compare(graph, expected):
                        return None
            return None if self._strays(expected) else Rebuilt(Delta(), expected.count())

    def compare_whole_groups(self, groups: list[PipelineGroup]) -> Rebuilt:
        """The delta holds the groups that differ, and no other."""
        with closing(_ExpectedIds()) as expected:
            total = Delta()
            for group in groups:
                if delta := self._compare(self._whole(group), expected):
                    total.before |= delta.before
                    total.after |= delta.after
                    total.added += delta.added
                    total.changed += delta.changed
            strays = self._strays(expected)
            total.before |= strays
            total.removed += strays
            return Rebuilt(total, expected.count())

    def _whole(self, group: PipelineGroup) -> Graph:
        traced = build([pipeline for pipeline, _ in self._declared(group.sizes)], self._settings)
        for dataset in self._named - group.named_datasets:
            del traced[dataset]
        return with_all_inferred(traced)

    def _parts(self, group: PipelineGroup) -> Iterator[Graph | None]:
        """The graph of each part, or None where the stored values around it make no sense."""
        stored = neighbours.pipelines_read(self._transaction, group.sizes)
        reads = {id_: stored.get(id_, []) for id_ in group.sizes}
        for ids in packed(components(reads), group.sizes, PART_CHARACTERS):
            try:
                yield self._part(ids)
            except (LookupError, TypeError, ValueError, AttributeError):
                yield None

    def _part(self, ids: list[str]) -> Graph | None:
        catalog = PipelineCatalog(self._transaction, {}, {}, self._settings)
        pipelines = catalog.pipelines(ids)
        linked = link_assets({one.id: catalog.declarations(one) for one in pipelines}, catalog.names_for(pipelines))
        inside = linked.graph | {id_: Node(id_, PIPELINE, {}) for id_ in ids}
        boundary = read_boundary(catalog, linked, inside, ())
        traced = complete_graph(linked, pipelines, boundary, self._settings)
        # A dataset's edge to an outside writer was copied from the store, so only the writer can confirm it.
        for dataset in (node for node in traced.values() if node.label == DATASET):
            for id_ in dataset.targets(DEPENDS_ON):
                writer = (traced.get(id_) or boundary.nodes[id_]).properties
                if writer["type"] != "output" or dataset.id not in writer["datasets"]:
                    return None
        whole = inferred_against_store(self._transaction, traced)
        return {id_: node for id_, node in whole.items() if id_ in traced or owner_of(id_) in traced}

    def _compare(self, graph: Graph, expected: _ExpectedIds) -> Delta:
        stored: Graph = {}
        for label in LABELS:
            ids = [node.id for node in graph.values() if node.label == label]
            expected.add(label, ids)
            stored |= read_whole_nodes(self._transaction, label, ids)
        return compare(stored, graph)

    def _strays(self, expected: _ExpectedIds) -> Graph:
        """The stored nodes that nothing declares."""
        strays: Graph = {}
        for label in LABELS:
            ids = [id_ for id_ in read_ids(self._transaction, label) if not expected.has(label, id_)]
            strays |= read_whole_nodes(self._transaction, label, ids)
        return strays


class _ExpectedIds:
    """The ids of the nodes that were built. There may be millions, so they are in a temporary file."""

    def __init__(self) -> None:
        self._file = sqlite3.connect("")
        self._file.execute("CREATE TABLE node (id TEXT, label TEXT, PRIMARY KEY (id, label)) WITHOUT ROWID")

    def add(self, label: str, ids: Iterable[str]) -> None:
        self._file.executemany("INSERT OR IGNORE INTO node VALUES (?, ?)", ((id_, label) for id_ in ids))

    def has(self, label: str, id_: str) -> bool:
        return bool(self._file.execute("SELECT 1 FROM node WHERE id = ? AND label = ?", (id_, label)).fetchone())

    def count(self) -> int:
        return int(self._file.execute("SELECT count(*) FROM node").fetchone()[0])

    def close(self) -> None:
        self._file.close()
