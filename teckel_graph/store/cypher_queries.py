"""The rows of today's graph, from the files of `cypher/`.

Of several shortest paths Neo4j gives any one. So where a query finds a path, the walker chooses among its equals, and
the answer does not depend on the order in which the store was written.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, TypeVar, cast

from teckel_graph.graph import PIPELINE, Graph, Node
from teckel_graph.locations.paths import folders_around
from teckel_graph.questions.reach import PathEnd, path_between
from teckel_graph.results import Consumer, ListedNode, Owned, Reached, Steering
from teckel_graph.store import cypher, neighbours, records
from teckel_graph.store.graph_reader import read_graph, read_nodes
from teckel_graph.store.memory_queries import walk_for_proofs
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
from teckel_graph.store.source_settings import BySource, stored_settings
from teckel_graph.store.transaction import ReadQuery, Transaction
from teckel_graph.store.view import StoreView
from teckel_graph.traversal.columns import TouchedColumn
from teckel_graph.traversal.doubts import AssumedColumn
from teckel_graph.traversal.lookup import GraphLookup
from teckel_graph.traversal.tags import TagProof

_Result = TypeVar("_Result")


class _Rehearsal(Transaction):
    """An empty store that notes the queries that it is asked."""

    def __init__(self) -> None:
        super().__init__()
        self.reads: list[ReadQuery] = []

    def run(self, name: str, /, **parameters: Any) -> list[Any]:
        self.reads.append(ReadQuery(name, parameters))
        return []


def reads_of(questions: Callable[[GraphQueries], object]) -> list[ReadQuery]:
    """The queries that some questions run, as far as none needs another's answer."""
    rehearsal = _Rehearsal()
    questions(CypherQueries(rehearsal))
    return rehearsal.reads


