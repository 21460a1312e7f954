"""Killed processes, racing writers, a held lock and a damaged store."""

import os
import random
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest

import teckel_graph
from teckel_graph.store.connection import Connection
from teckel_graph.sync import rebuild
from tests.support.neo4j import address_of, private_server, run, wipe
from tests.support.pipelines import copy, keep, pipeline, reads, save, writes
from tests.support.product import cli, snapshot, spawn

PIPELINES, STEPS = 24, 12
# An ingest in small batches and commits, so that a kill may fall inside a transaction or between two.
BATCHED = """
from teckel_graph.cli import main
from teckel_graph.store import journal
from teckel_graph.sync import batches

batches.BATCH_ASSETS, journal.COMMIT_WEIGHT = 60, 500
main()
"""


def versioned(number, version, source=None, target=None):
    """Every step's name and the tag hold the version, so a mixture of two versions shows."""
    names = [f"p{number}_in", *(f"p{number}_{version}_{step}" for step in range(STEPS))]
    steps = [keep(name, before) for before, name in pairwise(names)]
    first = reads(names[0], source or f"/t{number}", tags=[f"p{number}-{version}"])
    return pipeline(f"p{number}", first, *steps, writes(names[-1], target or f"/t{number + 1}"))


def save_all(version):
    return [save(f"repo/{number}.yaml", versioned(number, version)) for number in range(PIPELINES)]


def versions_held(address):
    """Fails unless each pipeline is wholly one version."""
    query = "MATCH (p:Pipeline)-[:DECLARES]->(s:Transformation) RETURN p.id, collect(split(s.name, '_')[1])"
    held = dict(run(address, query))
    assert len(held) == PIPELINES
    assert all(versions == versions[:1] * STEPS for versions in held.values())
    return {versions[0] for versions in held.values()}


def start_writing(address):
    """A batched ingest, once the server shows its first transaction."""
    ingester = subprocess.Popen([sys.executable, "-c", BATCHED, "ingest", "repo"], stderr=subprocess.PIPE, text=True)
    writers = "SHOW TRANSACTIONS YIELD metaData WHERE metaData.teckelWriter IS NOT NULL RETURN 1"
    while ingester.poll() is None and not run(address, writers):
        time.sleep(0.005)
    return ingester


def test_the_ingester_is_killed_at_random_moments(empty_neo4j):
    rng = random.Random(1)
    teckel_graph.ingest(save_all("v0"))
    killed = 0
    for version in range(1, 6):
        save_all(f"v{version}")
        with start_writing(empty_neo4j) as ingester:
            time.sleep(rng.random() ** 2)
            ingester.kill()
        killed += ingester.returncode == -signal.SIGKILL
        # Under the lock, so that a commit which the server had already received is over.
        assert teckel_graph.verify(repair=True)["faults"] == []
        versions_held(empty_neo4j)
    assert killed
    teckel_graph.ingest("repo")
    assert (versions_held(empty_neo4j), teckel_graph.verify()["ok"]) == ({"v5"}, True)
    assert teckel_graph.impact("/t0")["gaps"] == []


@pytest.mark.slow
def test_the_server_is_killed_during_an_ingest(tmp_path, monkeypatch):
    rng = random.Random(2)
    server = private_server(tmp_path / "server")

    def start():
        running = server.start()
        monkeypatch.setenv("NEO4J_URI", running.uri)
        monkeypatch.setenv("NEO4J_PASSWORD", running.password)
        return running

    try:
        running = start()
        teckel_graph.ingest(save_all("v0"))
        save_all("v1")
        ingester = start_writing(address_of(running))
        time.sleep(rng.random())
        os.kill(running.pid, signal.SIGKILL)
        _, message = ingester.communicate(timeout=120)
        assert ingester.returncode in (0, 3) and "Traceback" not in message
        running = start()
        assert teckel_graph.verify(repair=True)["faults"] == []
        versions_held(address_of(running))
        teckel_graph.ingest("repo")
        assert (versions_held(address_of(running)), teckel_graph.verify()["ok"]) == ({"v1"}, True)
    finally:
        server.stop()


