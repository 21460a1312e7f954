"""Neo4j Browser, as the managed server serves it, takes the link, the style and the saved queries."""

import json
import re
import zipfile
from pathlib import Path

import pytest

import teckel_graph
from teckel_graph import connect
from teckel_graph.store import cypher
from teckel_graph.store.saved_queries import saved_query
from tests.quality.support import checked_pipeline
from tests.support.neo4j import private_server, run
from tests.support.pipelines import copy, save
from tests.support.product import affected
from tests.viewing.chromium import confine

TARGET = "teckel://shop.crm/customers"
_DROP = """([name, bytes]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
  for (const type of ["dragenter", "drop"]) {
    document.querySelector("[data-testid=main]").dispatchEvent(new DragEvent(type, {dataTransfer, bubbles: true}));
  }
}"""

# A row's first cell is its number, and the others are JSON.
_CELLS = "rows => rows.map(row => [...row.querySelectorAll('td')].slice(1).map(cell => cell.textContent))"
_CAPTIONS = "nodes => nodes.map(node => node.textContent)"


class Browser:
    """Someone who has opened the link, logged in, and dropped the style and the saved queries on the window."""

    def __init__(self, context, link):
        confine(context, link["url"])
        self.tab = tab = context.new_page()
        tab.set_default_timeout(120_000)
        self.headers = tab.goto(link["url"]).headers
        tab.get_by_test_id("password").fill(Path(link["password_file"]).read_text().strip())
        tab.get_by_test_id("connect").click()
        tab.wait_for_selector("text=You are connected")
        style, queries = ([file.name, list(file.read_bytes())] for file in map(Path, link["files"]))
        tab.evaluate(_DROP, style)
        tab.get_by_test_id("styleResetButton").wait_for()
        tab.evaluate(_DROP, queries)
        tab.get_by_test_id("navigationFavorites").click()
        tab.get_by_text("teckel-graph", exact=True).click()
        self.saved = tab.locator("[data-testid^='scriptTitle-']")

    def run(self, result="table, g.node"):
        """Runs what the editor holds, and returns its frame. Earlier frames are closed, which keeps the page quick."""
        frames = self.tab.get_by_test_id("frame")
        while frames.count():
            frames.first.locator("[title=Close]").dispatch_event("click")
        self.tab.get_by_test_id("editor-Run").dispatch_event("click")
        frame = self.tab.get_by_test_id("frameContents").first
        frame.locator(result).first.wait_for(state="attached")
        return frame

    def run_saved(self, title, *result):
        self.saved.filter(has_text=title).first.dispatch_event("click")
        self.tab.get_by_test_id("activeEditor").get_by_text(title[:20]).first.wait_for()
        return self.run(*result)

    def type_parameters(self, command):
        self.tab.get_by_test_id("activeEditor").click()
        self.tab.keyboard.insert_text(command)
        return json.loads(self.run("pre").locator("pre").first.text_content())


@pytest.fixture
def managed_examples(examples, empty_neo4j, monkeypatch):
    """Makes the tests' server the user's managed one, which spares starting a second."""
    [[home]] = run(empty_neo4j, "SHOW SETTINGS 'server.directories.neo4j_home' YIELD value")
    server = private_server(Path(home))
    if not server.status():
        pytest.skip("the tests' server is a container, not a managed one")
    monkeypatch.setattr(connect, "managed_server", lambda settings: server)
    for name in ("NEO4J_URI", "NEO4J_USERNAME", "NEO4J_PASSWORD"):
        monkeypatch.delenv(name)


