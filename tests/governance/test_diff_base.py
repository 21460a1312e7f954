"""`diff --base`, with real git and no store, and the report that a reviewer reads."""

import shlex
import subprocess
from pathlib import Path

import pytest
import yaml

from teckel_graph import UsageError, diff
from tests.governance.support import PII_COLUMNS, files, line_of, urn
from tests.support.pipelines import exposure, keep, pipeline, reads, save, select, step, writes
from tests.support.product import ROOT, cli

T = "s3://l/t"


def git(*arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    return subprocess.run(["git", *identity, *arguments], check=True, capture_output=True, text=True).stdout


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("teckel_graph.api.store.Workspace.database", property(lambda _: pytest.fail("used a store")))
    git("init", "-q")


def committed(*documents, settings=None):
    files(*documents, settings=settings)
    git("add", "-A")
    git("commit", "-qm", "base")


def producer(*columns, path=T, **keys):
    parts = reads("raw", "s3://l/raw", columns=PII_COLUMNS), select("made", "raw", *columns, **keys)
    return pipeline("a", *parts, writes("made", path))


def reader(name, column, *more, path=T):
    steps = keep(f"{name}_all", f"{name}_in"), select(name, f"{name}_all", column)
    return pipeline(
        name, reads(f"{name}_in", path), *steps, writes(name, f"s3://l/{name}"), *more, owner={"name": name}
    )


def hits(result):
    return {
        (own["owner"], hit["kind"], *hit["names"]) for own in result["owners"] for hit in own["hits"] if own["owner"]
    }


def first_line(*options):
    return cli("diff", "--base", "HEAD", ".", *options).out.splitlines()[0]


def test_unchanged_files_are_no_change_wherever_their_ids_come_from():
    save("sub/plain.yaml", pipeline(None, reads("x", "data/x"), keep("y", "x"), writes("y", "data/y"), namespace=None))
    committed(producer("id"))
    assert diff(".", base="HEAD")["verdict"] == diff("sub/*.yaml", base="HEAD")["verdict"] == "none"
    assert git("status", "--porcelain") == ""


def test_only_those_who_use_a_column_are_told_and_the_step_is_named():
    committed(producer("id", "a", "b", "spare"), reader("one", "a"), reader("two", "b"))
    files(producer("id", "a", "b"))
    assert hits(diff(".", base="HEAD")) == set()
    files(producer("id", "b", "spare"))
    result = diff(".", base="HEAD")
    assert {hit for hit in hits(result) if hit[1] != "loses_columns"} == {
        ("one", "breaks", "a"),
        ("one", "not_updated"),
    }
    assert [(r["node"], r["line"]) for r in result["reasons"]] == [(urn("one"), line_of("one.yaml", "select:") - 1)]
    assert result["data_changes"] == []


def test_a_data_change_leaves_the_verdict_and_leads_the_report():
    committed(producer("a / 100 as a", "b"), reader("one", "a", exposure("board", "one")), reader("two", "b"))
    files(producer("a / 10 as a", "b"))
    result = diff(".", base="HEAD")
    assert (result["verdict"], hits(result)) == ("safe", {("one", "values", "a")})
    assert sorted(result["reach"]["edges"]) == [[T, "s3://l/one"], [T, urn("board@exposure")], [urn("made"), T]]
    for line in (first_line(), first_line("--format", "markdown")):
        assert "a / 100 -> a / 10" in line and "board" in line and "safe" not in line.lower()
    assert "```mermaid" in cli("diff", "--base", "HEAD", ".", "--format", "markdown").out
    codes = [cli("diff", "--base", "HEAD", ".", "--fail-on", on, code=None).code for on in ("data", "unknown")]
    assert codes == [1, 0]


@pytest.mark.parametrize(("keys", "unmasked"), [({}, True), ({"removeTags": ["pii"]}, False)])
def test_an_address_that_is_no_longer_hashed_leads_the_report(keys, unmasked):
    committed(producer("md5(email) as key", **keys))
    files(producer("email as key", **keys))
    assert diff(".", base="HEAD")["tag_spreads"] == [{"tag": "pii", "asset": T, "column": "key", "unmasked": unmasked}]
    assert "pii" in first_line() and "safe" not in first_line().lower()


def test_overlays_and_settings_are_read_as_they_were():
    settings = '[env.prod]\noverlay = "{stem}.prod.yaml"\n[variables]\nFACTOR = "2"\n'
    overlay = {"output": [{"name": "made", "mode": "append"}]}
    save("a.prod.yaml", overlay)
    committed(producer("a * ${FACTOR} as a"), settings=settings)
    files(settings=settings.replace("2", "3"))
    save("a.prod.yaml", {"output": [{"name": "made", "mode": "overwrite"}]})
    changes = cli("diff", "--base", "HEAD", ".", "--env", "prod", "--format", "json").json["data_changes"]
    assert [(c["before"], c["after"]) for c in changes] == [("a * 2", "a * 3"), ("mode append", "mode overwrite")]


def test_a_deleted_file_counts():
    committed(producer("a"), reader("one", "a"))
    Path("a.yaml").unlink()
    assert diff(".", base="HEAD")["verdict"] == diff(["a.yaml", "one.yaml"], base="HEAD")["verdict"] == "breaking"
    assert diff("a.yaml", base="HEAD")["verdict"] == "safe"


def test_an_old_fault_is_no_new_break_and_a_folder_inside_a_table_may_break():
    faulty = pipeline("f", reads("x", "/x"), select("y", "x", "a"), select("z", "y", "b"), writes("z", "/z"))
    committed(producer("a", "b"), reader("one", "a", path=f"{T}/2026"), faulty)
    files(producer("a"))
    assert [(r["verdict"], r["node"]) for r in diff(".", base="HEAD")["reasons"]] == [("unknown", urn("one_in"))]


def test_what_cannot_be_compared_is_a_gap():
    Path("a.yaml").write_text("version: '3.0'\ninput: [{name: x}]\noutput: [{name: nothing}]\n")
    Path(".gitignore").write_text("one.yaml")
    committed(reader("one", "a"))
    files(producer("a"))
    gaps = [(gap["kind"], gap["nodes"]) for gap in diff(".", base="HEAD")["gaps"]]
    assert gaps == [("no-store", []), ("skipped-files", ["a.yaml"]), ("skipped-files", ["one.yaml"])]


@pytest.mark.parametrize("ref", ["nowhere", "--all", ""])
def test_an_unknown_ref_is_refused(ref):
    committed(producer("a"))
    with pytest.raises(UsageError):
        diff(".", base=ref)


def test_the_hooks_pass_a_first_commit_and_stop_a_break():
    def codes():
        hooks = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text(encoding="utf-8"))
        return [cli(*shlex.split(hook["entry"])[1:], *hook["args"], code=None).code for hook in hooks]

    files(producer("a", "b"), reader("one", "a"))
    assert codes() == [0, 0]
    committed()
    files(producer("b"))
    assert codes() == [0, 1]


