"""Each reading command, asked of a past revision, answers as it did then."""

import base64
import gzip
import json
import os
import random
import re
from datetime import UTC, datetime
from pathlib import Path

import pytest

import teckel_graph
from teckel_graph.graph import CHECK, COLUMN_LABELS, PIPELINE
from teckel_graph.review.upstream_edits import upstream_edits
from teckel_graph.store.connection import Connection
from teckel_graph.store.database import Database
from teckel_graph.store.graph_reader import read_graph
from teckel_graph.sync import past
from tests.openlineage.support import column_lineage, dataset, dataset_event, event, field, save_events
from tests.support.pipelines import copy, exposure, pipeline, reads, save, select, writes
from tests.support.product import cli, snapshot
from tests.support.random_pipelines import COLUMNS, FILES, TAGS, edited, random_pipeline

SEEDS = range(int(os.environ.get("TECKEL_GRAPH_TEST_SEEDS", "1")))
SETTINGS = [
    '[aliases]\n"s3://lake/t1" = "s3://lake/t2"',
    '[dataset_tags]\n"s3://lake/t3" = ["red"]\n"s3://lake/t*" = ["blue"]',
    '[column_tags]\n"s3://lake/t0" = { a = ["pii"] }',
    "",
]
# Each leaves a gap in some answer: a folder inside a dataset, and two names that may be one table.
DOUBTFUL = ["s3://lake/t2/part", "postgres://db:5432/shop.public.t", "postgres://db:5432/t"]


def _edit_files(rng, documents):
    if len(documents) > 3 and rng.random() < 0.4:
        number = rng.choice(sorted(documents))
        del documents[number]
        Path(f"repo/{number}.yaml").unlink()
    for number in rng.sample(range(FILES), rng.choice([1, 2]) if documents else 4):
        old = documents.get(number)
        document = documents[number] = edited(rng, old, number) if old else random_pipeline(rng, number)
        document["pipeline"]["owner"] = {"name": f"team {rng.randrange(2)}"}
        if rng.random() < 0.4:
            rng.choice(document["input"] + document["output"])["path"] = rng.choice(DOUBTFUL)
        if rng.random() < 0.2 and document["input"][-1]["name"] != "lost":
            document["input"].append(reads("lost", "s3://${UNSET}/t")[1])
        for declared in document.get("exposures", ()):
            if rng.random() < 0.5:
                declared |= {"type": "pipeline", "meta": {"pipeline_id": rng.choice(["one", "two/p2", "nobody"])}}
        save(f"repo/{number}.yaml", document)
    teckel_graph.ingest("repo", prune=True, force=True)


def _change_settings(rng, documents):
    Path("teckel-graph.toml").write_text(rng.choice(SETTINGS))
    _edit_files(rng, documents)


def _report_events(rng, documents):
    minute = len(list(Path().glob("*.jsonl")))
    read, written, described = (f"t{number}" for number in rng.sample(range(7), 3))
    lineage = column_lineage(a=[field(read, rng.choice(COLUMNS), "IDENTITY")])
    run = event([read], [dataset(written, "a", "b", columnLineage=lineage)], run=minute + 1, minute=minute, name="a/b")
    teckel_graph.ingest(save_events(f"{minute}.jsonl", run, dataset_event(dataset(described, "a", "c"), minute)))


def _page(target, **options):
    written = teckel_graph.view(target, output="page.html", **options)
    packed = re.search(r">(H4sI[\w+/=]+)<", Path(written["file"]).read_text())[1]
    held = json.loads(gzip.decompress(base64.b64decode(packed)))
    # A trim deletes old entries of the log, so the changes need not be the same. None may lie in the future.
    revisions = [change["revision"] for own in held.pop("changes").values() for change in own]
    assert "at" not in written or max(revisions, default=0) <= written["at"]["revision"]
    return held | written | {"written": None}


