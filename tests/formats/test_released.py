"""A store of every released format opens whole. A line of `N.jsonl` is a node or an edge."""

import json
import signal
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest

import teckel_graph
from teckel_graph.graph.delta import compare
from teckel_graph.store import journal, revisions
from teckel_graph.store.connection import Connection
from teckel_graph.store.database import Database
from teckel_graph.store.graph_reader import read_graph
from teckel_graph.store.migrations import FORMAT
from teckel_graph.sync.past import PastStore
from tests.support.neo4j import run
from tests.support.pipelines import copy, save
from tests.support.product import affected, cli, snapshot, tags

RELEASED = sorted(int(path.stem) for path in Path(__file__).parent.glob("*.jsonl"))
# An ingest that migrates one record at a time, and is killed inside a given transaction of the migration.
KILLED = """
import itertools, os, signal, sys
import teckel_graph
from teckel_graph.store import migrations

advance, calls = migrations.advance, itertools.count(1)

def advance_and_die(transaction):
    is_pending = advance(transaction)
    if next(calls) == int(sys.argv[1]):
        os.kill(os.getpid(), signal.SIGKILL)
    return is_pending

migrations.BATCH_RECORDS, migrations.advance = 1, advance_and_die
teckel_graph.ingest("new.yaml")
"""


def load(address, format):
    keys = []
    with Connection(address) as connection, connection.session() as session, session.begin_transaction() as work:
        for line in Path(__file__).with_name(f"{format}.jsonl").read_text(encoding="utf-8").splitlines():
            match json.loads(line):
                case [labels, properties]:
                    query = f"CREATE (n:{':'.join(labels)} $properties) RETURN elementId(n)"
                    keys += work.run(query, properties=properties).value()
                case [start, kind, end, properties]:
                    query = f"MATCH (a), (b) WHERE elementId(a) = $a AND elementId(b) = $b CREATE (a)-[:{kind} $p]->(b)"
                    work.run(query, a=keys[start], b=keys[end], p=properties)
        work.run("MATCH (record:TeckelChange|TeckelSync) SET record.time = datetime(record.time)")


def check_that_it_opens_whole(address):
    """Reading changes nothing, and a write then gives a sound store of the current format."""
    stored = snapshot(address, "%")
    reach = {"s3://shop-lake/reported", "teckel://shop.finance/revenue_dashboard@exposure"}
    assert reach <= affected("raw_customers") & affected("raw_customers", column="email")
    assert teckel_graph.history("s3://shop-lake/reported")["entries"][0]["added"] == ["crm", "pii"]
    verified = teckel_graph.verify()
    assert (verified["pipelines"], verified["faults"]) == (4, [])
    assert "s3://shop-lake/reported" in {row["id"] for row in teckel_graph.list_nodes(tag="pii")}
    assert {change["id"] for change in teckel_graph.diff("new.yaml")["changes"]}.isdisjoint(
        reach - {"s3://shop-lake/reported"}
    )
    assert teckel_graph.why("s3://shop-lake/reported", "pii")["has_tag"]
    for command in (["diff", "new.yaml"], ["check"], ["check", "new.yaml"], ["sources"], ["list"], ["export", "json"]):
        assert cli(*command, code=None).out, command
    assert snapshot(address, "%") == stored

    teckel_graph.ingest("new.yaml")
    assert run(address, "MATCH (store:TeckelStore) RETURN store.format, store.migrationStep") == [[FORMAT, None]]
    assert (tags("/new"), reach <= affected("raw_customers")) == (["crm", "pii"], True)
    assert run(address, "MATCH (n:Pipeline|Asset|Dataset|Column) WHERE n.caption IS NULL RETURN n.id") == []
    result = teckel_graph.verify()
    assert (result["pipelines"], result["faults"]) == (5, [])
    assert "E-X-UNTAG" in cli("remove", "shop.crm/customers", code=1).err

    def check_the_past(transaction):
        before, now = revisions.earliest(transaction), revisions.by_number(transaction, transaction.state["revision"])
        assert (before.number, now.number) == (1, 2)
        assert len(revisions.pipelines_at(transaction, 1)) == 4
        assert revisions.settings_at(transaction, 1)["shop"] == {"protected_tags": ["pii"]}
        assert not compare(read_graph(transaction), PastStore(transaction, now).whole_graph())

    read(address, check_the_past)
    assert affected("raw_customers", at="r1") == affected("raw_customers") - affected("s3://shop-lake/reported")


def read(address, work):
    with Connection(address) as connection:
        return Database(connection).read(work)


@pytest.fixture(autouse=True)
def new_pipeline(isolated_user):
    save("new.yaml", copy("new", "s3://shop-lake/reported", "/new"))


