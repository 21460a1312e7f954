"""Graphviz and Mermaid themselves read the diagrams, and show the names as they were typed."""

import subprocess
from itertools import pairwise
from xml.etree import ElementTree

import pytest

import teckel_graph
from teckel_graph.reports.diagrams import dot, mermaid
from tests.support.product import cli
from tests.viewing.awkward import TEXTS
from tests.viewing.chromium import confine

TYPES = ("input", "transformation", "output", "dataset", "exposure", "unresolved")
_RENDER = """async text => {
  // A wrapped label would lose the spaces at its line ends.
  mermaid.initialize({startOnLoad: false, flowchart: {wrappingWidth: 2000}});
  await mermaid.parse(text);
  document.body.innerHTML = (await mermaid.render("drawn", text)).svg;
  const texts = selector => [...document.querySelectorAll(selector)].map(each => each.textContent);
  return [texts(".node"), texts(".cluster"), document.querySelectorAll(".flowchart-link").length];
}"""


@pytest.fixture
def by_graphviz(graphviz):
    def render(text):
        done = subprocess.run([graphviz, "-Tsvg"], input=text.encode(), capture_output=True, check=True)
        assert done.stderr == b""
        svg = ElementTree.fromstring(done.stdout)
        nodes, boxes, edges = (svg.findall(f".//*[@class='{kind}']") for kind in ("node", "cluster", "edge"))
        return *([part.find("{*}text").text for part in parts] for parts in (nodes, boxes)), len(edges)

    return render


@pytest.fixture
def by_mermaid(mermaid_script, context):
    confine(context, "about:blank")
    tab = context.new_page()
    tab.add_script_tag(content=mermaid_script)
    return lambda text: tab.evaluate(_RENDER, text)


@pytest.fixture(params=["dot", "mermaid"])
def format(request):
    return request.param


@pytest.fixture
def render(format, request):
    """From a diagram to the texts of its nodes, the texts of its boxes, and the number of its edges."""
    return request.getfixturevalue("by_graphviz" if format == "dot" else "by_mermaid")


def test_awkward_names_are_shown_as_typed(format, render):
    nodes = [
        {"id": text, "name": text, "type": TYPES[number % len(TYPES)], "pipelines": [text]}
        for number, text in enumerate(TEXTS)
    ]
    names, boxes, edges = render((dot if format == "dot" else mermaid)(nodes, pairwise(TEXTS), TEXTS[:1]))
    assert (sorted(names), sorted(boxes), edges) == (sorted(TEXTS), sorted(TEXTS), len(TEXTS) - 1)


def test_impact_path_and_why_draw_their_answers(examples, format, render):
    names, boxes, edges = render(cli("impact", "raw_customers", "--format", format).out)
    nodes = teckel_graph.impact("raw_customers")["nodes"]
    assert sorted(names) == sorted(["raw_customers", *(node["name"] for node in nodes)])
    assert set(boxes) == {pipeline for node in nodes for pipeline in node["pipelines"]}
    assert edges >= len(nodes)

    names, _, edges = render(cli("path", "raw_customers", "revenue_dashboard", "--format", format).out)
    steps = teckel_graph.path("raw_customers", "revenue_dashboard")["path"]
    assert (sorted(names), edges) == (sorted(step["name"] for step in steps), len(steps) - 1)

    names, _, edges = render(cli("why", "mailing_service", "pii", "--format", format).out)
    assert {"known_customers", "subscribers", "mailing_service"} < set(names)
    assert edges >= len(names) - 1
