"""Generates the pipelines, starts a managed Neo4j of its own, and prints every figure as a Markdown table."""

from __future__ import annotations

import argparse
import os
import platform
import sys
import tempfile
import traceback
from collections.abc import Sequence
from contextlib import chdir
from pathlib import Path

import psutil

import teckel_graph
from benchmarks.figures import HEADER
from benchmarks.generator import GROUP_SIZE
from benchmarks.measures import Bench, Part
from teckel_graph.local_neo4j import ManagedServer
from teckel_graph.store.connection import Address, Connection


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--pipelines", type=int, default=GROUP_SIZE, help="the usual size")
    parser.add_argument("--repeats", type=int, default=3, help="how often to time the first ingest and its floor")
    parser.add_argument("--no-large", action="store_true", help="leave out the project of ten times that size")
    parser.add_argument("--no-dbt", action="store_true", help="leave out dbt, which is installed for the run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, chdir(name):
        for variable in [variable for variable in os.environ if variable.startswith(("NEO4J_", "TECKEL_GRAPH_ENV"))]:
            del os.environ[variable]
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
        os.environ["TECKEL_GRAPH_HOME"] = name
        server = ManagedServer(Path(name, "default"), ports=(0, 0))
        try:
            running = server.start()
            address = Address(running.uri, running.username, running.password)
            with Connection(address) as connection, teckel_graph.open_store() as store:
                bench = Bench(connection, store, Path(name), options.pipelines, options.repeats)
                parts: list[Part] = [] if options.no_dbt else [bench.beside_dbt]
                has_failed = _print_figures(
                    parts + bench.usual_parts() + ([] if options.no_large else bench.large_parts())
                )
        finally:
            server.stop()
    machine = f"{os.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GB, {platform.system()}"
    print("", f"{machine}, Python {sys.version.split()[0]}, Neo4j {running.version}", *bench.facts, sep="\n- ")
    sys.exit(has_failed)


def _print_figures(parts: Sequence[Part]) -> bool:
    """Returns whether a part has failed. The run is long, so the others go on."""
    print(HEADER)
    has_failed = False
    for part in parts:
        try:
            for figure in part():
                print(figure.row(), flush=True)
        except (Exception, SystemExit):
            traceback.print_exc()
            has_failed = True
    return has_failed


main()