class CypherQueries(GraphQueries):
    """Today's graph, as one transaction reads it."""

    def __init__(self, transaction: Transaction) -> None:
        self._transaction, self._run = transaction, transaction.run
        self._view = StoreView(transaction)

    def at_once(
        self, questions: Callable[[GraphQueries], _Result], likely: Callable[[GraphQueries], object] | None = None
    ) -> _Result:
        self._transaction.read_ahead(reads_of(questions) + (reads_of(likely) if likely else []))
        return questions(self)

    def graph(self, ids: Collection[str], extent: Extent = Extent.UPSTREAM) -> GraphLookup:
        return self._view

    def graph_with_checks(self, ids: Collection[str]) -> GraphLookup:
        return self._view

    def whole_graph(self) -> Graph:
        return read_graph(self._transaction)

    def pipeline(self, id_: str) -> Node:
        return read_nodes(self._transaction, (PIPELINE,), [id_])[id_]

    def settings(self) -> BySource:
        return stored_settings(records.source_records(self._transaction))

    def existing(self, ids: Collection[str]) -> dict[str, bool]:
        return {row["id"]: row["isPipeline"] for row in self._run("store/find-by-id", ids=list(ids))}

    def named(self, name: str) -> list[str]:
        return [row["id"] for row in self._run("store/find-by-name", name=name)]

    def escaped_ids(self, start: str, end: str) -> dict[str, bool]:
        return {row["id"]: row["isPipeline"] for row in self._run("store/find-by-ends", start=start, end=end)}

    def column_name(self, id_: str) -> str | None:
        return next((row["name"] for row in self._run("store/find-column", id=id_)), None)

    def ids_by_name(self) -> dict[str, list[str]]:
        return {name: ids for name, ids in self._run("store/all-names") if isinstance(name, str)}

    def reached(self, id_: str, upstream: bool, depth: int | None = None) -> list[Reached]:
        direction = "upstream" if upstream else "downstream"
        if depth is not None:
            return _reached(
                self._transaction.stream(cypher.text(f"store/{direction}-within", depth=int(depth)), id=id_)
            )
        # The driver decodes one list of rows in half the time of as many records.
        self._transaction.read_ahead([read := ReadQuery(direction, {"id": id_})])
        return _reached(self._transaction.values(read))

    def reached_among(self, id_: str, upstream: bool, ids: Collection[str]) -> list[Reached]:
        query = "store/upstream-among" if upstream else "store/downstream-among"
        return _reached(self._values(query, id=id_, ids=list(ids), count=len(ids)))

    def path(self, start: str, end: str) -> list[Reached]:
        any_path = _reached(self._run("path", **{"from": start, "to": end}))
        if len(any_path) <= 2:
            return any_path
        # One query finds what the walk would read level by level.
        self._view.nodes([end, *(node["id"] for node in self.reached(end, True) if node["depth"] < len(any_path))])
        return path_between(self._view, PathEnd([start]), PathEnd([end]))

    def touched_columns(self, id_: str, column: str, upstream: bool, values_only: bool) -> list[TouchedColumn]:
        direction = "upstream" if upstream else "downstream"
        if values_only:
            rows = self._values(f"column-values-{direction}", id=id_, column=column)
            return [TouchedColumn(asset, name, True, certain) for asset, name, certain in rows]
        return [TouchedColumn(*row) for row in self._values(f"column-{direction}", id=id_, column=column)]

    def column_nodes(self, id_: str, column: str) -> dict[str, str]:
        return {row["id"]: row["name"] for row in self._run("store/column-nodes", id=id_, column=column)}

    def column_uses(self, columns: Collection[tuple[str, str]], above: str | None) -> list[Steering]:
        spellings: dict[str, dict[str, list[str]]] = defaultdict(dict)
        for asset, name in columns:
            spellings[asset].setdefault(name.lower(), []).append(name)
        rows = self._values("store/column-uses", rows=list(spellings.items()), above=above)
        return [
            {"asset": asset, "column": name, "kind": kind, "certain": certain, "step": step}
            for asset, name, kind, certain, step in rows
        ]

    def assumed_columns(self, ids: Sequence[str]) -> list[AssumedColumn]:
        return [AssumedColumn(*row) for row in self._values("store/assumed-columns", ids=ids)]

    def alias_readers(self, ids: Sequence[str], column: str) -> list[str]:
        return [row["step"] for row in self._run("store/alias-readers", ids=ids, column=column)]

    def consumers(self, exposures: Collection[str]) -> list[Consumer]:
        return [cast(Consumer, dict(row)) for row in self._run("store/consumers", ids=sorted(exposures))]

    def by_owner(self, ids: Collection[str]) -> list[Owned]:
        return [cast(Owned, dict(row)) for row in self._run("store/owners-of", ids=list(ids))]

    def pipelines_read(self, ids: Collection[str]) -> dict[str, list[str]]:
        return neighbours.pipelines_read(self._transaction, ids)

    def node(self, id_: str) -> NodeRow:
        return cast(NodeRow, dict(self._run("show", id=id_)[0]))

    def listed(self, type: str | None, tag: str | None, pipeline: str | None, owner: str | None) -> list[ListedNode]:
        rows = self._run("list", type=type, tag=tag, pipeline=pipeline, owner=owner)
        return [cast(ListedNode, dict(row)) for row in rows]

    def listed_columns(self, tag: str | None, pipeline: str | None, owner: str | None) -> list[ListedNode]:
        return [cast(ListedNode, dict(row)) for row in self._run("columns", tag=tag, pipeline=pipeline, owner=owner)]

    def check_ids(self, pipeline: str | None, owner: str | None) -> list[str]:
        return [row["id"] for row in self._run("checks", pipeline=pipeline, owner=owner)]

    def pipeline_names(self) -> list[PipelineName]:
        return [PipelineName(*row) for row in self._run("store/pipeline-names")]

    def owner_names(self) -> set[str]:
        return {row["name"] for row in self._run("store/owner-names")}

    def tag_proofs(self, question: TagQuestion, target: str, tag: str, column: str | None) -> list[TagProof]:
        rows = self._run(question.value, id=target, tag=tag, column=column)
        if not rows:
            return []
        # The walk keeps close to the query's paths, so reading those at once saves it most round trips.
        on_the_way = self._view.nodes(id_ for row in rows for id_ in row["path"])
        self._view.nodes(edge.target for node in on_the_way.values() for edge in node.edges)
        return walk_for_proofs(self._view, question, target, tag, column)

    def known_tags(self) -> set[str]:
        return records.known_tags(self._transaction)

    def unresolved_upstream(self, id_: str) -> dict[str, str]:
        return {row["id"]: row["kind"] for row in self._run("store/unresolved-upstream", id=id_)}

    def tables_upstream(self, id_: str) -> list[str]:
        return [row["id"] for row in self._run("store/tables-upstream", id=id_)]

    def unfinished_revision(self) -> int | None:
        state = self._transaction.state
        return state["revision"] + 1 if state.get("unfinishedWrite") else None

    def syncs(self) -> list[SourceSync]:
        return [SourceSync(*row) for row in self._run("store/live-sources")]

    def unresolved(self) -> dict[str, list[str]]:
        readers: dict[str, list[str]] = {}
        for row in self._run("unresolved"):
            readers.setdefault(row["id"], []).append(row["reader"])
        return readers

    def unlocated(self) -> list[Unlocated]:
        return [Unlocated(**row) for row in self._run("unlocated")]

    def pipeline_gaps(self) -> list[PipelineGaps]:
        return [PipelineGaps(**row) for row in self._run("store/pipeline-gaps")]

    def nested_datasets(self, datasets: Sequence[str]) -> list[NestedDataset]:
        folders = [[dataset, folders_around(dataset)] for dataset in sorted(datasets)]
        return [NestedDataset(**row) for row in self._run("store/nested-datasets", rows=folders)]

    def match_candidates(self, keys: Collection[str]) -> list[MatchCandidate]:
        return [MatchCandidate(**row) for row in self._run("store/datasets-by-match-key", keys=sorted(keys))]

    def _values(self, name: str, **parameters: Any) -> Sequence[Sequence[Any]]:
        return self._transaction.values(ReadQuery(name, parameters))


def _reached(rows: Iterable[Any]) -> list[Reached]:
    nodes: list[Reached] = []
    for id_, name, kind, depth, held, tags, owner in rows:
        held.sort()
        nodes.append(
            {"id": id_, "name": name, "type": kind, "depth": depth, "pipelines": held, "tags": tags, "owner": owner}
        )
    return nodes
