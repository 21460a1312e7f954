"""What `serve` adds to a question and to an event, and whether it answers many readers beside a writer."""

from __future__ import annotations

import json
import re
import subprocess
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

import teckel_graph
from benchmarks.figures import Figure
from benchmarks.timing import TECKEL_GRAPH, call, medians, seconds

_READERS, _EDITS = 20, 5
_EVENTS, _CLIENTS = 600, 8


class Client:
    """One kept connection to the server. It is the standard library's, so that little of the time is the client's."""

    def __init__(self, url: str) -> None:
        self._connection = HTTPConnection(urlsplit(url).netloc, timeout=120)

    def ask(self, route: str, body: str | None = None, **parameters: str) -> Any:
        self._connection.request("POST" if body else "GET", f"{route}?{urlencode(parameters)}", body)
        response = self._connection.getresponse()
        answer = json.load(response)
        if response.status != 200:
            raise ConnectionError(answer["error"])
        return answer


@contextmanager
def serving() -> Iterator[str]:
    """The URL of a `serve` process on the benchmark's store."""
    with subprocess.Popen([TECKEL_GRAPH, "serve", "--port", "0"], stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            yield process.stdout.readline().split()[-1]
        finally:
            process.terminate()


def over_http(url: str, store: teckel_graph.Store, target: str) -> Figure:
    client = Client(url)
    served, called = medians(
        lambda: client.ask("/api/v1/impact", target=target),
        lambda: teckel_graph.impact(target, store=store),
        repeats=51,
        warm_ups=50,
    )
    return Figure("A small impact over HTTP, beside the Python call", served, called, 1.3)


def readers_beside_a_writer(url: str, target: str, edit: Callable[[], object]) -> Figure:
    done, outcomes = threading.Event(), list[bool]()

    def read() -> None:
        client = Client(url)
        while not done.is_set():
            try:
                outcomes.append(bool(client.ask("/api/v1/impact", target=target)["nodes"]))
            except ConnectionError:
                outcomes.append(False)

    with ThreadPoolExecutor(_READERS) as pool:
        readers = [pool.submit(read) for _ in range(_READERS)]
        try:
            for _ in range(_EDITS):
                edit()
        finally:
            done.set()
        for reader in readers:
            reader.result()
    measure = f"Errors of {_READERS} readers during {_EDITS} ingests, beside their questions"
    return Figure(measure, outcomes.count(False), len(outcomes), 0, "")


def posted_events(url: str, store: teckel_graph.Store, folder: Path) -> Figure:
    """The events are the store's own export, moved to other buckets, so that they make a graph beside it."""
    exported = teckel_graph.export_openlineage(naming="physical", store=store)["events"]
    in_order = sorted(exported, key=lambda event: int(re.findall(r"_p(\d+)", event["job"]["name"])[0]))[:_EVENTS]
    lines = [json.dumps(event).replace("s3://", "s3://reported-").replace("_p", "_job") for event in in_order]
    file = folder / "events.jsonl"
    file.write_text("\n".join(lines))

    def post(own: list[str]) -> None:
        client = Client(url)
        for line in own:
            client.ask("/api/v1/lineage", line)

    def post_all() -> None:
        with ThreadPoolExecutor(_CLIENTS) as pool:
            list(pool.map(post, (lines[first::_CLIENTS] for first in range(_CLIENTS))))

    def timed(work: Callable[[], object]) -> float:
        known = _pipelines(store)
        took = seconds(work)
        if len(jobs := _pipelines(store) - known) != len(lines):
            raise SystemExit(f"{len(lines)} events gave {len(jobs)} jobs.")
        teckel_graph.remove(sorted(jobs), store=store, allow_untag=True)
        return took

    from_file = timed(lambda: call(TECKEL_GRAPH, "ingest", file))
    measure = f"Posting {len(lines)} events with {_CLIENTS} clients, beside an ingest of their file"
    return Figure(measure, timed(post_all), from_file, 2)


def _pipelines(store: teckel_graph.Store) -> set[str]:
    return {row["id"] for row in teckel_graph.query("MATCH (p:Pipeline) RETURN p.id AS id", store=store)}
