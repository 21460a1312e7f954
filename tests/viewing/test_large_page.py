"""With many pipelines, the page draws a part, and says what it leaves out."""

import re

import pytest

from teckel_graph.reports.page import page
from tests.viewing.graphs import graph_of, large_estate, name_of

COUNT = 1000
MOST_SHAPES = 60
HUB = f"s3://lake/sales/{name_of(1)}"


@pytest.fixture(scope="module")
def large_file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("large")
    file = folder / "large.html"
    file.write_bytes(page(graph_of(folder, *large_estate(COUNT, steps=3))).encode())
    return file


def figures(reader):
    return [int(figure.replace(",", "")) for figure in re.findall(r"\d[\d,]*", reader.text("#notice"))]


def test_the_map_is_a_part_that_can_be_grown(read, large_file):
    reader = read(large_file)
    drawn = len(reader.shapes())
    assert figures(reader) == [drawn, COUNT]
    assert drawn < MOST_SHAPES
    assert reader.flaws() == []
    assert len(reader.rows("pipelines")) == COUNT
    reader.tab.click("#notice button")
    assert figures(reader)[0] == len(reader.shapes()) > drawn


def test_a_much_read_table_counts_the_readers_that_are_not_drawn(read, large_file):
    reader = read(large_file, f"#at={HUB}&open=")
    readers = [row for row in reader.rows("downstream") if row["depth"] == "1"]
    assert len(readers) > 100
    left_out = int(reader.shape(f"sales/{name_of(1)}").locator(".beyond").text_content())
    assert len(readers) - len(reader.shapes()) < left_out < len(readers)
    drawn, related, unrelated = figures(reader)
    assert (drawn, related + unrelated) == (len(reader.shapes()), COUNT)
    assert reader.shapes(".dimmed") == []


def test_search_reaches_what_is_not_drawn_and_focuses_on_it(read, large_file):
    reader = read(large_file)
    assert not any(id_.endswith("_987") for id_ in reader.shapes())
    reader.search("step_987_1")
    reader.tab.keyboard.press("Enter")
    [selected] = reader.shapes(".selected")
    assert selected.endswith("/step_987_1")
    box, canvas = reader.shape(selected).bounding_box(), reader.tab.locator("#canvas").bounding_box()
    assert 0 < box["x"] < canvas["width"] - box["width"]
    assert box["height"] > 30
    assert len(reader.shapes()) < MOST_SHAPES
    assert reader.flaws() == []
