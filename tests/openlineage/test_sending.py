"""Sending, to a server on loopback."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import teckel_graph
from tests.openlineage.consumer import Schemas, dataset_edges
from tests.support.pipelines import copy, save
from tests.support.product import cli

KEY = "k3y-0f-the-test"


class Receiver(BaseHTTPRequestHandler):
    """Answers with the server's `statuses` in turn, and then with 201 as Marquez does. None is no answer."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status = self.server.statuses.pop(0) if self.server.statuses else 201
        if status is None:
            self.server.closing.wait(10)
            return
        if status == 201:
            self.server.received.append((self.path, self.headers["Authorization"], body))
        self._answer(status, f"refused {KEY}\x1b[2J" if status >= 400 else "")

    def do_GET(self):
        self._answer(200, "Please log in")

    def _answer(self, status, text):
        self.send_response(status)
        self.send_header("Location", "/login")
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(empty_neo4j, monkeypatch, tmp_path):
    """With a store of one pipeline, which makes two events."""
    teckel_graph.ingest(save("p.yaml", copy("p", "s3://lake/a", "s3://lake/b")))
    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as running:
        running.statuses, running.received, running.closing = [], [], threading.Event()
        running.url = f"http://127.0.0.1:{running.server_port}"
        threading.Thread(target=running.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("HOME", str(tmp_path))  # the client reads ~/.openlineage
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("OPENLINEAGE_URL", running.url)
        monkeypatch.setenv("OPENLINEAGE_API_KEY", KEY)
        yield running
        running.closing.set()
        running.shutdown()


def configure(monkeypatch, server, **settings):
    transport = {"type": "http", "url": server.url, "retry": {"total": 1, "backoff_factor": 0}} | settings
    monkeypatch.setenv("OPENLINEAGE__TRANSPORT", json.dumps(transport))


def test_events_arrive_with_the_key(server, shared):
    variables = set(os.environ)
    outcome = cli("export", "openlineage")
    assert (outcome.out, outcome.err) == ("", "Sent 2 of 2 OpenLineage events.\n")
    assert [request[:2] for request in server.received] == [("/api/v1/lineage", f"Bearer {KEY}")] * 2
    events = [body for _, _, body in server.received]
    assert dataset_edges(events) == {("teckel://ns/p_in", "teckel://ns/p_out@output")}
    assert "teckel_tags" in Schemas(shared).check(events[0])
    assert set(os.environ) == variables


def test_a_settings_file_chooses_the_endpoint_and_filters(server, monkeypatch):
    transport = {"type": "http", "url": server.url, "endpoint": "in"}
    Path("settings.yml").write_text(json.dumps({"transport": transport, "filters": [{"type": "exact", "match": "p"}]}))
    monkeypatch.delenv("OPENLINEAGE_URL")
    monkeypatch.setenv("OPENLINEAGE_CONFIG", "settings.yml")
    assert "Sent 1 of 2" in cli("export", "openlineage").err
    assert [(path, body["job"]["name"]) for path, _, body in server.received] == [("/in", "p.p_out")]


def test_nothing_is_sent_unasked(server, monkeypatch):
    cli("export", "openlineage", "--output", "events.jsonl")
    assert teckel_graph.export_openlineage()["sent"] == 0
    monkeypatch.setenv("OPENLINEAGE_DISABLED", "true")
    assert "switched off" in cli("export", "openlineage").err
    assert server.received == []


def test_a_passing_fault_is_retried(server):
    server.statuses = [503]
    assert teckel_graph.export_openlineage(send=True)["sent"] == len(server.received) == 2


@pytest.mark.parametrize(
    ("statuses", "words"),
    [
        ([401], ["Sent 0 of 2", "answered 401: refused ***", "Check OPENLINEAGE_API_KEY"]),
        ([404], ["/api/v1/lineage answered 404", "OPENLINEAGE_ENDPOINT"]),
        ([201, 422], ["Sent 1 of 2", "answered 422"]),
        ([500, 500], ["took no event: too many 500"]),
        ([None, None], ["took no event", "timed out"]),
        ([302], ["redirects to /login"]),
    ],
)
def test_a_failure_names_its_cause_and_no_key(server, monkeypatch, statuses, words):
    server.statuses = list(statuses)
    configure(monkeypatch, server, timeout=0.2 if None in statuses else 10)
    error = cli("export", "openlineage", code=1).err
    assert [text for text in words if text not in error] == []
    assert KEY not in error and "\x1b" not in error


def test_a_server_that_is_down(server, monkeypatch):
    configure(monkeypatch, server, url=server.url.replace("//", "//me:hunter2@"))
    server.shutdown()
    server.socket.shutdown(2)  # the port stays ours, and refuses
    error = cli("export", "openlineage", code=1).err
    assert "Connection refused" in error and "Check that the server is up" in error
    assert "hunter2" not in error


def test_a_transport_that_only_logs_its_failure_fails_too(server, monkeypatch):
    server.statuses = [400]
    configure(monkeypatch, server, type="async_http")
    assert "Not all OpenLineage events arrived" in cli("export", "openlineage", code=1).err


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("OPENLINEAGE_URL", "no-scheme", "Need valid url"),
        ("OPENLINEAGE_CONFIG", "absent.yml", "name no server"),
        ("OPENLINEAGE__TRANSPORT__TYPE", "pigeon", "not valid"),
    ],
)
def test_wrong_settings(server, monkeypatch, name, value, words):
    monkeypatch.delenv("OPENLINEAGE_URL")
    monkeypatch.setenv(name, value)
    assert words in cli("export", "openlineage", code=2).err
