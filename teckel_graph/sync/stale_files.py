"""Tells from their fingerprints which files have changed since the store last took them, and parses only those."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection

from teckel_graph.lineage import RULES
from teckel_graph.store import records
from teckel_graph.store.database import Database, Transaction
from teckel_graph.store.records import Origin
from teckel_graph.sync.input_files import InputFiles

Progress = Callable[[str, int, int], None]


def parse_ahead(database: Database, input_files: InputFiles, progress: Progress) -> list[str]:
    """Parses the stale files while no lock is held, and returns their keys."""
    stale = list(input_files.files)
    if any(map(input_files.defines_pipelines, stale)):  # Events are never skipped as unchanged.
        stale, _ = database.read(lambda transaction: stale_files(transaction, input_files, input_files.files))
    for done, key in enumerate(stale):
        progress("reading files", done, len(stale))
        input_files.parsed(key)
    return stale


def stale_files(
    transaction: Transaction, input_files: InputFiles, keys: Collection[str]
) -> tuple[list[str], list[Origin]]:
    """Those of these files that the store does not hold as they are, and the stored pipelines that they define."""
    held = records.origins_by_file(
        transaction, input_files.source.name, list(filter(input_files.defines_pipelines, keys))
    )
    by_file = defaultdict(list)
    for origin in held:
        by_file[origin.file].append((origin.fingerprint, origin.documents))

    def is_current(key: str) -> bool:
        count = len(by_file[key])
        return count > 0 and set(by_file[key]) == {(fingerprint(input_files, key), count)}

    return [key for key in keys if input_files.options.strict or not is_current(key)], held


def fingerprint(input_files: InputFiles, key: str) -> str:
    return f"{RULES}:{input_files.files[key].fingerprint}"
