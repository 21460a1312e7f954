"""Situations that lineage stores are known to get wrong."""

import csv
import io
import json

import pytest

import teckel_graph
from tests.support.neo4j import run, wipe
from tests.support.pipelines import copy, exposure, join, keep, pipeline, reads, save, select, step, union, writes
from tests.support.product import affected, cli, snapshot, tags

pytestmark = pytest.mark.usefixtures("empty_neo4j")
EMAIL = [{"name": "Email", "tags": ["pii"]}]


def ingest(**documents):
    return teckel_graph.ingest([save(f"{name}.yaml", document) for name, document in documents.items()])


def column_tags(target):
    return {column["name"]: column["tags"] for column in teckel_graph.show(target)["columns"]}


def reached_columns(target, column, **options):
    columns = teckel_graph.impact(target, column=column, **options)["columns"]
    return {(found["asset"].removeprefix("teckel://ns/"), found["column"].lower()) for found in columns}


def test_an_edit_takes_edges_and_tags_from_everything_downstream():
    def producer(c):
        return pipeline("p", reads("a", "/a"), reads("b", "/b", tags=["pii"], columns=EMAIL), c, writes("c", "/c"))

    ingest(p=producer(join("c", "a", "b")), q=copy("q", "/c", "/d"))
    assert (tags("/d"), column_tags("/d")) == (["pii"], {"Email": ["pii"]})
    written = ingest(p=producer(select("c", "a", "id")))
    assert (affected("b"), reached_columns("b", "email")) == (set(), set())
    assert (tags("/d"), column_tags("/d")) == ([], {"id": []})
    assert written["lost_tags"] == {"file:///c": ["pii"], "file:///d": ["pii"]}


def test_removing_the_middle_of_a_chain():
    ingest(p1=copy("p1", "/a", "/b", tags=["pii"]), p2=copy("p2", "/b", "/c"), p3=copy("p3", "/c", "/d"))
    teckel_graph.remove("ns/p2")
    assert affected("p1_in") == {"teckel://ns/p1_out", "teckel://ns/p1_out@output", "file:///b"}
    assert tags("p3_out") == []


def test_a_second_ingest_writes_only_the_record_of_its_source(empty_neo4j):
    ingest(p=copy("p", "/a", "/b", tags=["pii"]))
    stored = snapshot(empty_neo4j, "!TeckelSource")
    assert "1 unchanged" in cli("ingest", "p.yaml").out
    assert snapshot(empty_neo4j, "!TeckelSource") == stored


def test_two_pipelines_append_to_one_table():
    ingest(p=copy("p", "/a", "/t", tags=["red"]), q=copy("q", "/b", "/t", tags=["blue"]), r=copy("r", "/c", "/t"))
    ingest(p=copy("p", "/a", "/elsewhere", tags=["red"]))
    teckel_graph.remove("ns/r")
    table = teckel_graph.show("/t")
    assert (table["reads"], table["tags"]) == (["teckel://ns/q_out@output"], ["blue"])


@pytest.mark.parametrize(
    "link", [{"path": "/b"}, {"path": "teckel://ns/p_out"}, {"meta": {"upstream": "teckel://ns/p_out"}}]
)
def test_the_consumer_may_come_first(empty_neo4j, link):
    keys = {"path": "/other"} | link
    producer = copy("p", "/a", "/b", tags=["pii"], columns=EMAIL)
    consumer = copy("q", keys.pop("path"), "/c", namespace="theirs", **keys)
    ingest(q=consumer)
    ingest(p=producer)
    assert (tags("/c"), column_tags("/c")) == (["pii"], {"Email": ["pii"]})
    graph = snapshot(empty_neo4j)
    wipe(empty_neo4j)
    ingest(p=producer)
    ingest(q=consumer)
    assert snapshot(empty_neo4j) == graph


@pytest.mark.parametrize("after", [{"tags": []}, {}])
def test_a_deleted_tag_is_gone_downstream(after):
    ingest(p=copy("p", "/a", "/b", tags=["pii"]), q=copy("q", "/b", "/c"))
    ingest(p=copy("p", "/a", "/b", **after))
    assert teckel_graph.list_nodes(tag="pii") == []


def test_a_diamond_keeps_a_tag_that_one_arm_removes():
    arms = keep("left", "a", removeTags=["pii"]), keep("right", "a")
    ingest(p=pipeline("p", reads("a", "/a", tags=["pii"]), *arms, join("both", "left", "right"), writes("both", "/b")))
    assert (tags("left"), tags("both")) == ([], ["pii"])


def test_a_tag_leaves_a_cycle_with_its_origin():
    ingest(p=copy("p", "/a", "/b", tags=["pii"], columns=EMAIL), q=copy("q", "/b", "/a"))
    assert tags("/a") == ["pii"]
    assert "teckel://ns/p_in" not in affected("p_in")
    ingest(p=copy("p", "/a", "/b"))
    assert (teckel_graph.list_nodes(tag="pii"), column_tags("/a")) == ([], {})