@pytest.mark.slow
def test_eight_ingests_at_once_with_readers_beside_them(empty_neo4j):
    def racing(version):
        """Four write the shared table and four read it. One of those writes what the others read."""
        places = [("/raw", "/shared")] * 4 + [("/shared", "/end")] * 3 + [("/shared", "/raw")]
        return [save(f"{n}.yaml", versioned(n, version, *place)) for n, place in enumerate(places)]

    def read_until(done):
        answers = 0
        with teckel_graph.open_store() as store:
            while not done.is_set() or not answers:
                rows = teckel_graph.list_nodes(store=store)
                steps = [row["name"].split("_")[:2] for row in rows if row["type"] == "transformation"]
                assert len(steps) == STEPS * len({pipeline for pipeline, _ in steps})
                assert len({pipeline for pipeline, _ in steps}) == len({tuple(step) for step in steps})
                tags = {row["id"]: row["tags"] for row in rows}
                held = {f"{pipeline}-{version}" for pipeline, version in steps}
                assert {tag for found in tags.values() for tag in found} == held
                assert {tag for tag in held if tag < "p4"} <= set(tags.get("file:///shared", ()))
                answers += 1
                time.sleep(0.01)

    done = threading.Event()
    with ThreadPoolExecutor() as pool:
        readers = [pool.submit(read_until, done) for _ in range(2)]
        try:
            for ingester in [spawn("ingest", file) for file in racing("v0")]:
                _, message = ingester.communicate(timeout=300)
                assert ingester.returncode == 0, message
            for version in ("v1", "v2"):
                with ThreadPoolExecutor(8) as writers:
                    list(writers.map(teckel_graph.ingest, racing(version)))
        finally:
            done.set()
        for reader in readers:
            reader.result()
    assert teckel_graph.verify()["ok"]
    raced = snapshot(empty_neo4j)
    wipe(empty_neo4j)
    teckel_graph.ingest(".")
    assert snapshot(empty_neo4j) == raced


def test_a_held_lock_ends_a_writer_and_holds_up_no_reader(empty_neo4j):
    teckel_graph.ingest(save("p.yaml", copy("p", "/a", "/b")))
    with Connection(empty_neo4j) as connection, connection.session() as session, session.begin_transaction() as holder:
        holder.run("MATCH (s:TeckelStore) SET s.locked = true").consume()
        message = cli("ingest", save("q.yaml", copy("q", "/b", "/c")), "--lock-timeout", "0.5", code=3).err
        assert "another writer" in message and "--lock-timeout" in message
        assert len(teckel_graph.impact("p_in")["nodes"]) == 3
        holder.rollback()
    assert teckel_graph.ingest("q.yaml")["added"] == ["ns/q"]


def test_a_wrong_password_is_named_and_not_shown(empty_neo4j):
    message = cli("list", "--password", "not-the-password", code=3).err
    assert "refused the user name or password" in message and "not-the" not in message


@pytest.mark.parametrize(
    "damage",
    [
        "MATCH (n:Dataset) SET n.tags = []",
        "MATCH (n:Column {name: 'email'}) REMOVE n.tags",
        "MATCH (:Input {name: 'profiles'})-[r:DEPENDS_ON]->() DELETE r",
        "MATCH (a:Input {name: 'profiles'})-[r:DEPENDS_ON]->(b) CREATE (a)-[:DEPENDS_ON {role: r.role}]->(b)",
        "MATCH (a:Input {name: 'raw_orders'}), (b:Exposure) CREATE (b)-[:DEPENDS_ON]->(a)",
        "MATCH (n:Output {name: 'orders'}) DETACH DELETE n",
        "MATCH (n:Pipeline {name: 'orders'}) DETACH DELETE n",
        "MATCH (n:Output {name: 'orders'}) REMOVE n:Output SET n:Input",
        "MATCH (n:Transformation {name: 'orders'}) SET n = {id: n.id}",
        "CREATE (:Dataset {id: 's3://stray'})",
        "MATCH (n:Output {name: 'orders'}) CREATE (:Column {id: n.id + '#stray', name: 'stray', inferred: true})",
        "MATCH (a:Dataset), (b:Output {name: 'orders'}) WHERE NOT (a)-->(:Output) CREATE (a)-[:DEPENDS_ON]->(b)",
    ],
)
def test_verify_finds_and_repairs_damage(examples, empty_neo4j, monkeypatch, damage):
    monkeypatch.setattr(rebuild, "PART_CHARACTERS", 1)
    whole = snapshot(empty_neo4j)
    run(empty_neo4j, damage)
    assert "--repair" in cli("verify", code=1).out
    assert "repaired" in cli("verify", "--repair").out
    assert (snapshot(empty_neo4j), teckel_graph.verify()["ok"]) == (whole, True)
