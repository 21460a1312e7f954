"""Drives the product as a user does, and looks at what it stored."""

import json
import shutil
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path
from typing import NamedTuple

import pytest

import teckel_graph
from teckel_graph.cli import main
from tests.support.neo4j import run

ROOT = Path(__file__).resolve().parents[2]
_GRAPH_LABELS = "Asset|Dataset|Exposure|Pipeline|Column|UnknownColumns|Check"


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def cli(*arguments, code=0):
    """Runs the command line in this process, and checks its exit code unless `code` is None."""
    out, err = StringIO(), StringIO()
    with redirect_stdout(out), redirect_stderr(err), pytest.raises(SystemExit) as ending:
        main([str(argument) for argument in arguments])
    outcome = Outcome(ending.value.code or 0, out.getvalue(), err.getvalue())
    assert code is None or outcome.code == code, outcome
    return outcome


def spawn(*arguments, **options):
    """Starts the command line as a process of its own."""
    command = [sys.executable, "-m", "teckel_graph", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def tags(target):
    return teckel_graph.show(target)["tags"]


def affected(target, **options):
    return {node["id"] for node in teckel_graph.impact(target, **options)["nodes"]}


class Killed(BaseException):
    """Ends a write as a kill would, since the product catches no such error."""


def snapshot(address, labels=_GRAPH_LABELS):
    """The graph by plain Cypher, without the change log and timestamps. `labels="%"` gives all that is stored."""
    nodes = run(address, f"MATCH (n:{labels}) RETURN labels(n), properties(n)")
    edges = run(address, f"MATCH (a:{labels})-[r]->(b:{labels}) RETURN a.id, type(r), b.id, properties(r)")
    return sorted(json.dumps(row, sort_keys=True, default=str) for row in [*([sorted(k), p] for k, p in nodes), *edges])


@pytest.fixture
def examples(empty_neo4j, tmp_path, monkeypatch):
    """A copy of `examples/`, as the working directory, and ingested."""
    folder = shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(folder)
    teckel_graph.ingest(".")
    return folder
