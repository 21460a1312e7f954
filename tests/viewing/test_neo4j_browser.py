"""Neo4j Browser, as the managed server serves it, takes the link, the style and the saved queries."""

from pathlib import Path

import pytest

import teckel_graph
from teckel_graph import connect
from tests.support.neo4j import private_server, run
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


def test_it_draws_the_target_in_our_colours_and_runs_a_saved_query(managed_examples, context):
    link = teckel_graph.db_browser("customers", save="saved")
    password = Path(link["password_file"]).read_text().strip()
    assert link["served"]
    assert password not in link["url"]
    confine(context, link["url"])
    tab = context.new_page()
    tab.set_default_timeout(90_000)
    assert "default-src 'self'; img-src" in tab.goto(link["url"]).headers["content-security-policy"]
    tab.get_by_test_id("password").fill(password)
    tab.get_by_test_id("connect").click()
    tab.wait_for_selector("text=You are connected")
    style, queries = ([file.name, list(file.read_bytes())] for file in map(Path, link["files"]))
    tab.evaluate(_DROP, style)
    tab.get_by_test_id("styleResetButton").wait_for()

    tab.get_by_test_id("editor-Run").click()
    tab.wait_for_selector("g.relationship", state="attached")
    assert tab.locator("g.node").count() == len({TARGET} | affected(TARGET) | affected(TARGET, upstream=True))
    fills = set(tab.eval_on_selector_all("g.node .b-outline", "all => all.map(each => each.getAttribute('fill'))"))
    assert len(fills) == len(("input", "transformation", "output", "dataset", "exposure"))
    assert all(fill in Path(link["files"][0]).read_text() for fill in fills)

    tab.evaluate(_DROP, queries)
    tab.get_by_test_id("navigationFavorites").click()
    tab.get_by_text("teckel-graph", exact=True).click()
    for title, result in (("Parameters: edit", "shop.crm/customers"), ("Affected exposures", "mailing_service")):
        tab.locator(f"[data-testid^='scriptTitle-{title}']").click()
        tab.get_by_test_id("activeEditor").get_by_text(title).first.wait_for()
        tab.get_by_test_id("editor-Run").click()
        tab.get_by_test_id("frameContents").first.get_by_text(result).first.wait_for()
