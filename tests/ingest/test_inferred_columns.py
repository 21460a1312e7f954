"""Between tables, a plain `DERIVED_FROM*` path gives the columns of `impact --column`, after any history of ingests."""

import os
import random
from pathlib import Path

import pytest

import teckel_graph
from teckel_graph.graph import DATASET
from teckel_graph.store.graph_reader import read_graph
from teckel_graph.sync import inferred_columns
from teckel_graph.traversal.columns import column_downstream, column_upstream
from teckel_graph.traversal.lookup import MemoryGraph
from tests.support.neo4j import run
from tests.support.pipelines import copy, join, pipeline, reads, save, select, writes
from tests.support.random_pipelines import FILES, random_open_pipeline
from tests.traversal.test_agreement import read

SEEDS = range(int(os.environ.get("TECKEL_GRAPH_TEST_SEEDS", "2")))
DOWNSTREAM = """
MATCH (:Dataset|Asset {id: $table})-[:HAS_COLUMN|MAY_HAVE_COLUMN]->(:Column {name: $column})
  <-[:DERIVED_FROM*0..]-(c:Column)
MATCH (c)<-[:HAS_COLUMN]-(t:Dataset)
RETURN DISTINCT t.id, c.name"""
UPSTREAM = DOWNSTREAM.replace("<-[:DERIVED_FROM*0..]-", "-[:DERIVED_FROM*0..]->")


def reached(query, table, column):
    return {tuple(row.values()) for row in teckel_graph.query(query, {"table": table, "column": column})}


def columns_of(address, table):
    query = f"MATCH (:Dataset {{id: '{table}'}})-[:HAS_COLUMN]->(c) RETURN c.name, coalesce(c.assumed, false)"
    return dict(run(address, query))


def selecting(name, source, *columns):
    parts = (
        reads(f"{name}_in", source),
        select(f"{name}_out", f"{name}_in", *columns),
        writes(f"{name}_out", f"/{name}"),
    )
    return save(f"{name}.yaml", pipeline(name, *parts))


def test_a_name_has_nodes_from_its_origin_for_as_long_as_a_file_names_it(empty_neo4j):
    copies = {"land": ("/raw", "/bronze"), "clean": ("/bronze", "/silver"), "backup": ("/bronze", "/backup")}
    teckel_graph.ingest([save(f"{name}.yaml", copy(name, *ends)) for name, ends in copies.items()])
    pay = selecting("pay", "/silver", "Salary * 12 as yearly", "dept")
    # The reader's producers gain nodes, and neither a review nor the log has anything to say of them.
    assert not any("land" in change["id"] for change in teckel_graph.diff(pay)["changes"])
    teckel_graph.ingest(pay)
    assert len(teckel_graph.history("land_in")["entries"]) == 1

    later = {(f"file:///{table}", "Salary") for table in ("bronze", "silver", "backup")} | {("file:///pay", "yearly")}
    assert reached(DOWNSTREAM, "file:///raw", "Salary") == later | {("file:///raw", "Salary")}
    for asset in ("teckel://ns/land_in", "teckel://ns/land_out@output"):
        assert reached(DOWNSTREAM, asset, "Salary") == later
    earlier = {(f"file:///{table}", "Salary") for table in ("raw", "bronze", "silver")} | {("file:///pay", "yearly")}
    assert reached(UPSTREAM, "teckel://ns/pay_out@output", "yearly") == earlier - {("file:///pay", "yearly")}
    assert reached(UPSTREAM, "file:///pay", "yearly") == earlier

    teckel_graph.remove("ns/pay")
    assert run(empty_neo4j, "MATCH (c:Column) RETURN c.id") == []


def test_the_reference_case(empty_neo4j, shared):
    teckel_graph.ingest(shared / "faults/columns/named-only-downstream")
    (table,) = teckel_graph.show("teckel://hr/staff")["datasets"]
    assert ("s3://hr/pay", "yearly") in reached(DOWNSTREAM, table, "salary")


def test_a_column_from_either_side_of_a_join_is_assumed_and_spreads_no_further(empty_neo4j):
    both = pipeline("both", reads("a", "/a"), reads("b", "/b"), join("ab", "a", "b"), writes("ab", "/ab"))
    teckel_graph.ingest([save("both.yaml", both), save("c.yaml", copy("c", "/b", "/c")), selecting("x", "/ab", "x")])
    found = {table: columns_of(empty_neo4j, f"file:///{table}") for table in ("ab", "a", "b", "c")}
    assert found == {"ab": {"x": False}, "a": {"x": True}, "b": {"x": True}, "c": {}}