def _questions(rng, graph):
    """Some questions for each command, as (function, arguments, options)."""
    nodes = sorted(id_ for id_, node in graph.items() if node.label not in (PIPELINE, CHECK, *COLUMN_LABELS))
    pipelines = sorted(id_ for id_, node in graph.items() if node.label == PIPELINE)
    columns = sorted(id_ for id_, node in graph.items() if node.label in COLUMN_LABELS)

    def target():
        id_ = rng.choice(nodes)
        name = graph[id_].properties["name"]
        return rng.choice(
            [id_, id_, id_, name, f"{name}.{rng.choice(COLUMNS)}", rng.choice(pipelines), rng.choice(columns)]
        )

    def maybe(*values):
        return rng.choice([None, *values])

    for upstream in (False, True):
        yield teckel_graph.impact, [target()], {"upstream": upstream, "owners": True, "order": True, "depth": maybe(3)}
        yield teckel_graph.impact, [rng.choice(nodes)], {"upstream": upstream, "column": rng.choice(COLUMNS)}
        yield teckel_graph.why, [target(), rng.choice(TAGS)], {}
        yield teckel_graph.show, [target()], {}
    start = rng.choice(nodes)
    reached = [node["id"] for node in teckel_graph.impact(start)["nodes"]]
    yield teckel_graph.path, [start, reached[-1] if reached else target()], {}
    yield teckel_graph.path, [target(), target()], {}
    yield teckel_graph.why, [rng.choice(nodes), rng.choice(TAGS)], {"column": rng.choice(COLUMNS)}
    yield teckel_graph.explain, [target()], {}
    filters = {
        "tag": maybe(*TAGS),
        "type": maybe("dataset", "column", "pipeline", "check"),
        "owner": maybe(None, "TEAM 1"),
    }
    yield teckel_graph.list_nodes, [], filters
    yield (
        teckel_graph.list_nodes,
        [],
        {"pipeline": maybe("one", *pipelines), rng.choice(["unused", "unowned", "unchecked"]): True},
    )
    yield teckel_graph.export_json, [], {"pipeline": maybe(rng.choice(pipelines))}
    yield _page, [target()], {}


def _answer(function, arguments, options, **more):
    """The answer without its `at`, or the kind of its refusal; and the revisions that it says it is of."""
    try:
        answer = function(*arguments, **options, **more)
    except teckel_graph.TeckelGraphError as error:
        return type(error), set()
    stamps = [part.pop("at", None) for part in (answer if isinstance(answer, list) else [answer])]
    return answer, {stamp and stamp["revision"] for stamp in stamps}


def _check_upstream_history(rng, graphs):
    """Skipping revisions and building only a part must find what comparing every two whole graphs does."""
    newest = graphs[max(graphs)]
    target = rng.choice(sorted(id_ for id_, node in newest.items() if node.properties.get("type") == "dataset"))
    expected = {
        (number, edit.asset, edit.kind, edit.column)
        for (_, before), (number, after) in zip(graphs.items(), list(graphs.items())[1:], strict=False)
        if target in before and target in after
        for edit in upstream_edits(before, after, [target], None)
    }
    assert expected == {
        (entry["revision"], entry["id"], edit["kind"], None if edit["field"] == edit["kind"] else edit["field"])
        for entry in teckel_graph.history(target, upstream=True)["entries"]
        for edit in entry["edits"]
        if "kind" in edit
    }


@pytest.mark.parametrize("seed", SEEDS)
def test_each_command_at_each_revision_answers_as_it_did_then(empty_neo4j, seed):
    rng, documents, graphs, times, recorded = random.Random(seed), {}, {}, {}, []
    later = [_edit_files, _change_settings, _report_events, _report_events, _change_settings]
    with Connection(empty_neo4j) as connection, teckel_graph.open_store() as store:
        for change in [_edit_files, *rng.sample(later, len(later))]:
            change(rng, documents)
            number, graph = Database(connection).read(lambda tx: (tx.state["revision"], read_graph(tx)))
            graphs[number], times[number] = graph, datetime.now(UTC)
            recorded += [(number, asked, _answer(*asked, store=store)[0]) for asked in _questions(rng, graph)]
        _check_upstream_history(rng, graphs)

        def check(questions, when):
            for number, asked, then in questions:
                now, revisions = _answer(*asked, store=store, at=when(number))
                assert now == then, (number, asked)
                assert revisions <= {number}

        cut, stored = sorted(graphs)[2], snapshot(empty_neo4j, "%")
        check([question for question in recorded if question[0] < cut], "r{}".format)
        assert snapshot(empty_neo4j, "%") == stored
        teckel_graph.trim_history(times[cut])
        _edit_files(rng, documents)
        check([question for question in recorded if question[0] >= cut], times.get)
        assert _answer(teckel_graph.list_nodes, [], {}, at=times[min(times)])[0] is teckel_graph.InvalidInput


