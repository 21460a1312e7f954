"""The order of the measures, and those of ingests and impacts. All share one warm server.

Commands run with the command line's tuned garbage collector. Calls of the API run with Python's usual one.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import chdir, contextmanager
from itertools import count
from pathlib import Path
from statistics import median_low

import teckel_graph
from benchmarks import baselines, columns, generator, page, past, serving, writes
from benchmarks.dbt import time_dbt
from benchmarks.figures import Figure
from benchmarks.timing import TECKEL_GRAPH, CommandCost, call, medians, seconds, timed_command, timed_ingest
from teckel_graph.store import cypher
from teckel_graph.store.connection import Connection
from tests.support.proxy import Proxy, delaying_proxy

_WIDE_IMPACT = 10_000
_IMPACT_SIZES = """
UNWIND range(0, size($names) - 1) AS number
MATCH (:Asset {name: $names[number]})<-[:DEPENDS_ON*1..]-(node)
RETURN number, count(DISTINCT node) AS size
"""


Part = Callable[[], Iterable[Figure]]


class Bench:
    """Takes the measures, in parts that must run in order. `facts` collects the sizes that the figures rest on.

    A measure of local work is taken in the usual store, and kept until the large store is there to compare it with.
    """

    def __init__(
        self, connection: Connection, store: teckel_graph.Store, folder: Path, size: int, repeats: int
    ) -> None:
        self._connection, self._session, self._store = connection, connection.session(), store
        self._root, self._size, self._repeats = folder, size, repeats
        self._small_target = f"d0_p{size - 1}_in0"
        self._edits = count()
        self.facts: list[str] = []

    def usual_parts(self) -> list[Part]:
        return [
            self._usual_ingests,
            self._questions,
            lambda: columns.column_impacts(self._connection, self._size),
            self._usual_local_work,
            self._usual_past,
            self._served,
            lambda: writes.hub(self._root),
            lambda: columns.shape_growth(self._root),
        ]

    def large_parts(self) -> list[Part]:
        return [
            self._large_ingest,
            self._large_local_work,
            self._large_past,
            self._large_page,
            lambda: writes.verify_memory(self._folder),
        ]

    def _usual_ingests(self) -> Iterator[Figure]:
        folder = self._generate(self._size)
        baselines.wipe(self._session)
        with self._far_away() as (proxy, far):
            remote = timed_command("ingest", ".", "--source", "benchmark", *far, cwd=folder).seconds
        rows = baselines.read_rows(self._session)
        self.facts.append(f"Usual: {self._size:,} pipelines, {rows.size[0]:,} nodes, {rows.size[1]:,} relationships")
        merging = baselines.merge_row_by_row(self._session, rows)
        ingests, creates = [], []
        for _ in range(self._repeats):
            baselines.wipe(self._session)
            creates.append(seconds(lambda: baselines.create(self._session, rows)))
            ingests.append(self._first_ingest(folder))
        first = self._usual_ingest = median_low(ingests)
        bare = median_low(creates)
        (loading,) = medians(lambda: baselines.load_yaml(folder), repeats=3, warm_ups=0)
        self.facts.append(f"Peak memory of the usual ingest: {first.megabytes:,.0f} MB")
        yield Figure("First ingest, beside C YAML and bare CREATE", first.seconds, loading + bare, 1.3)
        yield Figure("First ingest, beside one MERGE a row", first.seconds, merging, 0.1)
        yield Figure(f"First ingest 50 ms away ({proxy.round_trips} round trips), beside local", remote, first.seconds)

        revision = self._revision()
        (again,) = medians(lambda: timed_ingest(folder), repeats=3, warm_ups=1)
        if self._revision() != revision:
            raise SystemExit("An ingest of unchanged files wrote to the graph.")
        yield Figure("Ingest of unchanged files, beside the first", again, first.seconds, 0.03)

    def _questions(self) -> Iterator[Figure]:
        yield self._wide_impact()
        small, start_up = medians(
            lambda: call(TECKEL_GRAPH, "impact", self._small_target),
            lambda: call(sys.executable, "-c", "import neo4j, typer"),
        )
        yield Figure("A small impact command, beside importing neo4j and typer", small, start_up, 2)
        with self._far_away() as (proxy, far):
            remote = seconds(lambda: call(TECKEL_GRAPH, "impact", self._small_target, *far))
        yield Figure("A small impact command 50 ms away, beside local", remote, small)
        yield Figure("Its round trips, beside 5", proxy.round_trips, 5, 1, "")

    def _usual_local_work(self) -> Iterable[Figure]:
        self._middle = self._pipeline_reaching(self._size)
        self._usual_local = self._local_work()
        self._usual_retagging = writes.changed_dataset_tag(self._folder, self._middle)
        return []

    def _usual_past(self) -> Iterator[Figure]:
        pipeline = past.EditedPipeline(self._store, self._folder, self._size // 2, self._revision())
        usual = self._usual_past_impact = pipeline.impact_after(past.EDITS)
        yield Figure(f"An impact of {usual.nodes:,} nodes at a past revision, beside today's", usual.then, usual.today)
        later = pipeline.impact_after(10 * past.EDITS)
        yield self._beside_usual_past(f"The same after {10 * past.EDITS} edits, beside {past.EDITS}", later)

    def _served(self) -> Iterator[Figure]:
        with serving.serving() as url:
            self._usual_picture = page.first_picture(url)
            yield serving.over_http(url, self._store, self._small_target)
            yield serving.readers_beside_a_writer(url, self._small_target, self._edit)
            yield serving.posted_events(url, self._store, self._root)

    def _large_ingest(self) -> Iterator[Figure]:
        first = self._first_ingest(self._generate(10 * self._size))
        nodes, edges = (self._session.run(f"MATCH {p} RETURN count(*)").value()[0] for p in ("()", "()-->()"))
        self.facts.append(f"Large: {10 * self._size:,} pipelines, {nodes:,} nodes, {edges:,} relationships")
        yield Figure("First ingest, large beside usual", first.seconds, self._usual_ingest.seconds, 11)
        yield Figure("Its peak memory, beside 2 GB", first.megabytes, 2048, 1, "MB")

    def _large_local_work(self) -> Iterator[Figure]:
        for name, large, usual in zip(("edited file", "impact"), self._local_work(), self._usual_local, strict=True):
            yield Figure(f"One {name}, large beside usual", large, usual, 1.5)
        yield writes.retagging_figure(writes.changed_dataset_tag(self._folder, self._middle), self._usual_retagging)

    def _large_past(self) -> Iterator[Figure]:
        pipeline = past.EditedPipeline(self._store, self._folder, self._size // 2, self._revision())
        yield self._beside_usual_past("A past impact, large beside usual", pipeline.impact_after(past.EDITS))

    def _large_page(self) -> Iterator[Figure]:
        with serving.serving() as url:
            yield from page.beside_usual(page.first_picture(url), self._usual_picture)

    def _beside_usual_past(self, measure: str, impact: past.PastImpact) -> Figure:
        if impact.nodes != self._usual_past_impact.nodes:
            raise SystemExit("The past impact is not the same in each store.")
        return Figure(measure, impact.then, self._usual_past_impact.then, 1.5)

    def beside_dbt(self) -> Iterator[Figure]:
        folder = self._generate(self._size // 5)
        # The first ingests of a new server also make its indexes, plan its queries and compile its code.
        first = [self._first_ingest(folder) for _ in range(3)][-1]
        target = "d0_p0_in0"
        (impact,) = medians(lambda: call(TECKEL_GRAPH, "impact", target), repeats=5)
        dbt = time_dbt(self._session, self._root / "dbt", target)
        assets = [node for node in teckel_graph.impact(target)["nodes"] if node["type"] not in ("dataset", "exposure")]
        if dbt.listed != len(assets) + 1:
            raise SystemExit(f"dbt lists {dbt.listed} models, and the impact has {len(assets)} beside its target.")
        self.facts.append(f"dbt {dbt.version}: {dbt.models:,} models, of which both list {dbt.listed:,}")
        yield Figure(
            "First ingest and one impact, beside dbt parse and ls", first.seconds + impact, dbt.parse + dbt.ls, 1
        )
        yield Figure("The impact alone, beside dbt ls", impact, dbt.ls, 0.1)

    def _generate(self, pipelines: int) -> Path:
        """Writes the files of the next store."""
        self._folder = self._root / str(pipelines)
        generator.generate(self._folder, pipelines, self._size)
        return self._folder

    def _first_ingest(self, folder: Path) -> CommandCost:
        baselines.wipe(self._session)
        return timed_ingest(folder)

    def _revision(self) -> int:
        return int(self._session.run(cypher.text("store/state")).value()[0]["revision"])

    def _pipeline_reaching(self, nodes: int) -> int:
        """The pipeline whose first input has the impact that is nearest to this size."""
        sizes = self._session.run(_IMPACT_SIZES, names=[f"d0_p{number}_in0" for number in range(self._size // 2)])
        return int(min(sizes, key=lambda row: abs(row["size"] - nodes))["number"])

    def _wide_impact(self) -> Figure:
        answer = teckel_graph.impact(f"d0_p{self._pipeline_reaching(_WIDE_IMPACT)}_in0", store=self._store)
        ours, bare = medians(
            lambda: teckel_graph.impact(answer["target"], store=self._store),
            lambda: list(self._session.run(cypher.text("downstream"), id=answer["target"])),
        )
        return Figure(f"Impact of {len(answer['nodes']):,} nodes, beside the bare search", ours, bare, 1.5)

    def _edit(self) -> None:
        """Gives one pipeline another tag, which runs through all that it feeds."""
        file = generator.file_of(self._folder, self._middle)
        original = file.read_text()
        file.write_text(original.replace("transformation:\n- ", f"transformation:\n- tags: [t{next(self._edits)}]\n  "))
        with chdir(self._folder):
            written = teckel_graph.ingest(file, source="benchmark", store=self._store)
        file.write_text(original)
        if not written["nodes"]["changed"] or written["added"]:
            raise SystemExit("The edit did not change the stored pipeline.")
        self._reach = written["nodes"]["changed"]

    def _local_work(self) -> list[float]:
        target = f"d0_p{self._middle}_in0"
        times = medians(self._edit, lambda: teckel_graph.impact(target, store=self._store), repeats=5, warm_ups=3)
        reached = len(teckel_graph.impact(target, store=self._store)["nodes"])
        self.facts.append(f"There, the edit changes {self._reach:,} nodes, and the impact has {reached:,}")
        return times

    @contextmanager
    def _far_away(self) -> Iterator[tuple[Proxy, list[str]]]:
        """A proxy that adds 50 ms to each round trip, and the flags that lead a command through it."""
        address = self._connection.address
        with delaying_proxy(int(address.uri.rpartition(":")[2]), 0.05) as proxy:
            yield proxy, ["--uri", f"bolt://127.0.0.1:{proxy.port}", "--password", address.password or ""]