def test_forty_diamonds_in_a_row():
    steps = []
    for n in range(40):
        steps += keep(f"l{n}", f"d{n}"), keep(f"r{n}", f"d{n}"), union(f"d{n + 1}", f"l{n}", f"r{n}")
    ingest(p=pipeline("p", reads("d0", "/a", tags=["pii"], columns=EMAIL), *steps, writes("d40", "/b")))
    nodes = teckel_graph.impact("d0")["nodes"]
    assert [node["depth"] for node in nodes] == sorted([*range(1, 81, 2), *range(1, 83)])
    assert ("d40@output", "email") in reached_columns("d0", "email")
    assert ("d0", "email") in reached_columns("/b", "email", upstream=True)
    assert len(teckel_graph.path("d0", "/b")["path"]) == 83


def test_a_chain_of_5000_steps():
    steps = [keep(f"s{n + 1}", f"s{n}") for n in reversed(range(5000))]
    ingest(p=pipeline("p", reads("s0", "/a", tags=["pii"], columns=EMAIL), *steps, writes("s5000", "/b")))
    answer = teckel_graph.impact("s0")
    assert ([node["depth"] for node in answer["nodes"]], answer["truncated"]) == (list(range(1, 5003)), False)
    assert (tags("/b"), len(reached_columns("s0", "email"))) == (["pii"], 5001)


def test_spellings_of_one_location_are_linked():
    writer = copy("w", "/a", "s3a://b/t/", columns=EMAIL)
    ingest(w=writer, r=copy("r", "s3://b/t/dt=1/*.parquet", "/r"), other=copy("other", "s3://b/t2", "/other"))
    assert {id_ for id_ in affected("w_in") if id_.startswith("file:")} == {"file:///r"}
    assert (column_tags("/r"), column_tags("/other")) == ({"Email": ["pii"]}, {})


def test_names_that_differ_in_case_are_two_assets():
    ingest(p=pipeline("p", reads("Orders", "/a", tags=["pii"]), reads("orders", "/b"), writes("orders", "/c")))
    assert (tags("Orders"), tags("orders"), affected("Orders")) == (["pii"], [], set())


def test_unnamed_files_of_one_name_are_two_pipelines():
    for folder in ("orders", "billing"):
        teckel_graph.ingest(save(f"{folder}/pipeline.yaml", pipeline(None, reads(folder, "/a"), writes(folder, "/b"))))
    assert len(teckel_graph.list_nodes(type="pipeline")) == 2


def test_inputs_of_one_name_and_different_tables_stay_apart():
    def reader(name, **keys):
        return pipeline(name, reads("src", f"/{name}", **keys), keep(name, "src"), writes(name, f"/out/{name}"))

    ingest(p=reader("p", tags=["pii"]))
    written = ingest(q=reader("q"))
    assert (tags("/out/p"), tags("/out/q")) == (["pii"], [])
    assert "E-X-SAME-NAME" in {message["code"] for message in written["diagnostics"]}
    assert cli("impact", "src", code=1).err.count("teckel://ns/src@input.") == 2


def test_no_password_is_stored_or_shown_and_none_shapes_an_id(empty_neo4j):
    def stored_with(password):
        document = pipeline(
            "p",
            reads("a", f"sftp://me:{password}@host/a"),
            reads("b", "t", format="jdbc", options={"url": f"jdbc:mysql://db/x?password={password}", "dbtable": "t"}),
            reads("c", "t", format="jdbc", options={"url": f"jdbc:sqlserver://db;databaseName=x;password={password}"}),
            reads("d", "/d", options={"password": password, "other": "${DB_PASSWORD}"}),
            step(
                "e",
                "enrich",
                {
                    "from": "a",
                    "url": "https://api.example/x",
                    "keyColumn": "k",
                    "responseColumn": "r",
                    "headers": {"Authorization": f"Bearer {password}"},
                },
            ),
            writes("e", "/e"),
        )
        outcome = cli("ingest", save("p.yaml", document), "--var", f"DB_PASSWORD={password}")
        assert password not in outcome.out + outcome.err + str(snapshot(empty_neo4j, "%"))
        return snapshot(empty_neo4j)

    assert stored_with("hunter2xyz") == stored_with("swordfish9")
    assert "hunter2" not in cli("impact", "sftp://me:hunter2@host/missing", code=1).err


def test_awkward_text_stays_text(empty_neo4j):
    text = "=a'b\"c`d{e},<script>\\ 顧客 \x1b[2J"
    name, tag = text.replace("\x1b", ""), f"{text.replace(chr(27), '')}$tag"
    parts = reads("a", f"/data/{name}", tags=[tag], description=text), writes("a", "/b"), exposure(name, "a")
    ingest(p=pipeline(name, *parts, owner={"name": text}))
    assert run(empty_neo4j, "MATCH (a:Input) RETURN a.description, a.tags") == [[text, [tag]]]
    assert cli("show", "a", "--format", "json").json["description"] == text
    assert [row["name"] for row in teckel_graph.list_nodes(tag=tag, type="exposure")] == [name]
    assert name in {node["name"] for node in teckel_graph.impact(f"/data/{name}")["nodes"]}
    for command in (["show", "a"], ["impact", "a"], ["impact", "a", "--owners"], ["list"], ["list", "--format", "csv"]):
        assert "\x1b" not in cli(*command).out
    (row,) = csv.DictReader(io.StringIO(cli("list", "--type", "exposure", "--format", "csv").out))
    assert (row["name"], json.loads(row["tags"])) == (f"'{name}", [tag])