def test_an_impact_builds_only_what_it_reached_then(empty_neo4j, monkeypatch):
    ends = {"a": ("/0", "/1"), "b": ("/1", "/2"), "c": ("/2", "/3"), "sibling": ("/1", "/9"), "far": ("/7", "/8")}
    teckel_graph.ingest([save(f"{name}.yaml", copy(name, *own)) for name, own in ends.items()])
    teckel_graph.ingest([save("far.yaml", copy("far", "/2", "/8")), save("new.yaml", copy("new", "/2", "/6"))])
    teckel_graph.remove("ns/c")
    names, build = set(), past.build
    monkeypatch.setattr(past, "build", lambda own, settings: names.update(p.id for p in own) or build(own, settings))

    def built(target, at, **options):
        names.clear()
        teckel_graph.impact(target, at=at, **options)
        return {name.removeprefix("ns/") for name in names}

    assert built("b_out", "r1") == {"a", "b", "c"}
    assert built("/2", "r2") == {"a", "b", "c", "far", "new"}
    assert built("/2", "r3") == {"a", "b", "far", "new"}
    assert built("/2", "r1", upstream=True) == {"a", "b"}


def test_the_commands_say_which_revision_they_answer_for(empty_neo4j):
    assert "E-X-REVISION" in cli("list", "--at", "r1", code=1).err
    board = exposure("board", "out")
    steps = reads("raw", "/raw", tags=["pii"]), select("out", "raw", "email"), writes("out", "/out")
    teckel_graph.ingest([save("a.yaml", pipeline("a/b", *steps, board)), save("b.yaml", copy("b", "/x", "/y"))])
    Path("b.yaml").write_text("version: '3.0'\ninput: [")
    cli("ingest", "b.yaml", "--keep-going", code=None)
    while_broken = datetime.now(UTC).isoformat()
    teckel_graph.ingest(save("b.yaml", copy("b", "/x", "/z")))
    teckel_graph.remove("ns/a%2Fb")

    asked = [("impact", "raw"), ("path", "raw", "board"), ("why", "board", "pii"), ("explain", "out.email")]
    for command in [*asked, ("show", "ns/a/b"), ("show", "/out#email")]:
        assert cli(*command, "--at", "r1", "--format", "json").json["at"]["revision"] == 1
        assert "r1" in cli(*command, "--at", "r1").out
        assert "r1" in cli(*command, "--at", "r1", "--format", "csv").err
    for command in asked[:3]:
        assert "board" in cli(*command, "--at", "r1", "--format", "mermaid").out
    listed = cli("list", "--tag", "pii", "--at", "r2", "--format", "json")
    assert {row["at"]["revision"] for row in listed.json} == {2}
    assert "r2" in listed.err
    assert cli("export", "json", "--at", "r1").json["at"]["revision"] == 1
    assert "r1" in cli("view", "--no-open", "--output", "page.html", "--at", "r1").err

    assert [gap["kind"] for gap in teckel_graph.impact("raw", at=while_broken)["gaps"]] == ["skipped-files"]
    assert teckel_graph.impact("raw", at="r2")["gaps"] == []
    assert "r3" in cli("impact", "raw", "--at", "r3", code=1).err
    for when in ("2001-03", "20010331", "r0", "r9", "abcdef12"):
        assert "E-X-REVISION" in cli("impact", "raw", "--at", when, code=1).err
    for when in ("", "main", "12", "r-1"):
        cli("impact", "raw", "--at", when, code=2)
    assert "--at" in cli("query", "sources", "--at", "r1", code=2).err
