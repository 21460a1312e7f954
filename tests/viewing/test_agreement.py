"""The page must say what the commands do, both as a file and live."""

import random
from pathlib import Path

import pytest

import teckel_graph
from tests.serving.conftest import serving
from tests.support.pipelines import pipeline, reads, save, select, writes
from tests.support.random_pipelines import FILES, TAGS, random_pipeline

RAW = "teckel://shop.crm/raw_customers"
DIRECTIONS = ("upstream", "downstream")


@pytest.fixture(scope="module")
def live(neo4j_address):
    """The address of the live page."""
    with serving(neo4j_address) as server:
        yield f"{server.url}/"


def both_pages(read, live):
    return read(Path(teckel_graph.view(output="page.html")["file"])), read(live)


def expected(answer):
    rows = {}
    for node in answer["nodes"]:
        held = [c["column"] + "?" * (not c["certain"]) for c in answer.get("columns", ()) if c["asset"] == node["id"]]
        rows[node["id"]] = (node["depth"], node.get("certain"), node.get("steered"), sorted(held))
    return rows


def shown(reader, direction):
    """The same from the page's lists. They also give a table the columns of its steps, which are compared there."""
    truth, steps = {"true": True, "false": False}.get, reader.listed(f"{direction}-steps")
    rows = {}
    for row in reader.rows(direction):
        held = sorted(filter(None, row["columns"].split(", "))) if row["id"] in steps else []
        rows[row["id"]] = (int(row["depth"]), truth(row["certain"]), truth(row["steered"]), held)
    return rows


def compare(readers, questions):
    """Compares each page's lists with `impact`, and their pictures with each other. Returns the size of the answers."""
    compared = 0
    with teckel_graph.open_store() as store:
        for target, column in questions:
            answers = {
                direction: teckel_graph.impact(target, store=store, upstream=direction == "upstream", column=column)
                for direction in DIRECTIONS
            }
            nodes = [node for answer in answers.values() for node in answer["nodes"]]
            ends = [node for node in nodes if node["type"] in ("dataset", "exposure")]
            for reader in readers:
                reader.follow(at=target, column=column)
                for direction, answer in answers.items():
                    assert shown(reader, direction) == expected(answer), (target, column, direction)
                assert reader.listed("checks") == {check["id"] for check in answers["downstream"]["checks"]}
                # Only what steers may be left out of so small a picture, and the page must then say so.
                may_lack_steering = bool(reader.text("#notice"))
                due = {node["id"] for node in ends if not (may_lack_steering and node.get("steered"))}
                assert due <= set(reader.cards()), (target, column)
            file, live = readers
            assert set(file.cards()) == set(live.cards()), (target, column)
            assert column is None or file.lines() == live.lines(), (target, column)
            compared += len(nodes)
    return compared


def some_questions(rng, targets, columns):
    nodes = [(node["id"], None) for node in teckel_graph.list_nodes()]
    traceable = [(row["asset"], row["name"]) for row in teckel_graph.list_nodes(type="column")]
    return rng.sample(nodes, targets) + rng.sample(traceable, columns)


def compare_tag(readers, tag):
    listed = {row["id"]: row for row in teckel_graph.list_nodes(tag=tag) if row["type"] != "column"}
    assert listed
    for reader in readers:
        reader.follow(tag=tag)
        rows = [row for row in reader.rows("") if row.get("role") not in (None, "removed")]
        assert {row["id"] for row in rows} == listed.keys()
        for row in reader.rows("tables"):
            assert set(filter(None, row["columns"].split(", "))) == set(listed[row["id"]]["columns"])
    file, live = readers
    assert {row["id"]: row["role"] for row in file.rows("") if "role" in row} == {
        row["id"]: row["role"] for row in live.rows("") if "role" in row
    }


def test_on_the_examples(examples, read, live):
    readers = both_pages(read, live)
    assert readers[0].lines() == readers[1].lines()
    chosen = [
        (RAW, "status"),  # it only steers
        ("teckel://shop.crm/open_accounts", "email"),  # it only passes
        ("s3://shop-lake/sales/orders", "amount"),
        ("shop.finance/revenue", None),
    ]
    assert compare(readers, chosen + some_questions(random.Random(0), targets=1, columns=2)) > 100
    compare_tag(readers, "pii")
    for reader in readers:
        assert reader.search("open_accounts.email")[0] == "column of teckel://shop.crm/open_accounts"
        assert reader.search("email open_accounts")[0] == "column of teckel://shop.crm/open_accounts"
        assert reader.search(f"{RAW}#phone")[0] == f"column of {RAW}"


def test_on_random_pipelines_with_checks_and_cycles(empty_neo4j, read, live):
    rng = random.Random(0)
    for number in range(FILES):
        save(f"estate/{number}.yaml", random_pipeline(rng, number))
    teckel_graph.ingest("estate")
    readers = both_pages(read, live)
    assert compare(readers, some_questions(rng, targets=1, columns=3)) > 20
    compare_tag(readers, TAGS[0])


def test_the_live_page_shows_an_ingest_at_once_and_the_past_on_request(empty_neo4j, read, live):
    def ingest(formula):
        parts = (
            reads("raw", "s3://lake/raw"),
            select("out", "raw", f"{formula} as total"),
            writes("out", "s3://lake/out"),
        )
        teckel_graph.ingest(save("p.yaml", pipeline("p", *parts)))

    def sources():
        return {column for table, column, _, _ in reader.lines() if table == "s3://lake/raw"}

    ingest("net * 2")
    reader = read(live, "#at=s3://lake/out&column=total")
    assert sources() == {"net"}
    ingest("gross * 2")
    reader.follow(at="out.total")
    assert sources() == {"gross"}

    reader.follow(at="s3://lake/out", column="total")
    assert "gross * 2" in reader.text("[data-list=changes] [data-revision='2']")
    reader.click("[data-list=changes] [data-revision='1'] a")
    assert (sources(), len(reader.rows("changes"))) == ({"net"}, 1)
    assert "r1" in reader.text("#past")
    reader.press("Escape")
    reader.press("Escape")
    assert reader.columns("s3://lake/raw") == ["net"]

    reader.tab.fill("#when", "2999-01-01")
    reader.settle()
    assert reader.columns("s3://lake/raw") == ["gross"]
    assert "r2" in reader.text("#past")

    reader.follow(at="s3://lake/gone")
    assert "Nothing in the store is called" in reader.text("#panel")
    assert reader.cards() == []
    assert all("404" in reader.faults.pop() for _ in list(reader.faults))
