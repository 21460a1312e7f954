"""The queries that draw, and those of the cookbook."""

import re

import teckel_graph
from teckel_graph.store import cypher
from teckel_graph.store.connection import Connection
from tests.support.neo4j import run
from tests.support.pipelines import keep, pipeline, reads, save, union, writes
from tests.support.product import ROOT, affected

RAW = "teckel://shop.crm/raw_customers"


def enumerates_paths(address, query, parameters):
    def operators(plan):
        return [plan["operatorType"], *(name for child in plan.get("children", ()) for name in operators(child))]

    with Connection(address) as connection, connection.session() as session:
        plan = session.run(f"EXPLAIN {query}", parameters).consume().plan
    return any(name.startswith("VarLengthExpand") and "BFS" not in name for name in operators(plan))


def drawn(address, name, **parameters):
    rows = run(address, cypher.text(name), **parameters)
    nodes = [node["id"] for node, _ in rows]
    edges = {(edge.start_node["id"], edge.end_node["id"]) for _, own in rows for edge in own}
    assert len(nodes) == len(set(nodes))
    assert {end for edge in edges for end in edge} <= set(nodes)
    return set(nodes), edges


def test_the_cookbook_gives_the_rows_that_it_shows(examples, empty_neo4j):
    text = (ROOT / "docs" / "cookbook.md").read_text(encoding="utf-8")
    recipes = re.findall(r"```cypher\n(.*?)```\n\n((?:\|[^\n]*\n)+)", text, re.DOTALL)
    assert len(recipes) == text.count("```cypher") > 0
    for query, table in recipes:
        header, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines())
        found = [{key: str(value) for key, value in row.items()} for row in teckel_graph.query(query)]
        assert found == [dict(zip(header, row, strict=True)) for row in rows], query
        assert not enumerates_paths(empty_neo4j, query, {}), query


def test_drawings_hold_their_nodes_and_the_edges_among_them(examples, empty_neo4j):
    nodes, edges = drawn(empty_neo4j, "draw-downstream", id=RAW)
    assert nodes == {RAW} | affected(RAW)
    all_edges = teckel_graph.query("MATCH (a)-[:DEPENDS_ON]->(b) RETURN a.id AS reader, b.id AS read")
    assert edges == {(row["reader"], row["read"]) for row in all_edges if row["read"] in nodes}
    assert drawn(empty_neo4j, "draw-lineage", id=RAW)[0] == nodes | affected(RAW, upstream=True)

    nodes, _ = drawn(empty_neo4j, "draw-pipeline", pipeline="shop.finance/revenue")
    assert nodes == {node["id"] for node in teckel_graph.list_nodes(pipeline="shop.finance/revenue")}
    assert ("shop.public/open_data", "shop.finance/revenue") in drawn(empty_neo4j, "draw-pipelines")[1]
    removers = drawn(empty_neo4j, "draw-tag", tag="PII")[0] - {
        row["id"] for row in teckel_graph.query("tagged", {"tag": "pii"})
    }
    assert removers == {"teckel://shop.finance/daily_revenue", "teckel://shop.ml/churn_features"}

    for name in (name for name in cypher.questions() if name.startswith("draw-")):
        assert not enumerates_paths(empty_neo4j, cypher.text(name), cypher.examples(name)), name


def test_forty_diamonds_are_drawn(empty_neo4j):
    steps = [
        part
        for n in range(40)
        for part in (keep(f"a{n}", f"s{n}"), keep(f"b{n}", f"s{n}"), union(f"s{n + 1}", f"a{n}", f"b{n}"))
    ]
    teckel_graph.ingest(save("p.yaml", pipeline("p", reads("s0", "s3://a/in"), *steps, writes("s40", "s3://a/out"))))
    nodes, edges = drawn(empty_neo4j, "draw-lineage", id="teckel://ns/s20")
    assert (len(nodes), len(edges)) == (3 * 40 + 4, 4 * 40 + 3)
