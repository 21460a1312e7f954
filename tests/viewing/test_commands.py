"""`view` and `db browser`, as far as the file and the link."""

import base64
import gzip
import json
import sys
import tempfile
import webbrowser
import zipfile
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

import teckel_graph
from teckel_graph.cli import main
from teckel_graph.store import cypher
from teckel_graph.store.cypher_queries import CypherQueries
from teckel_graph.store.saved_queries import saved_query
from tests.support.pipelines import copy, keep, pipeline, reads, save, writes
from tests.support.product import affected, cli


def test_view_of_a_target_opens_there_and_reads_only_its_lineage(examples, read, tmp_path, monkeypatch):
    monkeypatch.setattr(CypherQueries, "whole_graph", None)
    file = cli("view", "s3a://shop-lake/web/page_views/", "--output", "new/page.html").out.strip()
    assert file == str(examples / "new" / "page.html")
    reader = read(Path(file))
    assert reader.cards(".selected") == ["s3://shop-lake/web/page_views"]
    assert reader.listed("downstream") == affected("s3://shop-lake/web/page_views")
    assert reader.rows("gaps") == []
    reader.press("Escape")
    held = {
        "shop.web/clickstream",
        "shop.marketing/customer_360",
        "shop.marketing/newsletter",
        "shop.ml/churn_features",
    }
    assert reader.listed("pipelines") == held

    # Finance reads this table too, and the page must not pass that over in silence.
    reader.follow(at="s3://shop-lake/sales/orders")
    assert "there is more downstream" in reader.text("[data-list=gaps]")
    reader.follow(tag="pii")
    assert "holds only the lineage" in reader.text("[data-list=gaps]")

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    written = teckel_graph.view("daily_revenue.buyers")
    assert (Path(written["file"]).parent, written["target"]) == (tmp_path, "teckel://shop.finance/daily_revenue")
    assert held_by(written["file"])["column"] == "buyers"
    held = held_by(teckel_graph.view("shop.public/open_data")["file"])
    assert {pipeline["name"] for pipeline in held["pipelines"]} == {"open_data", "revenue", "customers", "orders"}


def held_by(file):
    packed = Path(file).read_text().partition('type="text/plain">')[2].partition("<")[0]
    return json.loads(gzip.decompress(base64.b64decode(packed)))


def test_view_replaces_a_page_and_no_other_file(empty_neo4j):
    teckel_graph.ingest(save("p.yaml", copy("p", "s3://lake/a", "s3://lake/b")))
    before = Path("p.yaml").read_bytes()
    cli("view", "--output", "p.yaml", code=2)
    assert Path("p.yaml").read_bytes() == before
    cli("view", "--output", ".", code=2)

    Path("page.html").touch()
    cli("view", "--output", "page.html")
    assert "p_out" in cli("view", "p_uot", "--output", "page.html", code=1).err
    assert held_by("page.html")["target"] is None
    cli("view", "p_out", "--output", "page.html")
    assert held_by("page.html")["target"] == "teckel://ns/p_out"


def test_the_page_tells_of_gaps_and_changes_and_holds_no_option(empty_neo4j, read):
    lost = pipeline("lost", reads("a", "s3://${BUCKET}/a"), keep("b", "teckel://gone/away"), writes("b", "s3://lake/b"))
    for region in ("first-region", "second-region"):
        options = {"password": "hunter2", "region": region}
        secret = copy("secret", "s3://me:hunter2@lake/t", "s3://lake/u", options=options)
        teckel_graph.ingest(save("p.yaml", secret, lost))
    file = Path(teckel_graph.view(output="page.html")["file"])
    reader = read(file, "#at=s3://lake/u")
    assert "teckel://gone/away is read, and no ingested pipeline declares it" in reader.text("[data-list=gaps]")
    assert "which is not resolved" in reader.text("[data-list=gaps]")
    assert [row["revision"] for row in reader.rows("changes")] == ["2", "1"]
    assert "options.region" in reader.text("[data-list=changes]")
    whole = file.read_text() + json.dumps(held_by(file))
    assert "s3://lake/u" in whole
    assert not any(text in whole for text in ("hunter2", "second-region", empty_neo4j.password))


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize("command", [["view", "--output", "page.html"], ["db", "browser"]])
def test_a_browser_opens_only_for_a_person_at_a_display(empty_neo4j, monkeypatch, capsys, command):
    def opens(*flags, terminal=True, display=":0"):
        opened = []
        monkeypatch.setattr(webbrowser, "open", lambda url: opened.append(url) or True)
        monkeypatch.setattr(sys.stdout, "isatty", lambda: terminal)
        monkeypatch.setenv("DISPLAY", display)
        monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
        with pytest.raises(SystemExit) as ending:
            main([*command, *flags])
        assert not ending.value.code
        return opened

    [url] = opens()
    assert url.endswith(capsys.readouterr().out.strip())
    assert opens("--no-open") == opens(terminal=False) == opens(display="") == []


def test_the_link_holds_a_query_that_runs_and_no_password(empty_neo4j):
    name = "a\"b' \\u0041 \\ & #1 $id 注文"
    teckel_graph.ingest(save("p.yaml", copy(name, "s3://lake/a&b", "s3://lake/c")))
    for target, count in (([], 1), (["s3://lake/a&b"], 5), ([teckel_graph.list_nodes(type="pipeline")[0]["id"]], 5)):
        outcome = cli("db", "browser", *target)
        assert empty_neo4j.password not in outcome.out + outcome.err
        assert f"Connect to {empty_neo4j.uri} as neo4j" in outcome.err
        [query] = parse_qs(urlsplit(outcome.out.strip()).query)["arg"]
        assert len(teckel_graph.query(query)) == count


def test_the_saved_queries_are_the_files_of_cypher(empty_neo4j):
    assert "queries.zip" in cli("db", "browser", "--save", "saved").err
    with zipfile.ZipFile("saved/queries.zip") as archive:
        saved = {Path(name).stem: archive.read(name).decode() for name in archive.namelist()}
    parameters = saved.pop("0-parameters")
    assert saved == {name: saved_query(name) for name in cypher.questions()}
    assert all(f"{key}: " in parameters for name in saved for key in cypher.examples(name))
