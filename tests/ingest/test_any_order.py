"""The one invariant: whatever was ingested, edited and removed before, the graph is that of the pipelines now held."""

import json
import os
import random
from pathlib import Path

import pytest

import teckel_graph
from teckel_graph.store import journal
from teckel_graph.sync import rebuild
from tests.ingest.oracle import Oracle
from tests.support.neo4j import run, wipe
from tests.support.pipelines import save
from tests.support.product import snapshot
from tests.support.random_pipelines import COLUMNS, DATASETS, FILES, TAGS, edited, random_open_pipeline, random_pipeline

SEEDS = range(int(os.environ.get("TECKEL_GRAPH_TEST_SEEDS", "5")))
SETTINGS_SEEDS = range(int(os.environ.get("TECKEL_GRAPH_TEST_SEEDS", "2")))
STEPS = 10


@pytest.mark.parametrize("seed", SEEDS)
def test_any_history_gives_the_graph_of_a_fresh_ingest(empty_neo4j, seed):
    rng, joins = random.Random(seed), seed % 2 == 1
    documents = {}
    Path("repo").mkdir()
    with teckel_graph.open_store() as store:
        for _ in range(STEPS):
            _change(rng, store, documents, joins)
            assert teckel_graph.verify(store=store)["faults"] == []
        oracle, ids = Oracle(list(documents.values())), _ids_by_oracle_node(empty_neo4j)
        assert ids.keys() == oracle.nodes
        _check_tags_and_impact(rng, store, oracle, ids)
        if not joins:
            _check_columns(rng, store, oracle, ids)
    reached = snapshot(empty_neo4j)
    wipe(empty_neo4j)
    teckel_graph.ingest("repo")
    assert snapshot(empty_neo4j) == reached


@pytest.mark.parametrize("seed", SETTINGS_SEEDS)
def test_any_history_of_settings_in_small_commits_and_parts(empty_neo4j, monkeypatch, tables_in_meta, seed):
    rng = random.Random(seed)
    for number in range(FILES):
        document = random_open_pipeline(rng, number, declared=True) if seed % 2 else random_pipeline(rng, number)
        save(f"repo/{number}.yaml", document)
    monkeypatch.setattr(journal, "COMMIT_WEIGHT", 150)
    for _ in range(6):
        Path("teckel-graph.toml").write_text(_random_settings(rng))
        if rng.random() < 0.3:
            save(f"repo/{(number := rng.randrange(FILES))}.yaml", random_pipeline(rng, number))
        with teckel_graph.open_store() as store:
            teckel_graph.ingest("repo", store=store)
            whole = teckel_graph.verify(store=store)
            assert whole["faults"] == []
    # A right store is found right from its parts alone.
    monkeypatch.setattr(rebuild, "PART_CHARACTERS", 1)
    monkeypatch.delattr(rebuild._Builder, "compare_whole_groups")
    assert teckel_graph.verify() == whole


def _random_settings(rng):
    def some(choices, most=2):
        return rng.sample(choices, rng.randint(0, most))

    places = [*DATASETS, "s3://lake/unused"]
    tables = {
        "aliases": {place: rng.choice(places) for place in some(places) if rng.random() < 0.5},
        "dataset_tags": {place: [rng.choice(TAGS)] for place in some([*places, "s3://lake/*", "*t1"])},
    }
    lines = [f"masking_functions = {json.dumps(some(['upper', 'md5', 'tokenize'], 1))}"]
    for name, table in tables.items():
        lines += [f"[{name}]", *(f'"{key}" = {json.dumps(value)}' for key, value in table.items() if key != value)]
    tagged = (f'"{place}" = {{ {rng.choice("aef")} = ["{rng.choice(TAGS)}"] }}' for place in some(places))
    return "\n".join([*lines, "[column_tags]", *tagged])


def _change(rng, store, documents, joins):
    if len(documents) > 3 and rng.random() < 0.25:
        number = rng.choice(sorted(documents))
        header, file = documents.pop(number)["pipeline"], Path(f"repo/{number}.yaml")
        file.unlink()
        if rng.random() < 0.5:
            teckel_graph.ingest("repo", prune=True, store=store)
        else:
            named = "namespace" in header
            teckel_graph.remove(
                f"{header['namespace']}/{header['name']}" if named else f"local:{file.resolve()}", store=store
            )
        return
    numbers = rng.sample(range(FILES), rng.choice([1, 1, 2, 3]))
    for number in numbers:
        old = documents.get(number)
        documents[number] = edited(rng, old, number, joins) if old else random_pipeline(rng, number, joins)
    teckel_graph.ingest([save(f"repo/{number}.yaml", documents[number]) for number in numbers], store=store)


def _ids_by_oracle_node(address):
    query = """MATCH (n:Asset|Dataset|Exposure)
        RETURN n.id, n.type, n.namespace, n.name, n.datasets[0], head([(p)-[:DECLARES]->(n) | p.name])"""
    ids = {}
    for id_, kind, namespace, name, dataset, pipeline in run(address, query):
        scope = pipeline if kind == "output" else namespace or pipeline
        node = (kind, None, None, id_) if kind == "dataset" else (kind, scope, name, dataset)
        assert ids.setdefault(node, id_) == id_
    return ids


def _check_tags_and_impact(rng, store, oracle, ids):
    stored = {row["id"]: row["tags"] for row in teckel_graph.list_nodes(store=store)}
    assert stored == {ids[node]: sorted(tags) for node, tags in oracle.tags().items()}
    for node in rng.sample(sorted(ids, key=ids.get), 5):
        for upstream in (False, True):
            answer = teckel_graph.impact(ids[node], upstream=upstream, store=store)
            expected = {ids[reached]: depth for reached, depth in oracle.depths(node, upstream).items()}
            assert {reached["id"]: reached["depth"] for reached in answer["nodes"]} == expected


def _check_columns(rng, store, oracle, ids):
    tags = oracle.column_tags()
    ends = sorted((node for node in ids if node[0] in ("input", "output")), key=ids.get)
    for node in ends:
        shown = {c["name"]: c["tags"] for c in teckel_graph.show(ids[node], store=store)["columns"] if c["tags"]}
        assert shown == {name: sorted(tags[node, name]) for name in COLUMNS if tags[node, name]}, ids[node]

    inputs = [node for node in ends if node[0] == "input"]
    flows = {(node, name): oracle.column_flow(node, name) for node in inputs for name in COLUMNS}
    for node, name in rng.sample(list(flows), 4):
        expected = {(ids[n], c) for n, c in flows[node, name] - {(node, name)} if n[0] not in ("dataset", "exposure")}
        assert _columns(store, ids[node], name) == expected, (ids[node], name)
    # Every value in an output entered at some input, so these are all of its sources among inputs.
    outputs = sorted({(ids[n], c) for flow in flows.values() for n, c in flow if n[0] == "output"})
    input_ids = {ids[node] for node in inputs}
    for output, name in rng.sample(outputs, min(4, len(outputs))):
        expected = {(ids[n], c) for (n, c), flow in flows.items() if (output, name) in {(ids[m], d) for m, d in flow}}
        assert {found for found in _columns(store, output, name, upstream=True) if found[0] in input_ids} == expected


def _columns(store, target, name, upstream=False):
    answer = teckel_graph.impact(target, column=name, upstream=upstream, store=store)
    return {(column["asset"], column["column"]) for column in answer["columns"]}
