"""Writes that take several commits: what readers see between two, and what a kill or a refusal leaves."""

import gc
import itertools
import os
import random
from pathlib import Path

import pytest
from neo4j.exceptions import Neo4jError

import teckel_graph
from teckel_graph.graph import all_tags
from teckel_graph.store import journal
from teckel_graph.store.connection import Connection
from teckel_graph.store.database import Database
from teckel_graph.store.graph_reader import read_graph
from teckel_graph.sync import batches
from tests.support.neo4j import run, wipe
from tests.support.pipelines import copy, save
from tests.support.product import Killed, affected, cli, snapshot
from tests.support.random_pipelines import FILES, edited, random_pipeline

SEEDS = range(int(os.environ.get("TECKEL_GRAPH_TEST_SEEDS", "1")))
RECORDS = "!TeckelStore&!TeckelSource&!TeckelSync&!TeckelChange"  # all that has no time in it


@pytest.fixture
def after_commits(monkeypatch):
    """Gives commits a weight, and calls a function after each, when the lock is free."""
    committed = journal.Commits.committed

    def arrange(weight, look=lambda: None):
        monkeypatch.setattr(journal, "COMMIT_WEIGHT", weight)
        monkeypatch.setattr(journal, "PIECE_BYTES", 100 * weight)
        monkeypatch.setattr(journal.Commits, "committed", lambda commits: (committed(commits), look()))

    return arrange


def dying_after(commits):
    count = itertools.count(1)

    def look():
        if next(count) == commits:
            raise Killed

    return look


def refuse_commits(monkeypatch, code, is_refused):
    """Fails a commit's statements as the server does. `is_refused` gets the journal and the range of its rows."""
    run_rows = journal.Journal.run

    def refusing(own, transaction, start, end):
        run_rows(own, transaction, start, end)
        if is_refused(own, start, end):
            raise Neo4jError._hydrate_neo4j(code=code, message="refused")

    monkeypatch.setattr(journal.Journal, "run", refusing)


def two_versions(seed):
    """Ingests some pipelines, and then edits, adds and deletes files."""
    rng = random.Random(seed)
    documents = [random_pipeline(rng, number) for number in range(FILES)]
    for file in Path("repo").glob("*"):
        file.unlink()
    teckel_graph.ingest([save(f"repo/{number}.yaml", documents[number]) for number in range(1, FILES)])
    for number in range(FILES - 1):
        save(f"repo/{number}.yaml", edited(rng, documents[number], number))
    Path(f"repo/{FILES - 1}.yaml").unlink()


def tags_by_node_and_column(address):
    """The tags of each node, and of each column as its asset shows it."""
    with Connection(address) as connection:
        graph = Database(connection).read(read_graph)
    found = {(id_, None, tag) for id_, node in graph.items() for tag in all_tags(node.properties)}
    for id_, node in graph.items():
        for column in (graph[column].properties for column in node.properties.get("columnIds", ())):
            found |= {(id_, column.get("name", "").lower(), tag) for tag in column["tags"]}
    return found


def is_unfinished(address):
    return run(address, "MATCH (store:TeckelStore) RETURN store.unfinishedWrite IS NOT NULL") == [[True]]


@pytest.mark.parametrize("seed", SEEDS)
def test_between_any_two_commits(empty_neo4j, after_commits, seed):
    two_versions(seed)
    old_tags, old_history = tags_by_node_and_column(empty_neo4j), teckel_graph.history()["entries"]
    old_reach, seen = affected("s3://lake/t0"), []
    with teckel_graph.open_store() as store:

        def look():
            if is_unfinished(empty_neo4j):
                seen.append(tags_by_node_and_column(empty_neo4j))
                gaps = teckel_graph.impact("s3://lake/t0", store=store)["gaps"]
                assert (gaps[0]["kind"], gaps[0]["id"]) == ("unfinished-write", "r2")
                assert affected("s3://lake/t0", at="r1", store=store) == old_reach
                assert teckel_graph.history(store=store)["entries"] == old_history

        after_commits(80, look)
        teckel_graph.ingest("repo", prune=True)
    kept = old_tags & tags_by_node_and_column(empty_neo4j)
    assert len(seen) > 3
    assert [kept - tags for tags in seen if kept - tags] == []

    split = snapshot(empty_neo4j, RECORDS)
    wipe(empty_neo4j)
    after_commits(100_000)
    two_versions(seed)
    teckel_graph.ingest("repo", prune=True)
    assert snapshot(empty_neo4j, RECORDS) == split


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_every_question_has_an_answer_with_the_gap(empty_neo4j, after_commits, seed):
    two_versions(seed)
    with teckel_graph.open_store() as store:

        def look():
            if not is_unfinished(empty_neo4j):
                return
            rows = teckel_graph.list_nodes(store=store)
            teckel_graph.list_nodes(tag="pii", store=store)
            answers = [teckel_graph.search("s3", store=store)]
            for id_ in (row["id"] for row in rng.sample(rows, 4)):
                answers += [
                    teckel_graph.show(id_, store=store),
                    teckel_graph.impact(id_, owners=True, order=True, store=store),
                    teckel_graph.why(id_, "pii", store=store),
                    teckel_graph.path(id_, rows[0]["id"], store=store),
                ]
                if columns := answers[-4]["columns"]:
                    answers.append(teckel_graph.impact(id_, column=columns[0]["name"], store=store))
            assert all("unfinished-write" in {gap["kind"] for gap in answer["gaps"]} for answer in answers)

        rng = random.Random(seed)
        after_commits(30, look)
        teckel_graph.ingest("repo", prune=True)


