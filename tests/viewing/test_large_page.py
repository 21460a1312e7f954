"""With many pipelines, the page draws a part, and says what it leaves out."""

import re

from tests.viewing.graphs import graph_of, large_estate, name_of

COUNT = 200
HUB = f"s3://lake/sales/{name_of(1)}"
# Whether the progress bar is there in the next frame that the browser draws.
_SHOWS_PROGRESS = """() => new Promise(done => {
  addEventListener("hashchange", () => requestAnimationFrame(() => {
    done(document.getElementById("progress").checkVisibility());
  }), {once: true});
  document.querySelector("#notice a").click();
})"""


def figures(reader):
    return [int(figure.replace(",", "")) for figure in re.findall(r"\d[\d,]*", reader.text("#notice"))]


def test_a_part_is_drawn_and_the_lists_and_search_cover_the_rest(read, tmp_path):
    reader = read(graph_of(tmp_path, *large_estate(COUNT, steps=3)))
    drawn, due = figures(reader)
    assert drawn < due == len(reader.rows("pipelines")) == COUNT
    assert reader.flaws() == []
    assert reader.tab.evaluate(_SHOWS_PROGRESS)
    reader.settle()
    assert figures(reader)[0] > drawn

    reader.follow(at=HUB)
    assert len([row for row in reader.rows("downstream") if row["depth"] == "1"]) > 20
    drawn, due = figures(reader)
    assert drawn < 30 < due
    assert HUB not in reader.out_of_sight()
    assert reader.flaws() == []

    reader.search("step_187_1")
    reader.press("Enter")
    [selected] = reader.cards(".selected")
    assert selected.endswith("/step_187_1")
    assert selected not in reader.out_of_sight()
    assert reader.scale() > 0.5
