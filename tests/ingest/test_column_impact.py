"""`impact` of one column: its values alone, the depths of what it reaches, and a column that an alias may hide."""

import pytest

import teckel_graph
from tests.support.pipelines import copy, exposure, keep, pipeline, reads, save, select, step, writes
from tests.support.product import cli


def test_values_only_leaves_out_what_a_column_steers(empty_neo4j):
    parts = [
        reads("raw", "/raw"),
        step("adults", "where", {"from": "raw", "filter": "age > 17"}),
        select("names", "adults", "name"),
        select("ages", "adults", "age + 1 as next_age"),
        *(writes(name, f"/{name}") for name in ("names", "ages")),
        exposure("board", "names"),
    ]
    teckel_graph.ingest(save("p.yaml", pipeline("p", *parts)))
    for target, upstream, steered in (("raw.age", False, "board"), ("/names#name", True, None)):
        whole = teckel_graph.impact(target, upstream=upstream)
        values = teckel_graph.impact(target, upstream=upstream, values_only=True)
        assert whole["steering"] or upstream
        assert steered is None or steered in {node["name"] for node in whole["nodes"] if node["steered"]}
        flowing = [node for node in whole["nodes"] if not node["steered"]]
        assert values == whole | {"nodes": flowing, "steering": [], "values_only": True}
        depths = {
            node["id"]: node["depth"] for node in teckel_graph.impact(whole["target"], upstream=upstream)["nodes"]
        }
        assert flowing and all(node["depth"] == depths[node["id"]] for node in whole["nodes"])
        past = teckel_graph.impact(target, upstream=upstream, values_only=True, at="r1")
        assert past == values | {"at": past["at"]}
    assert "board" not in cli("impact", "raw.age", "--values-only").out
    assert "--column" in cli("impact", "raw", "--values-only", code=2).err


def test_a_column_that_an_alias_may_hide_is_a_gap(empty_neo4j):
    query = {"query": "SELECT price * qty AS gross, gross * 0.2 AS vat FROM buys", "views": ["buys"]}
    buys = reads("buys", "/buys", columns=[{"name": "price"}, {"name": "qty"}])
    taxes = pipeline("taxes", buys, step("taxed", "sql", query), writes("taxed", "/taxed"))
    other = pipeline("other", reads("raw", "/raw"), select("sums", "raw", "gross"), writes("sums", "/sums"))
    teckel_graph.ingest(save("all.yaml", copy("land", "/raw", "/buys"), taxes, other))
    for at in (None, "r1"):
        gaps = teckel_graph.impact("/raw", column="Gross", at=at)["gaps"]
        assert [(gap["kind"], gap["id"]) for gap in gaps] == [("hidden-column", "teckel://ns/taxed")]
    assert teckel_graph.impact("buys", column="price")["gaps"] == []

    buys[1]["columns"].append({"name": "gross"})
    teckel_graph.ingest(save("all.yaml", copy("land", "/raw", "/buys"), taxes, other))
    answer = teckel_graph.impact("/raw", column="gross")
    assert answer["gaps"] == [] and "vat" in {column["column"] for column in answer["columns"]}


@pytest.mark.parametrize("column", ["email", "unnamed"])
def test_on_a_cycle_a_column_comes_round_to_the_steps_before_the_target(empty_neo4j, column):
    steps = keep("kept", "got"), keep("other", "got"), writes("other", "/other")
    for revision, written, comes_round in ((1, "/t", True), (2, "/elsewhere", False)):
        got = reads("got", "/t", columns=[{"name": "email"}])
        teckel_graph.ingest(save("p.yaml", pipeline("p", got, *steps, writes("kept", written))))
        for options in ({}, {"values_only": True}, {"at": f"r{revision}"}):
            reached = {node["id"] for node in teckel_graph.impact("kept", column=column, **options)["nodes"]}
            assert ({"teckel://ns/got", "file:///other"} <= reached) == comes_round, options