def test_it_draws_the_target_and_each_saved_query_agrees_with_its_command(managed_examples, context):
    teckel_graph.ingest(save("loose.yaml", copy("loose", "teckel://nobody/table", "${SOMEWHERE}")))
    teckel_graph.ingest(save("checked.yaml", checked_pipeline()))
    link = teckel_graph.db_browser("customers", save="saved")
    assert link["served"]
    assert Path(link["password_file"]).read_text().strip() not in link["url"]
    browser = Browser(context, link)
    assert "default-src 'self'; img-src" in browser.headers["content-security-policy"]

    nodes = browser.run().locator("g.node")
    assert nodes.count() == len({TARGET} | affected(TARGET) | affected(TARGET, upstream=True))
    fills = set(nodes.locator(".b-outline").evaluate_all("all => all.map(each => each.getAttribute('fill'))"))
    assert len(fills) == len(("input", "transformation", "output", "dataset", "exposure"))
    assert all(fill in Path(link["files"][0]).read_text() for fill in fills)
    assert all(text and "\u2026" not in text for text in nodes.evaluate_all(_CAPTIONS))

    first = browser.saved.first.text_content()
    assert json.loads(browser.run_saved(first, "pre").locator("pre").first.text_content())["id"] == TARGET
    for name in cypher.questions():
        # The comment in each query sets its parameters, once its slashes are gone.
        for comment in (line for line in cypher.heading(name) if line.startswith("// :param")):
            assert browser.type_parameters(comment.removeprefix("// ")) == cypher.examples(name)
        frame, rows = browser.run_saved(cypher.title(name)), teckel_graph.query(name, cypher.examples(name))
        if name.startswith("draw-"):
            captions = frame.locator("g.node").evaluate_all(_CAPTIONS)
            assert len(captions) == len(rows), name
            assert all(text and "\u2026" not in text for text in captions), name
        elif name == "show":
            # Browser does not escape the quotes in a map's texts, and has its own order of keys.
            [cells] = frame.locator("tbody tr").evaluate_all(_CELLS)
            assert list(map(words, cells)) == [words(json.dumps(value)) for value in (None, *rows[0].values())]
        else:
            shown = [[json.loads(cell) for cell in row] for row in frame.locator("tbody tr").evaluate_all(_CELLS)]
            no_note = [None] if cypher.examples(name) else []
            assert shown == [[*no_note, *row.values()] for row in rows], name


def words(text):
    return sorted(re.findall(r"\w+", text))


def ask(name, **parameters):
    return teckel_graph.query(saved_query(name), dict.fromkeys(cypher.examples(name)) | parameters)


@pytest.mark.slow
def test_a_saved_query_finds_what_a_name_means_or_says_what_is_wrong(examples):
    for name in ("customers", "raw_customers", "daily_revenue"):
        assert {row["id"] for row in ask("downstream", id=name)} == affected(name)
    for name, parameters, mentions in (
        ("downstream", {"id": "raw_custmers"}, "teckel://shop.crm/raw_customers"),
        ("downstream", {"id": "shop.crm/customers"}, "teckel://shop.crm/customers@output"),
        ("downstream", {"id": "revenue_dashboard"}, "Nothing depends"),
        ("downstream", {}, "Set the parameter id"),
        ("column-downstream", {"id": "customers", "column": "emial"}, "\nemail\n"),
        ("path", {"from": "revenue_dashboard", "to": "raw_customers"}, "other way"),
        ("path", {"from": "web_events", "to": "revenue_dashboard"}, "either direction"),
        ("list", {"tag": "PPI"}, "\npii"),
        ("draw-pipeline", {"pipeline": "revenu"}, "shop.finance/revenue"),
    ):
        [row] = ask(name, **parameters)
        assert mentions in row.pop("note")
        assert set(row.values()) == {None}
    assert "emial" in ask("column-downstream", id="raw_customers", column="emial")[0]["note"]

    teckel_graph.ingest(save("p.yaml", copy("p", "s3://a/in", "s3://a/out", columns=[{"name": "n", "tags": ["pci"]}])))
    for target, tag in (
        ("p_out", "PCI"),
        ("s3://a/out", "pci"),
        ("audience", "pii"),
        ("s3://shop-lake/crm/customers", "pii"),
    ):
        origins = {cause["id"] for cause in teckel_graph.why(target, tag)["origins"]}
        assert {row["id"] for row in ask("why", id=target, tag=tag)} == origins != set()
    drawn = {row["node"]["id"] for row in ask("draw-tag", tag="pci")}
    assert drawn == {row["id"] for row in teckel_graph.list_nodes(tag="pci") if row["type"] != "column"}


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        (None, {"id": "teckel://shop.crm/raw_customers", "pipeline": None, "tag": None}),
        ("shop.sales/orders", {"id": "teckel://shop.sales/orders@output", "pipeline": "shop.sales/orders"}),
        ("customers.email", {"id": TARGET, "column": "email", "pipeline": None}),
    ],
)
def test_the_saved_parameters_are_those_of_the_target(examples, empty_neo4j, target, expected):
    with zipfile.ZipFile(teckel_graph.db_browser(target, save="saved")["files"][1]) as archive:
        command = archive.read("teckel-graph/0-parameters.cypher").decode()
    [[values]] = run(empty_neo4j, f"RETURN {command.partition(':param ')[2]}")
    assert expected.items() <= values.items()
