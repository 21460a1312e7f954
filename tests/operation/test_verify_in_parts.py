"""A store that is checked in parts has the same faults as one that is built whole, whatever the damage."""

import os
import random

import pytest

import teckel_graph
from teckel_graph.sync import rebuild
from tests.support.neo4j import run
from tests.support.pipelines import copy, save
from tests.support.product import snapshot
from tests.support.random_pipelines import FILES, random_open_pipeline, random_pipeline

SEEDS = range(int(os.environ.get("TECKEL_GRAPH_TEST_SEEDS", "2")))
NODE = "MATCH (n:Asset|Dataset|Exposure|Pipeline|Column|UnknownColumns|Check) WITH n ORDER BY n.id SKIP $pick LIMIT 1"
EDGE = "MATCH (a)-[r]->(b) WITH a, r, b ORDER BY a.id, type(r), b.id SKIP $pick LIMIT 1"
DAMAGES = [
    f"{NODE} DETACH DELETE n",
    f"{NODE} SET n.tags = ['wrong'], n.name = 'wrong'",
    f"{NODE} SET n = {{id: n.id}}",
    f"{EDGE} DELETE r",
    f"{EDGE} SET r.inferred = r.inferred IS NULL",
    f"{EDGE} CREATE (b)-[:DEPENDS_ON]->(a)",
]


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_random_damage(empty_neo4j, monkeypatch, tables_in_meta, seed):
    rng = random.Random(seed)
    for number in range(FILES):
        save(f"{number}.yaml", random_open_pipeline(rng, number, True) if seed % 2 else random_pipeline(rng, number))
    teckel_graph.ingest(".")
    whole, nodes = snapshot(empty_neo4j), teckel_graph.verify()["nodes"]
    for damage in DAMAGES:
        run(empty_neo4j, damage, pick=rng.randrange(nodes))
        faults = teckel_graph.verify()["faults"]
        with monkeypatch.context() as patch:
            patch.setattr(rebuild, "PART_CHARACTERS", 1)
            assert teckel_graph.verify(repair=True)["faults"] == faults != []
        assert snapshot(empty_neo4j) == whole


@pytest.mark.parametrize(
    "damage",
    [
        "MATCH (n:Asset|Dataset) WHERE n.name =~ '[ab]_.*|.*/[xy]' SET n.tags = ['ghost'], n.allTags = ['ghost']",
        "MATCH (d:TeckelDeclaration {id: 'ns/c'}) DELETE d",
        "MATCH (d:Dataset {id: 'file:///end'}), (o:Output {name: 'a_out'}) "
        "CREATE (d)-[:DEPENDS_ON {role: 'path'}]->(o)",
    ],
    ids=["a tag that a cycle keeps alive", "a whole pipeline that nothing declares", "a false writer"],
)
def test_damage_that_agrees_with_its_surroundings(empty_neo4j, monkeypatch, damage):
    teckel_graph.ingest(save("p.yaml", copy("a", "/x", "/y"), copy("b", "/y", "/x"), copy("c", "/z", "/end")))
    run(empty_neo4j, damage)
    faults = teckel_graph.verify()["faults"]
    monkeypatch.setattr(rebuild, "PART_CHARACTERS", 1)
    assert teckel_graph.verify()["faults"] == faults != []
