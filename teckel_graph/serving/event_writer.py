"""Writes posted events. Those that arrive while a commit is under way share the next one."""

from __future__ import annotations

import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import NamedTuple

from teckel_graph.api import texts
from teckel_graph.api.store import Store
from teckel_graph.diagnostics import InvalidInput
from teckel_graph.serving.errors import RefusedRequest
from teckel_graph.serving.limits import BODY_BYTES, EVENTS_IN_A_COMMIT, WAITING_EVENTS

_LONGEST_WAIT = 0.25  # seconds


class _WaitingEvent(NamedTuple):
    posted: texts.PostedEvent
    committed: Future[None]


class EventWriter:
    """One thread that commits events. Use it in `with`; leaving waits for the events that it has taken."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._waiting: SimpleQueue[_WaitingEvent | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._run, name="event writer", daemon=True)

    def __enter__(self) -> None:
        self._thread.start()

    def __exit__(self, *exception: object) -> None:
        self._waiting.put(None)
        self._thread.join()

    def submit(self, posted: texts.PostedEvent) -> Future[None]:
        """Queues one event. The future is done only once the event is committed, or refused."""
        if self._waiting.qsize() >= WAITING_EVENTS:
            raise RefusedRequest(429, "Too many events are waiting to be written. Send this one again shortly.")
        committed: Future[None] = Future()
        committed.set_running_or_notify_cancel()  # A client that hangs up must not cancel it under the writer.
        self._waiting.put(_WaitingEvent(posted, committed))
        return committed

    def _run(self) -> None:
        clients, patience = 1, 0.0
        while batch := self._next_batch(clients, patience):
            start = time.monotonic()
            self._commit(batch)
            # Those who were just answered may post again at once. Without a wait for them, clients would fall into two
            # groups that take turns, and there would be twice as many commits.
            clients, patience = len(batch) + self._waiting.qsize(), min((time.monotonic() - start) / 2, _LONGEST_WAIT)

    def _next_batch(self, clients: int, patience: float) -> list[_WaitingEvent]:
        """The waiting events. If fewer than `clients` have posted, the others get `patience` seconds to do so."""
        batch: list[_WaitingEvent] = []
        deadline, size = time.monotonic() + patience, 0
        with suppress(Empty):
            while len(batch) < EVENTS_IN_A_COMMIT and size <= BODY_BYTES:
                wait = max(deadline - time.monotonic(), 0) if len(batch) < clients else 0
                event = self._waiting.get(timeout=wait if batch else None)
                if event is None:
                    self._waiting.put(None)  # It ends the next call too.
                    break
                batch.append(event)
                size += event.posted.size
        return batch

    def _commit(self, batch: list[_WaitingEvent]) -> None:
        try:
            texts.ingest_events([event.posted for event in batch], store=self._store)
        except Exception as error:  # Each poster gets it, and the writer goes on.
            if isinstance(error, InvalidInput) and len(batch) > 1:  # Halving finds the event that is at fault.
                self._commit(batch[: len(batch) // 2])
                self._commit(batch[len(batch) // 2 :])
                return
            for event in batch:
                event.committed.set_exception(error)
        else:
            for event in batch:
                event.committed.set_result(None)
