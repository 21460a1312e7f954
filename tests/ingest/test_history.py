import csv
import io
from datetime import UTC, date, datetime

import pytest

import teckel_graph
from teckel_graph.changelog.times import end_of, start_of
from tests.support.neo4j import run
from tests.support.pipelines import copy, save
from tests.support.product import cli, snapshot

TABLE = "s3://lake/c"


@pytest.fixture
def year(empty_neo4j):
    """A table that is made in January, holds PII from February to April, and goes in June."""
    save("b.yaml", copy("b", "s3://lake/b", TABLE))
    for tags in ([], ["pii"], []):
        teckel_graph.ingest(["b.yaml", save("a.yaml", copy("a", "s3://lake/a", "s3://lake/b", tags=tags))])
    teckel_graph.remove("ns/b")
    run(
        empty_neo4j,
        "MATCH (c:TeckelChange) SET c.time = datetime({year: 2026, month: [0, 1, 2, 4, 6][c.revision], day: 9})",
    )
    return empty_neo4j


def test_a_removed_table_shows_when_it_became_pii_and_through_which_change(year):
    entries = cli("history", "s3a://lake/c/", "--format", "json").json["entries"]
    assert [(e["time"][:7], e["command"], e["change"], e["added"], e["removed"], e["pipelines"]) for e in entries] == [
        ("2026-01", "ingest", "added", [], [], ["ns/b"]),
        ("2026-02", "ingest", "changed", ["pii"], [], ["ns/a"]),
        ("2026-04", "ingest", "changed", [], ["pii"], ["ns/a"]),
        ("2026-06", "remove", "removed", [], [], ["ns/b"]),
    ]
    assert all(entry["user"] for entry in entries)
    assert "+pii; through ns/a" in cli("history", TABLE).out


def test_a_removed_asset_is_found_by_its_name(year):
    assert teckel_graph.history("b_out")["target"] == "teckel://ns/b_out"
    assert "a_in" in cli("history", "a_inn", code=1).err


def test_the_edit_itself_is_told(year):
    details = [entry["details"] for entry in teckel_graph.history("a_in")["entries"]]
    assert details == [[], ["declaredTags changed from [] to [pii]"], ["declaredTags changed from [pii] to []"]]


def test_an_auditor_sees_what_held_a_tag_in_a_month_without_changes(year):
    march = teckel_graph.history(tag="PII", since="2026-03", until="2026-03")
    assert march["entries"] == []
    datasets = {period["id"]: period for period in march["held"] if period["type"] == "dataset"}
    assert datasets.keys() == {"s3://lake/a", "s3://lake/b", TABLE}
    assert (datasets[TABLE]["lost"]["time"][:10], datasets[TABLE]["lost"]["pipelines"]) == ("2026-04-09", ["ns/a"])
    assert teckel_graph.history(tag="pii", until="2026-01")["held"] == []
    assert teckel_graph.history(tag="pii", since="2026-05")["held"] == []
    rows = list(csv.DictReader(io.StringIO(cli("history", "--tag", "pii", "--format", "csv").out)))
    assert {row["lost_time"][:7] for row in rows} == {"2026-04"}
    assert "2026-04-09 00:00:00 UTC by" in cli("history", "--tag", "pii").out


def test_trimming_keeps_the_state_at_the_cut(year):
    def held_in_march():
        return [(p["id"], p["lost"]) for p in teckel_graph.history(tag="pii", since="2026-03", until="2026-03")["held"]]

    before, graph = held_in_march(), snapshot(year)
    assert cli("history", "--trim", "2026-03", "--format", "json").json["deleted"] > 0
    assert (held_in_march(), snapshot(year)) == (before, graph)
    entries = teckel_graph.history(TABLE)["entries"]
    assert [(e["change"], e["tags"]) for e in entries] == [("kept", ["pii"]), ("changed", []), ("removed", [])]
    assert "trimmed" in cli("history", TABLE).err

    teckel_graph.trim_history("2026-07")
    assert TABLE not in {entry["id"] for entry in teckel_graph.history()["entries"]}
    assert run(year, "MATCH (c:TeckelChange) RETURN c.command, c.user") == [["trim", None]]


def test_only_a_write_that_changes_something_is_logged(empty_neo4j):
    file = save("a.yaml", copy("a", "s3://lake/a", "s3://lake/b"))
    teckel_graph.ingest(file)
    log = teckel_graph.history()
    teckel_graph.ingest(file)
    cli("ingest", save("b.yaml", copy("a", "s3://lake/x", "s3://lake/y")), code=1)
    assert teckel_graph.history() == log
    assert run(empty_neo4j, "MATCH (:TeckelChange|TeckelEntry)-[r]-() RETURN count(r)") == [[0]]


def test_columns_and_edges_are_told(empty_neo4j):
    teckel_graph.ingest(save("a.yaml", copy("a", "s3://lake/a", "s3://lake/b", columns=[{"name": "x"}])))
    teckel_graph.ingest(
        save("a.yaml", copy("a", "s3://lake/z", "s3://lake/b", columns=[{"name": "y", "tags": ["pii"]}]))
    )
    assert set(teckel_graph.history("a_in")["entries"][-1]["details"]) >= {
        "now depends on s3://lake/z",
        "no longer depends on s3://lake/a",
        "column y added, gained pii",
        "column x removed",
    }
    assert teckel_graph.history("s3://lake/b")["entries"][-1]["added"] == ["pii"]


@pytest.mark.parametrize(
    ("typed", "start", "end"),
    [
        ("2026-12", (2026, 12, 1), (2027, 1, 1)),
        ("2026-02", (2026, 2, 1), (2026, 3, 1)),
        (date(2026, 2, 28), (2026, 2, 28), (2026, 3, 1)),
        ("2026-03-01T02:00+02:00", (2026, 3, 1), (2026, 3, 1, 0, 0, 0, 1000)),
    ],
)
def test_times(typed, start, end):
    assert (start_of(typed), end_of(typed)) == (datetime(*start, tzinfo=UTC), datetime(*end, tzinfo=UTC))


@pytest.mark.parametrize("arguments", [("--since", "March"), ("--since", "1d", "--until", "9d"), ("x", "--trim", "9d")])
def test_wrong_usage(arguments):
    assert cli("history", *arguments, code=2).err