def test_a_killed_write_is_told_of_and_any_writer_finishes_it(empty_neo4j, after_commits, caplog):
    teckel_graph.ingest(save("p.yaml", copy("p", "/a", "/b")))
    after_commits(5, dying_after(3))
    with pytest.raises(Killed):
        teckel_graph.ingest(save("q.yaml", copy("q", "/b", "/c", tags=["pii"])))

    for answer in (teckel_graph.show("/b"), teckel_graph.path("/a", "/b"), teckel_graph.search("p_in")):
        assert [gap["kind"] for gap in answer["gaps"]] == ["unfinished-write"]
    assert [record.name for record in caplog.records] == ["teckel_graph"] * 3
    assert "r2" in cli("list", "--tag", "pii").err
    for command in (["diff", "q.yaml"], ["export", "json"]):
        assert cli(*command, code=3).out == ""
    assert [fault["id"] for fault in teckel_graph.verify()["faults"]] == ["store"]

    teckel_graph.remove("ns/p")
    assert run(empty_neo4j, "MATCH (piece:TeckelJournal) RETURN piece") == []
    assert (teckel_graph.verify()["ok"], teckel_graph.impact("/b")["gaps"]) == (True, [])
    assert [(entry["revision"], entry["added"]) for entry in teckel_graph.history("/c")["entries"]] == [(2, ["pii"])]


def test_a_journal_is_freed_without_the_garbage_collector(empty_neo4j, after_commits):
    """The command line seldom collects, and a large ingest would else keep the journal of each batch."""
    after_commits(5)
    gc.collect()
    gc.disable()
    try:
        teckel_graph.ingest(save("p.yaml", copy("p", "/a", "/b")))
        assert [found for found in gc.get_objects() if type(found) is journal.Journal] == []
    finally:
        gc.enable()


def test_refused_commits_are_halved(empty_neo4j, monkeypatch):
    weights = []

    def is_too_heavy(own, start, end):
        weights.append(own.totals[end] - own.totals[start])
        return weights[-1] > 12

    refuse_commits(monkeypatch, "Neo.ClientError.Transaction.TransactionTimedOut", is_too_heavy)
    assert teckel_graph.ingest(save("p.yaml", copy("p", "/a", "/b")))["added"] == ["ns/p"]
    assert (weights[0] > 24, weights[1] <= weights[0] // 2, teckel_graph.verify()["ok"]) == (True, True, True)


def test_repair_takes_back_a_write_that_the_server_will_never_finish(empty_neo4j, after_commits, monkeypatch):
    two_versions(0)
    stored = snapshot(empty_neo4j, "%")
    after_commits(60)

    def is_over_quota(own, start, end):
        return end == own.rows and own.statements[-1].name == "store/put-source"

    refuse_commits(monkeypatch, "Neo.ClientError.Transaction.TransactionHookFailed", is_over_quota)
    assert "verify --repair" in cli("ingest", "repo", "--prune", code=3).err
    assert teckel_graph.verify(repair=True)["repaired"]
    assert snapshot(empty_neo4j, "%") == stored


def test_a_trim_in_small_commits_leaves_the_same(empty_neo4j, after_commits):
    outcomes = []
    for weight in (100_000, 20):
        wipe(empty_neo4j)
        for source in ("/a", "/b"):
            teckel_graph.ingest(save("p.yaml", copy("p", source, "/c", tags=[source[1]])))
        after_commits(weight)
        trimmed = teckel_graph.trim_history("2999-01-01")
        outcomes.append((trimmed["deleted"], trimmed["kept"], snapshot(empty_neo4j, RECORDS)))
    assert outcomes[0] == outcomes[1]
    assert outcomes[0][:2] == (7, 6)


def test_a_tag_that_moves_between_batches_is_never_missing(empty_neo4j, after_commits, monkeypatch):
    def save_all(tagged):
        return [save(f"{n}.yaml", copy(n, f"/{n}", "/t", tags=["pii"] if n == tagged else [n])) for n in "abc"]

    teckel_graph.ingest(save_all("a"))
    seen = []
    monkeypatch.setattr(batches, "BATCH_ASSETS", 3)
    after_commits(100_000, lambda: seen.append("pii" in teckel_graph.show("/t")["tags"]))
    assert teckel_graph.ingest(save_all("c"))["changed"] == ["ns/a", "ns/c"]
    assert set(seen) == {True}
