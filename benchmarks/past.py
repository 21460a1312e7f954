"""An impact at a past revision: in a store ten times as large, and in one with ten times the revisions."""

from __future__ import annotations

from contextlib import chdir
from pathlib import Path
from typing import NamedTuple

import teckel_graph
from benchmarks import generator
from benchmarks.timing import medians

EDITS = 10


class PastImpact(NamedTuple):
    """The seconds of one impact at a past revision and today, and the nodes of the past answer."""

    then: float
    today: float
    nodes: int


class EditedPipeline:
    """A pipeline of the loaded store, which is edited again and again, and asked about as it was at first.

    Editing the target's own pipeline is the worst case, as its past declarations pile up.
    """

    def __init__(self, store: teckel_graph.Store, folder: Path, number: int, revision: int) -> None:
        self._store, self._folder, self._file = store, folder, generator.file_of(folder, number)
        self._target, self._at = f"d0_p{number}_in0", f"r{revision}"
        self._edits = 0

    def impact_after(self, edits: int) -> PastImpact:
        """Edits the pipeline until it has had so many edits, and then times the question."""
        original = self._file.read_text()
        with chdir(self._folder):
            while self._edits < edits:
                self._edits += 1
                described = f"transformation:\n- description: v{self._edits}\n  "
                self._file.write_text(original.replace("transformation:\n- ", described))
                if not teckel_graph.ingest(self._file, source="benchmark", store=self._store)["changed"]:
                    raise SystemExit("The edit did not change the stored pipeline.")
        self._file.write_text(original)
        then, today = medians(
            lambda: teckel_graph.impact(self._target, store=self._store, at=self._at),
            lambda: teckel_graph.impact(self._target, store=self._store),
            repeats=5,
            warm_ups=3,
        )
        return PastImpact(then, today, len(teckel_graph.impact(self._target, store=self._store, at=self._at)["nodes"]))