def test_a_dataset_s_column_has_the_tags_and_the_type_that_its_users_give_it(empty_neo4j):
    written = reads("raw", "/raw", columns=[{"name": "email", "tags": ["PII"]}])
    made = pipeline("made", written, select("t", "raw", "cast(email as string) as email"), writes("t", "/t"))
    teckel_graph.ingest(save("made.yaml", made))
    query = """MATCH (t:Dataset)-[:HAS_COLUMN]->(c:Column)
        RETURN t.id, c.tags, c.readerTags, c.allTags, c.dataType ORDER BY t.id"""
    expected = [["file:///raw", [], ["PII"], ["pii"], None], ["file:///t", ["PII"], None, ["pii"], "string"]]
    assert run(empty_neo4j, query) == expected


def test_a_reader_of_a_hub_reaches_only_what_its_names_pass_through(empty_neo4j, monkeypatch):
    files = [selecting(f"r{number}", "/hub", "id") for number in range(20)]
    files += [save("w.yaml", copy("w", "/raw", "/hub")), save("mirror.yaml", copy("mirror", "/hub", "/mirror"))]
    teckel_graph.ingest(files)
    added, add = set(), inferred_columns._Region.add
    monkeypatch.setattr(inferred_columns._Region, "add", lambda self, ids: (added.update(ids), add(self, ids)))
    teckel_graph.ingest(selecting("new", "/hub", "id"))
    assert added == set()
    assert teckel_graph.ingest(selecting("r0", "/hub", "id", "fresh"))["nodes"]["changed"] < 10
    assert added == {"ns/w", "ns/mirror"}
    assert ("file:///mirror", "fresh") in reached(DOWNSTREAM, "file:///raw", "fresh")


@pytest.mark.usefixtures("tables_in_meta")
@pytest.mark.parametrize("seed", SEEDS)
def test_the_plain_query_agrees_with_impact_after_any_history(empty_neo4j, seed):
    rng = random.Random(seed)
    for _ in range(8):
        if rng.random() < 0.3:
            Path(f"repo/{rng.randrange(FILES)}.yaml").unlink(missing_ok=True)
        for number in rng.sample(range(FILES), rng.choice([1, 1, 2])):
            save(f"repo/{number}.yaml", random_open_pipeline(rng, number, declared=seed % 2))
        teckel_graph.ingest("repo", prune=True)
        assert teckel_graph.verify()["faults"] == []
    assert read(_compare_with_impact) > 10


def _compare_with_impact(transaction):
    """Asks about every column of every table, input and output. The walker stands in for `impact`, which it equals."""
    graph = read_graph(transaction)
    lookup, compared = MemoryGraph(graph), 0
    query = """MATCH (holder:Dataset|Input|Output)-[:HAS_COLUMN|MAY_HAVE_COLUMN]->(c) WHERE NOT c.name CONTAINS '.'
        RETURN holder.id, c.name, c.assumed OR c.id IN holder.assumedColumnIds"""
    for holder, name, assumed in list(transaction.stream(query)):
        walks = [(UPSTREAM, column_upstream, "input")] + [(DOWNSTREAM, column_downstream, "output")] * (not assumed)
        for plain, walk, end in walks:
            found = {(table, _bare(column)) for table, column in transaction.stream(plain, table=holder, column=name)}
            expected = {(holder, name.lower())} if graph[holder].label == DATASET else set()
            for asset, column, flows, _ in walk(lookup, holder, name):
                if column and flows and graph[asset].properties["type"] == end:
                    expected.update((table, _bare(column)) for table in graph[asset].properties["datasets"])
            # Where `impact` says `*`, for all unnamed columns, the query gives those that other pipelines name.
            unnamed = {table for table, column in expected if column == "*"}
            assert {row for row in expected if row[1] != "*"} <= found, (holder, name, walk)
            assert {row for row in found if row[0] not in unnamed} <= expected, (holder, name, walk)
            compared += len(expected)
    return compared


def _bare(name):
    return name.lower().rpartition(".")[2]
