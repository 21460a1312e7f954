"""A scoped export reads only its surroundings, and yet gives each entity as an export of the whole store does."""

import os
import random

import pytest

import teckel_graph
from teckel_graph.api.store import using
from teckel_graph.exports.catalogs import surroundings
from teckel_graph.exports.catalogs.exporter import CatalogExporter
from tests.support.pipelines import copy, pipeline, reads, save, select, writes
from tests.support.random_pipelines import FILES, random_open_pipeline, random_pipeline

pytestmark = pytest.mark.usefixtures("empty_neo4j")


def entities(namespace=None, pipeline=None):
    with using(None) as workspace:
        exporter = CatalogExporter(workspace.database, namespace, pipeline)
        return exporter.entities(), exporter.selection


@pytest.mark.parametrize("seed", range(int(os.environ.get("TECKEL_GRAPH_TEST_SEEDS", 3))))
def test_an_entity_is_the_same_in_every_scope(seed):
    rng = random.Random(seed)
    for number in range(FILES):
        save(f"p{number}.yaml", random_open_pipeline(rng, number, True) if seed % 3 else random_pipeline(rng, number))
    teckel_graph.ingest(".")
    whole, _ = entities()
    for scope in ({"namespace": "two"}, *({"pipeline": f"p{number}"} for number in range(FILES))):
        scoped, selection = entities(**scope)
        assert {id_ for id_, entity in whole.items() if selection.covers(entity.uses)} <= scoped.keys()
        assert scoped == {id_: whole[id_] for id_ in scoped}


def test_a_scope_reads_as_far_as_a_later_pipeline_may_name_its_columns(monkeypatch):
    def naming(name, source, target):
        return pipeline(name, reads(f"{name}_in", source), select(name, f"{name}_in", "email"), writes(name, target))

    chain = [copy("a", "/0", "/1"), copy("b", "/1", "/2"), naming("c", "/2", "/3"), naming("d", "/3", "/4")]
    for document in (*chain, copy("apart", "/5", "/6")):
        save(f"{document['pipeline']['name']}.yaml", document)
    teckel_graph.ingest(".")
    read, read_pipelines = [], surroundings.read_pipelines
    monkeypatch.setattr(surroundings, "read_pipelines", lambda tx, ids: read.extend(ids) or read_pipelines(tx, ids))
    scoped, _ = entities(pipeline="a")
    assert sorted(read) == ["ns/a", "ns/b", "ns/c"]
    assert [column.name for column in scoped["teckel://ns/a_in"].columns] == ["email"]
