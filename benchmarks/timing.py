"""Clocks. As a program, it runs one command, and prints its peak memory."""

from __future__ import annotations

import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

TECKEL_GRAPH = str(Path(sys.executable).with_name("teckel-graph"))


class CommandCost(NamedTuple):
    seconds: float
    megabytes: float


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def medians(*works: Callable[[], object], repeats: int = 9, warm_ups: int = 2) -> list[float]:
    """They take turns, so that the machine's noise falls on all alike."""
    rounds = [[seconds(work) for work in works] for _ in range(warm_ups + repeats)]
    return [statistics.median(times) for times in zip(*rounds[warm_ups:], strict=True)]


def call(*command: object, **options: Any) -> str:
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    if result.returncode:
        raise SystemExit(f"{command} failed:\n{result.stdout}{result.stderr}")
    return str(result.stdout)


def timed_ingest(folder: Path) -> CommandCost:
    return timed_command("ingest", ".", "--source", "benchmark", cwd=folder)


def timed_command(*arguments: object, cwd: Path) -> CommandCost:
    """The whole command, in a process of its own."""
    start = time.perf_counter()
    output = call(sys.executable, __file__, *arguments, cwd=cwd)
    return CommandCost(time.perf_counter() - start, float(output.splitlines()[-1]))


def _command() -> None:
    from teckel_graph.cli import main

    try:
        main()
    finally:
        print(_peak_megabytes())


def _peak_megabytes() -> float:
    # On Linux, `getrusage` would give the peak of the process that started this one, if that is higher.
    if (status := Path("/proc/self/status")).exists():
        return int(status.read_text().partition("VmHWM:")[2].split()[0]) / 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1 << 20)


if __name__ == "__main__":
    _command()