@pytest.mark.parametrize("format", RELEASED)
def test_a_released_store_is_read_and_written(empty_neo4j, monkeypatch, format):
    monkeypatch.setattr(journal, "COMMIT_WEIGHT", 200)  # linking it again then takes several commits
    load(empty_neo4j, format)
    check_that_it_opens_whole(empty_neo4j)


def test_a_migration_makes_the_indexes_and_begins_the_past(empty_neo4j):
    load(empty_neo4j, 1)
    run(empty_neo4j, "DROP INDEX teckel_link IF EXISTS")
    run(empty_neo4j, "MATCH (change:TeckelChange) SET change.time = datetime('2020-01-01T00:00Z')")
    assert read(empty_neo4j, revisions.earliest) is None
    for command in (["impact", "--at", "r1"], ["history", "--upstream"]):
        assert "E-X-REVISION" in cli(*command, "raw_customers", code=1).err
    teckel_graph.ingest("new.yaml")
    assert run(empty_neo4j, "SHOW INDEXES YIELD name, state WHERE name = 'teckel_link' RETURN state") == [["ONLINE"]]
    with pytest.raises(teckel_graph.InvalidInput) as raised:
        read(empty_neo4j, lambda transaction: revisions.by_time(transaction, datetime(2020, 6, 1, tzinfo=UTC)))
    assert raised.value.diagnostics[0].code == "E-X-REVISION"


def test_no_credential_that_format_1_overlooked_outlives_the_migration(empty_neo4j):
    load(empty_neo4j, 1)
    feed = "https://h/feed#access_token=hunter2"
    declaration = {
        "id": "shop/leaky",
        "source": "shop",
        "file": "leaky.yaml",
        "inputs": [{"name": "a", "format": "json", "path": feed, "meta": {"args": ["--password", "hunter2"]}}],
        "transformations": [
            {
                "name": "b",
                "kind": "select",
                "operation": {"from": "a", "columns": ["aes_encrypt(trim(lower(x)), unhex('hunter2')) AS y"]},
            }
        ],
        "outputs": [{"name": "b", "options": {"url": "jdbc:teradata://h/PASSWORD=hunter2,DATABASE=d", "dbtable": "t"}}],
    }
    as_format_1_stored_it = """
        CREATE (:TeckelDeclaration {id: 'shop/leaky', source: 'shop', file: 'leaky.yaml', json: $json,
                                    fingerprint: '1:0', documents: 1, spellings: []})
        CREATE (:Pipeline {id: 'shop/leaky', name: 'leaky', source: 'shop', file: 'leaky.yaml'})-[:DECLARES]->
               (:Asset:Input {id: 'shop/leaky#a', name: 'a', type: 'input', path: $feed, datasets: [$feed], tags: []})
               -[:DEPENDS_ON]->(:Dataset {id: $feed, name: $feed, type: 'dataset', tags: []})
        CREATE (:TeckelEntry {revision: 1, node: $feed, nodeName: $feed, nodeType: 'dataset', change: 'added'})
    """
    run(empty_neo4j, as_format_1_stored_it, json=json.dumps(declaration), feed=feed)

    teckel_graph.ingest("new.yaml")

    assert [row for row in snapshot(empty_neo4j, "%") if "hunter2" in row] == []
    assert len(affected("https://h/feed")) == 4
    assert teckel_graph.verify()["faults"] == []


def test_a_write_for_another_environment_begins_no_migration(empty_neo4j):
    load(empty_neo4j, 1)
    run(empty_neo4j, "MATCH (store:TeckelStore) SET store.environment = 'prod'")
    stored = snapshot(empty_neo4j, "%")
    cli("ingest", "new.yaml", code=1)
    assert snapshot(empty_neo4j, "%") == stored


@pytest.mark.parametrize(("transaction", "step", "declarations"), [(3, 1, 2), (7, 2, 4)])
def test_a_killed_migration_leaves_a_whole_store_and_is_resumed(empty_neo4j, transaction, step, declarations):
    load(empty_neo4j, 1)
    assert subprocess.run([sys.executable, "-c", KILLED, str(transaction)]).returncode == -signal.SIGKILL
    progress = "MATCH (s:TeckelStore), (d:TeckelDeclaration) RETURN s.format, s.migrationStep, count(d.since)"
    # An earlier release writes to no store of a higher format than its own.
    assert run(empty_neo4j, progress) == [[FORMAT, step, declarations]]
    check_that_it_opens_whole(empty_neo4j)
    assert run(empty_neo4j, "MATCH (settings:TeckelSettings) RETURN count(settings)") == [[1]]
