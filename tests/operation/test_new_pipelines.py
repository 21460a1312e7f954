"""New pipelines are written whole, and in a heavy write several at once, beside the transaction that counts them."""

import random

import pytest
from neo4j.exceptions import Neo4jError

import teckel_graph
from teckel_graph.store import cypher, journal, new_pipelines
from teckel_graph.store.side_writer import CREATE_PIPELINES, SideWriter
from tests.support.neo4j import run, wipe
from tests.support.pipelines import copy, save
from tests.support.product import Killed, snapshot
from tests.support.random_pipelines import FILES, random_pipeline


@pytest.fixture
def chain(empty_neo4j, monkeypatch):
    """The files of a chain of pipelines that takes several commits."""
    monkeypatch.setattr(journal, "COMMIT_WEIGHT", 100)
    return [save(f"{n}.yaml", copy(f"p{n}", f"/t{n}", f"/t{n + 1}", tags=["pii"])) for n in range(16)]


def instead_of_creating(monkeypatch, replacement):
    """`replacement` gets the function that commits parts, the write's id, the parts and their weight."""
    create = SideWriter.create_pipelines

    def replaced(writer, write, parts, weight):
        replacement(lambda parts: create(writer, write, parts, weight), write, parts, weight)

    monkeypatch.setattr(SideWriter, "create_pipelines", replaced)


@pytest.mark.parametrize("seed", range(2))
def test_the_graph_is_the_same_whole_at_once_and_node_by_node(empty_neo4j, monkeypatch, seed):
    rng = random.Random(seed)
    files = [save(f"{number}.yaml", random_pipeline(rng, number)) for number in range(FILES)]
    graphs = []
    for commit_weight, heaviest_row in ((100_000, 5_000), (150, 5_000), (150, 60), (100_000, 0)):
        monkeypatch.setattr(journal, "COMMIT_WEIGHT", commit_weight)
        monkeypatch.setattr(new_pipelines, "HEAVIEST_ROW", heaviest_row)
        wipe(empty_neo4j)
        teckel_graph.ingest(files)
        graphs.append(snapshot(empty_neo4j))
    assert graphs[:3] == [graphs[3]] * 3


def test_parts_that_a_killed_writer_did_not_count_are_not_written_twice(empty_neo4j, chain, monkeypatch):
    def die_halfway(create, write, parts, weight):
        create(parts[::2])
        raise Killed

    with monkeypatch.context() as patch, pytest.raises(Killed):
        instead_of_creating(patch, die_halfway)
        teckel_graph.ingest(chain)
    [[pipelines, counted]] = run(empty_neo4j, "MATCH (s:TeckelStore) RETURN COUNT { (:Pipeline) }, s.writtenRows")
    assert (pipelines > 0, counted) == (True, 0)

    assert len(teckel_graph.ingest(chain)["unchanged"]) == 16
    assert teckel_graph.verify()["faults"] == []


def test_a_writer_that_lost_the_lock_brings_no_pipeline_back(empty_neo4j, chain, monkeypatch):
    sent = []
    instead_of_creating(monkeypatch, lambda create, write, parts, _: (sent.append((write, parts[0])), create(parts)))
    teckel_graph.remove(teckel_graph.ingest(chain)["added"])
    write, rows = sent[0]
    run(empty_neo4j, cypher.text(CREATE_PIPELINES), write=write, rows=rows)
    assert run(empty_neo4j, "RETURN COUNT { (:Pipeline|Asset) }") == [[0]]


def test_refused_parts_get_lighter(empty_neo4j, chain, monkeypatch):
    weights = []

    def refuse_heavy_ones(create, write, parts, weight):
        weights.append(weight)
        if weight > 40:
            create(parts[:1])
            raise Neo4jError._hydrate_neo4j(code="Neo.ClientError.Transaction.TransactionTimedOut", message="refused")
        create(parts)

    instead_of_creating(monkeypatch, refuse_heavy_ones)
    assert len(teckel_graph.ingest(chain)["added"]) == 16
    assert (weights[0] > 80, weights[1] <= weights[0] // 2, teckel_graph.verify()["faults"]) == (True, True, [])
