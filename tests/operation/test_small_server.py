"""Ordinary shapes on the least heap that we choose, and under the memory limit of a small hosted server.

`TECKEL_GRAPH_TEST_SIZE=1000` gives the sizes that the manual states.
"""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

import teckel_graph
from benchmarks import generator, writes
from teckel_graph.store.journal import Commits
from tests.support.neo4j import private_server

SIZE = int(os.environ.get("TECKEL_GRAPH_TEST_SIZE", "300"))
KILLED_BETWEEN_TWO_COMMITS = """
import itertools, os, signal, sys
import teckel_graph
from teckel_graph.store.journal import Commits

commits = itertools.count(1)
Commits.committed = lambda _: next(commits) == 2 and os.kill(os.getpid(), signal.SIGKILL)
teckel_graph.ingest(sys.argv[1])
"""


@contextmanager
def small_server(tmp_path, monkeypatch, transaction_limit):
    monkeypatch.setenv("TECKEL_GRAPH_HEAP", "1g")
    server = private_server(tmp_path / "server", **{"db.memory.transaction.max": transaction_limit})
    try:
        running = server.start()
        monkeypatch.setenv("NEO4J_URI", running.uri)
        monkeypatch.setenv("NEO4J_PASSWORD", running.password)
        yield
    finally:
        server.stop()


@pytest.mark.slow
def test_commits_that_a_real_server_refuses_are_halved(tmp_path, monkeypatch):
    halved, halve = [], Commits.halve
    monkeypatch.setattr(Commits, "halve", lambda commits: halved.append(halve(commits)) or halved[-1])
    with small_server(tmp_path, monkeypatch, "16m"):
        generator.generate(Path("usual"), 100)
        assert len(teckel_graph.ingest("usual")["added"]) == 100
        assert (set(halved), teckel_graph.verify()["faults"]) == ({True}, [])


@pytest.mark.slow
def test_a_hub_and_many_pipelines_are_written_and_a_killed_write_is_finished(tmp_path, monkeypatch):
    def ingest_with_a_kill(folder):
        assert subprocess.run([sys.executable, "-c", KILLED_BETWEEN_TWO_COMMITS, folder]).returncode == -signal.SIGKILL
        assert [gap["kind"] for gap in teckel_graph.impact("s3://hub/reader0")["gaps"]] == ["unfinished-write"]
        teckel_graph.ingest(folder)
        assert (teckel_graph.verify()["faults"], teckel_graph.impact("s3://hub/reader0")["gaps"]) == ([], [])

    with small_server(tmp_path, monkeypatch, "256m"):
        writes.write_hub(Path("hub"), SIZE, columns=50)
        teckel_graph.ingest("hub")
        writes.write_hub(Path("hub"), SIZE, columns=150)
        ingest_with_a_kill("hub")
        generator.generate(Path("usual"), SIZE)
        ingest_with_a_kill("usual")
