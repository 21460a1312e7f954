"""A column's impact beside the bare search for its rows, and shapes that could grow with the square of their size."""

from __future__ import annotations

import gc
import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import teckel_graph
from benchmarks import shapes
from benchmarks.figures import Figure
from benchmarks.timing import medians
from teckel_graph.api.store import using
from teckel_graph.exports.openlineage import events
from teckel_graph.exports.openlineage.store_reader import ExportedPipelines
from teckel_graph.exports.openlineage.tables import DatasetOptions
from teckel_graph.graph import PIPELINE, Graph
from teckel_graph.lineage.inferred import with_all_inferred
from teckel_graph.store import cypher
from teckel_graph.store.connection import Connection
from teckel_graph.store.transaction import Transaction
from teckel_graph.sync.proposal import Permissions, propose
from tests.support.pipelines import save

_IMPACT_BOUND, _GROWTH_BOUND = 1.5, 12
_WIDEST_COLUMN = """
UNWIND $names AS name
MATCH (input:Asset {name: name})-[:HAS_COLUMN]->(column)<-[:DERIVED_FROM*1..]-(later)
RETURN input.id AS id, column.name AS column, count(DISTINCT later) AS size
ORDER BY size DESC, id, column
LIMIT 1
"""
_DEEPEST_COLUMN = """
MATCH (:Pipeline {name: $pipeline})-[:DECLARES]->(output:Output)-[:HAS_COLUMN]->(column)-[:DERIVED_FROM*1..]->(earlier)
RETURN output.id AS id, column.name AS column, count(DISTINCT earlier) AS size
ORDER BY size DESC, id, column
LIMIT 1
"""


class _Cost(NamedTuple):
    edges: int
    certain_edges: int
    characters: int


def column_impacts(connection: Connection, size: int) -> Iterator[Figure]:
    """Asks a loaded store about the column whose values go furthest, and about the one with the most sources.

    `size` is the number of pipelines in its first group. Nothing is written.
    """
    with connection.session() as session, teckel_graph.open_store() as store:
        middle = [f"d0_p{number}_in0" for number in range(size // 4, size // 2)]
        [widest] = session.run(_WIDEST_COLUMN, names=middle)
        [deepest] = session.run(_DEEPEST_COLUMN, pipeline=f"d0_p{size - 1}")

        def measure(id_: str, column: str, upstream: bool, values_only: bool, bound: float | None) -> Figure:
            direction = "upstream" if upstream else "downstream"
            query = cypher.text(f"column-values-{direction}" if values_only else f"column-{direction}")
            options = {"store": store, "column": column, "upstream": upstream, "values_only": values_only}
            nodes = len(teckel_graph.impact(id_, **options)["nodes"])
            ours, bare = medians(
                lambda: teckel_graph.impact(id_, **options),
                lambda: list(session.run(query, id=id_, column=column)),
                repeats=15,
                warm_ups=5,
            )
            subject = f"A column's {'values' if values_only else 'impact'} {direction} ({nodes:,} nodes)"
            return Figure(f"{subject}, beside the bare search", ours, bare, bound)

        for start, upstream in ((widest, False), (deepest, True)):
            for values_only in (False, True):
                yield measure(start["id"], start["column"], upstream, values_only, _IMPACT_BOUND)
        # A small answer costs four statements, whatever they find, where the bare search is one.
        [small] = session.run(_WIDEST_COLUMN, names=[f"d0_p{size - 1}_in0"])
        yield measure(small["id"], small["column"], upstream=False, values_only=False, bound=None)


def shape_growth(folder: Path) -> Iterator[Figure]:
    """Each shape at ten times its size. The graphs are built from files in `folder`, and need no store."""
    yield from _growth("A positional union of 500 columns, beside 50", shapes.positional_union, 50, folder)
    yield from _growth("A custom step of 500 columns, beside 50", shapes.custom_step, 50, folder)
    yield from _growth("A table of 2,000 columns, beside 200", shapes.wide_table, 200, folder)

    graphs = [_traced(file) for file in _files(shapes.shared_table, 10, folder)]
    measure = "The OpenLineage export of a table with 100 writers and 100 readers, beside 10"
    small, large = (len(_exported(graph)) for graph in graphs)
    yield Figure(f"{measure}: size", large / 1000, small / 1000, _GROWTH_BOUND, "kB")
    slow, quick = medians(lambda: _exported(graphs[1]), lambda: _exported(graphs[0]), repeats=3, warm_ups=1)
    # Each reader's column has a certain edge to each writer's, and the export has to read those.
    few, many = (_cost(graph).certain_edges for graph in graphs)
    yield Figure(f"{measure}: time", slow, quick, max(_GROWTH_BOUND, round(many / few)))


def _growth(measure: str, shape: shapes.Shape, size: int, folder: Path) -> Iterator[Figure]:
    small, large = _files(shape, size, folder)
    few, many = _cost(_whole(small)), _cost(_whole(large))
    yield Figure(f"{measure}: relationships", many.edges, few.edges, _GROWTH_BOUND, "")
    yield Figure(f"{measure}: size", many.characters / 1000, few.characters / 1000, _GROWTH_BOUND, "kB")
    gc.disable()  # An ingest puts off collecting garbage too, and here a collection would scan the whole benchmark.
    try:
        slow, quick = medians(lambda: _whole(large), lambda: _whole(small), repeats=5, warm_ups=1)
    finally:
        gc.enable()
    yield Figure(f"{measure}: time", slow, quick, _GROWTH_BOUND)


def _files(shape: shapes.Shape, size: int, folder: Path) -> list[Path]:
    return [save(folder / "shapes" / f"{shape.__name__}{each}.yaml", *shape(each)) for each in (size, 10 * size)]


def _traced(file: Path) -> Graph:
    with using(None) as workspace:
        return propose(Transaction(), workspace.input_files(file, {"source": "shapes"}), Permissions()).delta.after


def _whole(file: Path) -> Graph:
    return with_all_inferred(_traced(file))


def _cost(graph: Graph) -> _Cost:
    edges = [edge for node in graph.values() for edge in node.edges]
    text = json.dumps([[node.id, node.properties, node.edges] for node in graph.values()])
    return _Cost(len(edges), sum(edge.properties.get("certain", True) for edge in edges), len(text))


def _exported(graph: Graph) -> str:
    pipelines = [node for node in graph.values() if node.label == PIPELINE]
    options = DatasetOptions(False, True, True)
    return json.dumps(list(map(events.as_json, events.job_events(ExportedPipelines(pipelines, graph, set()), options))))