def test_a_name_that_would_now_have_to_be_a_raw_tables_column_may_break():
    def joining(kind, column):
        right = [{"name": "side", "type": kind, "on": ["first.id = side.id"]}]
        steps = select("first", "raw", "*", column), step("both", "join", {"left": "first", "right": right})
        inputs = reads("raw", "s3://l/raw"), reads("side", "s3://l/side")
        return pipeline("a", *inputs, *steps, select("made", "both", "first.net", "side.z"), writes("made", T))

    committed(joining("left", "gross - tax as net"))
    for edited, name in (
        (joining("left", "gross - tax as other"), "net"),
        (joining("left_semi", "gross - tax as net"), "side"),
    ):
        files(edited)
        reasons = diff(".", base="HEAD")["reasons"]
        assert [(r["verdict"], r["node"], r["column"]) for r in reasons] == [("unknown", urn("made"), name)]


def test_a_table_may_not_drop_a_column_that_untraced_code_could_read():
    procedure = "CREATE PROCEDURE p() LANGUAGE sql AS $$ INSERT INTO log SELECT b FROM t $$;\n"
    Path("teckel-graph.toml").write_text(
        '[[sql]]\nfiles = "*.sql"\ndialect = "postgres"\nwarehouse = "postgres://h/d"\n'
    )
    Path("schema.sql").write_text("CREATE TABLE t (a int, b int);\n" + procedure)
    committed(producer("a"))
    Path("schema.sql").write_text("CREATE TABLE t (a int);\n" + procedure)
    result = diff(".", base="HEAD")
    assert (result["verdict"], [reason["node"] for reason in result["reasons"]]) == (
        "unknown",
        ["postgres://h:5432/d.public.t"],
    )
    assert "None" not in cli("diff", ".", "--base", "HEAD").out


def filtering_on(column):
    first = step("first", "where", {"from": "raw", "filter": f"{column} > 0"})
    made = select("made", "first", "id", "email", "id * 2 as twice")
    return pipeline("a", reads("raw", "s3://l/raw"), first, made, writes("made", T))


@pytest.mark.parametrize(
    ("column", "others", "verdict", "unconfirmed"),
    [
        ("phone", [], "safe", ["s3://l/raw"]),
        ("phone", [reader("b", "phone", path="s3://l/raw")], "safe", []),
        ("emial", [], "unknown", []),
        ("twice", [], "unknown", []),
    ],
    ids=["a new name", "another pipeline reads it", "a misspelling", "only a later step computes it"],
)
def test_a_column_that_no_file_shows_a_raw_table_to_have(column, others, verdict, unconfirmed):
    committed(filtering_on("id"), *others)
    files(filtering_on(column))
    result = diff(".", base="HEAD")
    assert result["verdict"] == verdict, result["reasons"]
    assert [gap["id"] for gap in result["gaps"] if gap["kind"] == "unconfirmed-column"] == unconfirmed


def test_an_unconfirmed_column_is_in_the_headline_and_a_setting_makes_it_unknown():
    committed(producer("id", "email"))
    files(producer("id", "email", "phone"))
    assert "phone" in first_line()
    files(settings='unconfirmed_columns = "unknown"')
    assert [(r["verdict"], r["node"], r["column"]) for r in diff(".", base="HEAD")["reasons"]] == [
        ("unknown", urn("made"), "phone")
    ]
