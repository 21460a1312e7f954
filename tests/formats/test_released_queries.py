"""People have saved the ready queries and the cookbook's as a release wrote them. Those texts still give their rows."""

import math
import os
import random
from pathlib import Path

import pytest

import teckel_graph
from tests.columns.support import group_sources_above
from tests.formats.test_released import load
from tests.support.neo4j import run, wipe
from tests.support.pipelines import copy, exposure, keep, pipeline, reads, save, select, writes
from tests.support.random_pipelines import FILES, TAGS, opaque_pipeline, random_open_pipeline

SEEDS = range(int(os.environ.get("TECKEL_GRAPH_TEST_SEEDS", "1")))
QUERIES = {path.stem: path.read_text() for path in sorted(Path(__file__).with_name("queries-1").glob("*.cypher"))}
PARAMETERS = {"id": "teckel://shop.crm/customers", "column": "email", "tag": "pii", "pipeline": None, "owner": None}
PARAMETERS |= {"type": None, "from": "teckel://shop.crm/raw_customers", "to": "s3://shop-lake/reported"}


def rows(name, **parameters):
    """A query's rows, in no order, with each node as its id. A node may have gained properties."""

    def plain(value):
        if isinstance(value, dict):
            return value.get("id") or value.get("urn") or repr(sorted(value.items()))
        return tuple(sorted(map(plain, value), key=repr)) if isinstance(value, list) else value

    found = teckel_graph.query(QUERIES[name], PARAMETERS | parameters)
    return sorted((tuple(map(plain, row.values())) for row in found), key=repr)


def test_each_gives_the_same_rows_after_an_upgrade(empty_neo4j):
    load(empty_neo4j, 1)
    names = sorted(QUERIES.keys() - {"sources"})
    before = {name: rows(name) for name in names}
    teckel_graph.ingest(save("new.yaml", copy("new", "/a", "/b")))
    teckel_graph.remove("ns/new")
    after = {name: rows(name) for name in names}
    # It lists whatever has a column that it reaches, and datasets now have columns.
    assert ("s3://shop-lake/crm/customers", "email", True, True) in after["column-downstream"]
    datasets = {id_ for (id_,) in run(empty_neo4j, "MATCH (dataset:Dataset) RETURN dataset.id")}
    after["column-downstream"] = [row for row in after["column-downstream"] if not (row[0] in datasets and row[1])]
    assert after == before
    assert sum(map(len, before.values())) > 100


def answers(address, rng):
    """The rows of each query that reads columns, from every asset and dataset. A proof counts by its origin."""
    found = {}
    for (id_,) in run(address, "MATCH (n:Asset|Dataset) WHERE NOT n:Unresolved RETURN n.id ORDER BY n.id"):
        column, tag = rng.choice("aghijk"), rng.choice(TAGS)
        for name in ("column-downstream", "column-upstream"):
            found[name, id_, column] = rows(name, id=id_, column=column)
        for name in ("why-column", "why-not-column"):
            found[name, id_, column] = [row[:2] for row in rows(name, id=id_, column=column, tag=tag)]
        found["show", id_, None] = [(column,) for column in rows("show", id=id_)[0][1]]
    for tag in (None, *TAGS):
        found["columns", None, tag] = rows("columns", tag=tag)
    return found


@pytest.mark.parametrize("seed", SEEDS)
def test_inferred_columns_and_source_groups_take_no_row_from_the_column_queries(empty_neo4j, monkeypatch, seed):
    rng = random.Random(seed)
    files = [save(f"{n}.yaml", random_open_pipeline(rng, n, declared=seed % 2)) for n in range(FILES)]
    files.append(save("opaque.yaml", opaque_pipeline(rng)))
    group_sources_above(monkeypatch, 0)
    teckel_graph.ingest(files)
    today = answers(empty_neo4j, random.Random(seed))

    # The release made neither.
    wipe(empty_neo4j)
    group_sources_above(monkeypatch, math.inf)
    teckel_graph.ingest(files)
    run(empty_neo4j, "MATCH ()-[edge {inferred: true}]->() DELETE edge")
    datasets = {id_ for (id_,) in run(empty_neo4j, "MATCH (dataset:Dataset) RETURN dataset.id")}
    for question, released in answers(empty_neo4j, random.Random(seed)).items():
        assert set(released) <= set(today[question]), question
        if question[0].startswith("column-"):
            # It may also give a dataset's columns, a source group as `*`, and name the columns that it has as `*`.
            unnamed = datasets | {row[0] for row in released if row[1] == "*"}
            assert all(row[0] in unnamed or row[1] == "*" for row in set(today[question]) - set(released)), question


def test_from_an_output_a_column_that_only_others_name_reaches_every_reader(empty_neo4j):
    names_it = pipeline("pay", reads("t", "/t"), select("pay", "t", "salary"), writes("pay", "/pay"))
    passes_it = pipeline("see", reads("seen", "/t"), keep("kept", "seen"), exposure("board", "kept"))
    teckel_graph.ingest(save("all.yaml", copy("land", "/raw", "/t"), names_it, passes_it))
    reached = {row[0] for row in rows("column-downstream", id="teckel://ns/land_out@output", column="salary")}
    assert {"teckel://ns/kept", "teckel://ns/board@exposure", "file:///pay"} <= reached
