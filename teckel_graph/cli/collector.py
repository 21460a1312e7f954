"""Tunes Python's garbage collector for one command.

A graph is millions of small objects that all stay alive. Frequent scans for cycles would take a third of an ingest.
"""

from __future__ import annotations

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager

_NEW_OBJECTS = 1_000_000  # between two scans


@contextmanager
def seldom_collecting(adaptive: bool) -> Iterator[None]:
    """If `adaptive`, scans are rarer still while they find little. Parsed SQL leaves much, and so keeps them coming."""
    usual = gc.get_threshold()
    gc.set_threshold(_NEW_OBJECTS, 100, 100)
    atexit.register(gc.freeze)  # the scan at exit would take over a second after a large write
    if adaptive:
        gc.callbacks.append(_adapt)
    try:
        yield
    finally:
        if adaptive:
            gc.callbacks.remove(_adapt)
        gc.set_threshold(*usual)


def _adapt(phase: str, scan: dict[str, int]) -> None:
    if phase == "stop":
        found_little = scan["collected"] < _NEW_OBJECTS // 50
        gc.set_threshold(4 * _NEW_OBJECTS if found_little else _NEW_OBJECTS, 100, 100)
