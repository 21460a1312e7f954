"""What writes and `verify` cost. Each measure leaves the store with the graph that it found."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import chdir
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import yaml

import teckel_graph
from benchmarks.figures import Figure
from benchmarks.timing import medians, seconds, timed_command

HUB_COLUMNS, ADDED_COLUMNS = 50, 100


class Retagging(NamedTuple):
    """How long one changed dataset tag takes, and how many nodes it changes."""

    seconds: float
    nodes: int


def verify_memory(folder: Path) -> Iterator[Figure]:
    """`verify` of the store that is loaded. It fails if it finds a fault."""
    verified = timed_command("verify", cwd=folder)
    yield Figure(f"Peak memory of verify ({verified.seconds:.0f} s), beside 1 GB", verified.megabytes, 1024, 1, "MB")


def changed_dataset_tag(folder: Path, pipeline: int) -> Retagging:
    """A steward gives another tag to a table that this pipeline of the first group reads, and ingests the settings."""
    stewards, tags, changed = folder.parent / "stewards", count(), []
    stewards.mkdir(exist_ok=True)
    inputs = (teckel_graph.show(f"d0_p{pipeline}_in{index}") for index in range(4))
    dataset = max(found for shown in inputs for found in shown["datasets"])

    def ingest(settings: str) -> None:
        (stewards / "teckel-graph.toml").write_text(f'source = "stewards"\n{settings}')
        with chdir(stewards):
            changed.append(teckel_graph.ingest(".")["nodes"]["changed"])

    (time,) = medians(lambda: ingest(f'[dataset_tags]\n"{dataset}" = ["s{next(tags)}"]'), repeats=5)
    ingest("")
    if not all(changed):
        raise SystemExit("The tag did not change the store.")
    return Retagging(time, changed[0])


def retagging_figure(large: Retagging, usual: Retagging) -> Figure:
    if large.nodes != usual.nodes:
        raise SystemExit(f"The tag changes {large.nodes} nodes in the large store, and {usual.nodes} in the usual one.")
    measure = f"One changed dataset tag ({usual.nodes:,} nodes), large beside usual"
    return Figure(measure, large.seconds, usual.seconds, 1.5)


def hub(folder: Path, readers: int = 200) -> Iterator[Figure]:
    """A table with this many readers, and with a tenth of them: its first ingest, and then more columns."""
    small, large = (_hub_seconds(folder / f"hub{size}", size) for size in (readers // 10, readers))
    measures = (f"A table of {HUB_COLUMNS} columns", f"{ADDED_COLUMNS} columns added to a table")
    for measure, ours, theirs in zip(measures, large, small, strict=True):
        yield Figure(f"{measure} with {readers:,} readers, beside {readers // 10:,}", ours, theirs, 12)


def write_hub(folder: Path, readers: int, columns: int) -> None:
    """One pipeline that writes a table, and readers that each copy it to a table of their own."""
    folder.mkdir(parents=True, exist_ok=True)
    declared = [{"name": f"c{number}", "tags": [] if number % 10 else ["pii"]} for number in range(columns)]
    _write_copy(folder, "table", "s3://hub/raw", columns=declared)
    for number in range(readers):
        _write_copy(folder, f"reader{number}", "s3://hub/table")


def _hub_seconds(folder: Path, readers: int) -> list[float]:
    times = []
    for columns in (HUB_COLUMNS, HUB_COLUMNS + ADDED_COLUMNS):
        write_hub(folder, readers, columns)
        times.append(seconds(lambda: teckel_graph.ingest(folder, source="hub")))
    teckel_graph.remove(teckel_graph.ingest(folder, source="hub")["unchanged"])
    return times


def _write_copy(folder: Path, name: str, source: str, **more: Any) -> None:
    document = {
        "version": "3.0",
        "pipeline": {"name": name, "namespace": "hub"},
        "input": [{"name": f"{name}_in", "format": "delta", "path": source, **more}],
        "transformation": [{"name": name, "where": {"from": f"{name}_in", "filter": "c1 > 0"}}],
        "output": [{"name": name, "format": "delta", "path": f"s3://hub/{name}"}],
    }
    (folder / f"{name}.yaml").write_text(yaml.dump(document, Dumper=yaml.CSafeDumper, sort_keys=False))