def test_a_column_is_followed_through_pipelines_that_never_name_it():
    last = pipeline("c", reads("c_in", "/y"), select("c_out", "c_in", "upper(email) as shout"), writes("c_out", "/z"))
    ingest(c=last)
    ingest(a=copy("a", "/raw", "/x"))
    ingest(b=copy("b", "/x", "/y"))
    assert ("c_out@output", "shout") in reached_columns("/raw", "email")
    assert ("a_in", "email") in reached_columns("/z", "shout", upstream=True)
    assert not any(asset.startswith("c_out") for asset, _ in reached_columns("/raw", "phone"))
    ingest(a=copy("a", "/raw", "/x", columns=EMAIL))
    assert column_tags("/z") == {"shout": ["pii"]}


def test_a_producer_that_renames_a_column_is_warned_of_its_reader():
    def producer(alias):
        return pipeline("p", reads("a", "/a", columns=EMAIL), select("b", "a", f"email as {alias}"), writes("b", "/b"))

    ingest(p=producer("mail"), q=pipeline("q", reads("c", "/b"), select("d", "c", "mail"), writes("d", "/d")))
    assert column_tags("/d") == {"mail": ["pii"]}
    warnings = ingest(p=producer("address"))["diagnostics"]
    assert column_tags("/d") == {"mail": []}
    assert [(message["code"], message["file"].endswith("q.yaml")) for message in warnings] == [("E-COL-001", True)]


def test_removing_a_tag_clears_only_the_columns_that_no_longer_hold_the_value():
    made = "md5(email) as hashed", "upper(email) as loud", "scramble(email) as scrambled"
    ingest(p=pipeline("p", reads("a", "/a", columns=EMAIL), select("b", "a", *made), writes("b", "/b")))
    ingest(q=pipeline("q", reads("c", "/b"), keep("d", "c", removeTags=["pii"]), writes("d", "/d")))
    assert column_tags("/b") == {"hashed": ["pii"], "loud": ["pii"], "scrambled": ["pii"]}
    assert column_tags("/d") == {"hashed": [], "loud": ["pii"], "scrambled": ["pii"]}
    with open("teckel-graph.toml", "w") as settings:
        settings.write('masking_functions = ["scramble"]')
    teckel_graph.ingest("q.yaml")
    assert column_tags("/d") == {"hashed": [], "loud": ["pii"], "scrambled": []}


def test_a_column_of_either_side_of_a_join_is_marked_uncertain():
    steps = join("j", "a", "b", "a.k = b.k"), select("s", "j", "email")
    ingest(p=pipeline("p", reads("a", "/a"), reads("b", "/b"), *steps, writes("s", "/s")))
    columns = {c["asset"]: c["certain"] for c in teckel_graph.impact("a", column="email")["columns"]}
    assert columns["teckel://ns/s@output"] is False
    assert "uncertain" in cli("impact", "a", "--column", "email").out
    keyed = {node["name"]: node["steered"] for node in teckel_graph.impact("b", column="k")["nodes"]}
    assert keyed["s"] is True


def test_a_misspelt_column_is_never_no_impact():
    ingest(p=pipeline("p", reads("a", "/a", columns=EMAIL), select("b", "a", "email"), writes("b", "/b")))
    assert "email" in cli("impact", "b", "--column", "emial", code=1).err.lower()
    assert "did you mean 'Email'" in cli("impact", "a", "--column", "emial").out


def test_a_urn_of_a_join_with_duplicate_columns_reads_the_same_in_any_order(empty_neo4j):
    sides = (reads(name, f"/{name}", columns=EMAIL) for name in "ab")
    ingest(p=pipeline("p", *sides, join("j", "a", "b"), select("s", "j", "a.email"), writes("s", "/s")))
    ingest(q=pipeline("q", reads("c", "/c"), keep("k", "teckel://ns/j"), writes("k", "/k")))
    assert (column_tags("/k"), teckel_graph.verify()["faults"]) == ({"Email": ["pii"]}, [])


def test_duplicate_columns_do_not_double_with_each_pipeline():
    def doubling(n):
        sides = (reads(f"{side}{n}", f"/t{n}", columns=EMAIL) for side in "ab")
        return pipeline(f"p{n}", *sides, join(f"j{n}", f"a{n}", f"b{n}"), writes(f"j{n}", f"/t{(n + 1) % 30}"))

    ingest(**{f"p{n}": doubling(n) for n in range(30)})
    assert column_tags("/t0") == {"a29.Email": ["pii"], "b29.Email": ["pii"], "Email": ["pii"]}


def test_a_column_name_too_long_for_an_index_is_kept_whole():
    name = "長" * 4000
    ingest(p=pipeline("p", reads("a", "/a", columns=EMAIL), select("b", "a", f"email as `{name}`"), writes("b", "/b")))
    assert column_tags("/b") == {name: ["pii"]}
