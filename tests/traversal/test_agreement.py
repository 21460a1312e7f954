"""The walker gives what the Cypher queries give, on a graph in memory and on the store's view."""

import random
from itertools import pairwise

import pytest

import teckel_graph
from teckel_graph.api.store import using
from teckel_graph.graph import ASSET, COLUMN, DATASET, EXPOSURE, owner_of
from teckel_graph.graph.delta import Delta
from teckel_graph.questions.reach import PathEnd, path_between
from teckel_graph.store.graph_reader import read_graph
from teckel_graph.store.view import StoreView
from teckel_graph.traversal import assets, columns, tags
from teckel_graph.traversal.lookup import MemoryGraph
from teckel_graph.traversal.schemas import assets_of
from tests.columns.support import group_sources_above
from tests.support import random_pipelines
from tests.support.pipelines import save

QUESTIONS = 12


class Agreement:
    """Asks the store and the walker the same questions, and counts the rows that were compared."""

    def __init__(self, transaction, graph, lookup):
        self.run, self.graph, self.lookup, self.rows = transaction.run, graph, lookup, 0

    def same(self, found, expected, *question):
        assert found == expected, question
        self.rows += len(expected)

    def is_path(self, path):
        return all(any(edge.target == read for edge in self.graph[id_].edges) for read, id_ in pairwise(path))

    def on_node(self, target, rng):
        for walk in (assets.downstream, assets.upstream):
            expected = {target: 0} | {row["id"]: row["depth"] for row in self.run(walk.__name__, id=target)}
            self.same(walk(self.lookup, [target]), expected, walk.__name__, target)
        other = rng.choice(sorted(expected))
        for start, end in ((other, target), (target, other)):
            path = [node["id"] for node in path_between(self.lookup, PathEnd([start]), PathEnd([end]))]
            assert len(path) == len(self.run("path", **{"from": start, "to": end}))
            assert not path or ((path[0], path[-1]) == (start, end) and self.is_path(path))
        tag = rng.choice(random_pipelines.TAGS).upper()
        self.on_proofs("why", tags.why(self.lookup, target, tag), id=target, tag=tag)
        self.on_proofs("why-not", tags.why_not(self.lookup, target, tag), id=target, tag=tag)
        self.on_proofs("why-column", tags.why_column(self.lookup, target, tag), id=target, tag=tag, column=None)

    def on_column(self, target, column, rng):
        question = {"id": target, "column": column}
        for query, walk in (("downstream", columns.column_downstream), ("upstream", columns.column_upstream)):
            expected = [tuple(row) for row in self.run(f"column-{query}", **question)]
            self.same(walk(self.lookup, target, column), expected, query, question)
            values = [row for row in expected if row[2]]
            self.same(walk(self.lookup, target, column, values_only=True), values, query, question)
            rows = self.run(f"column-values-{query}", **question)
            self.same([(asset, name, True, certain) for asset, name, certain in rows], values, query, question)
        tag = rng.choice(random_pipelines.TAGS)
        self.on_proofs("why-column", tags.why_column(self.lookup, target, tag, column), tag=tag, **question)
        self.on_proofs("why-not-column", tags.why_not(self.lookup, target, tag, column), tag=tag, **question)

    def on_proofs(self, query, proofs, **question):
        """Neo4j picks any of the shortest paths, so a path must be real and as short as Neo4j's."""
        rows = self.run(query, **question)
        expected = [(row["id"], row["kind"], len(row["path"])) for row in rows]
        self.same([(proof.id, proof.kind, len(proof.path)) for proof in proofs], expected, query, question)
        for proof, row in zip(proofs, rows, strict=True):
            assert self.is_path(proof.path[::-1] if proof.kind == "reader" else proof.path)
            # A removal is as certain as the path that happens to be picked.
            assert proof.certain == row["certain"] or (query == "why-not-column" and proof.path != row["path"])
            declared = owner_of(proof.id) if proof.kind == "column" else proof.id
            places = [(place.source, place.file, place.line) for place in self.lookup.places([declared])[declared]]
            assert (row["source"], row["file"], row["line"]) == next(iter(places), (None, None, None))


def read(work):
    with using(None) as workspace:
        return workspace.database.read(work)


def compare(rng, questions=QUESTIONS):
    def work(transaction):
        graph = read_graph(transaction)
        memory = MemoryGraph(graph)
        nodes = sorted(id_ for id_, node in graph.items() if node.label in (ASSET, DATASET, EXPOSURE))
        named = {
            (id_, name)
            for id_ in nodes
            for asset in assets_of(memory, id_, "input", "output")
            for column in memory.columns([asset]).values()
            for name in ([column.properties["name"]] if column.label == COLUMN else ["A", "b", "Undeclared"])
        }
        rows = 0
        for lookup in (memory, StoreView(transaction)):
            agreement = Agreement(transaction, graph, lookup)
            for target in rng.choices(nodes, k=questions // 2):
                agreement.on_node(target, rng)
            for target, column in rng.choices(sorted(named), k=questions):
                agreement.on_column(target, column, rng)
            rows += agreement.rows
        return rows

    return read(work)


def test_on_the_examples(examples):
    assert compare(random.Random(0)) > 100


@pytest.mark.parametrize("seed", range(2))
def test_on_random_pipelines(empty_neo4j, monkeypatch, seed):
    group_sources_above(monkeypatch, seed % 2)
    rng = random.Random(seed)
    for number in range(random_pipelines.FILES):
        save(f"{number}.yaml", random_pipelines.random_pipeline(rng, number))
    save("opaque.yaml", random_pipelines.opaque_pipeline(rng))
    teckel_graph.ingest(".")
    assert compare(rng) > 100


def test_a_view_with_an_overlay_walks_as_the_whole_graph_does(empty_neo4j):
    """The store holds the graph after an edit, and the overlay takes the edit back."""
    rng, graphs = random.Random(1), []
    for numbers in (range(random_pipelines.FILES), (1, 4)):
        for number in numbers:
            save(f"{number}.yaml", random_pipelines.random_pipeline(rng, number))
        teckel_graph.ingest(".")
        graphs.append(read(read_graph))
    old, new = graphs
    differing = [
        {id_: node for id_, node in own.items() if other.get(id_) != node} for own, other in (graphs, (new, old))
    ]

    def answers(lookup):
        targets = sorted(id_ for id_, node in old.items() if node.label in (ASSET, DATASET))
        walks = (columns.column_downstream, columns.column_upstream)
        return [(assets.downstream(lookup, [id_]), [walk(lookup, id_, "a") for walk in walks]) for id_ in targets]

    assert all(differing) and len(differing[0]) < len(old)
    assert read(lambda tx: answers(StoreView(tx).around(Delta(*differing))[0])) == answers(MemoryGraph(old))
