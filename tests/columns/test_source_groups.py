"""Where many columns may each come from many others, they share a source group. It changes no answer."""

import math
import random

import pytest

from benchmarks import shapes
from teckel_graph.api.store import using
from teckel_graph.graph import ASSET, COLUMN, DATASET, DEPENDS_ON, DERIVED_FROM, is_source_group, owner_of
from teckel_graph.lineage.inferred import with_all_inferred
from teckel_graph.questions.explanation import explain_column
from teckel_graph.store.memory_queries import MemoryQueries
from teckel_graph.store.transaction import Transaction
from teckel_graph.sync.proposal import Permissions, propose
from teckel_graph.traversal.column_edges import AssetLineage
from teckel_graph.traversal.origins import ColumnOrigins
from teckel_graph.traversal.search import search
from tests.columns.support import group_sources_above, run, source, sql, step
from tests.columns.test_limits import size
from tests.support.pipelines import save
from tests.support.random_pipelines import FILES, opaque_pipeline, random_open_pipeline


def built(documents):
    with using(None) as workspace:
        files = workspace.input_files([save(f"{n}.yaml", document) for n, document in enumerate(documents)], {})
        return propose(Transaction(), files, Permissions()).delta.after


def answers(graph):
    queries, whole = MemoryQueries(graph), with_all_inferred(graph)
    lookup = queries.graph(())
    found = {"list": queries.listed_columns("pii", None, None)}
    for id_, node in whole.items():
        if node.label == COLUMN:
            sources = search([id_], lambda column: whole[column].targets(DERIVED_FROM))
            found[id_] = node.properties, {source for source in sources if graph[owner_of(source)].label == DATASET}
        if node.label in (ASSET, DATASET):
            walks = [(name, upstream) for name in "agz" for upstream in (True, False)]
            found[id_] = [queries.touched_columns(id_, *walk, values_only=False) for walk in walks]
        if node.label == ASSET and node.properties["type"] == "transformation":
            found[id_, "edges"] = AssetLineage(graph, id_, node.targets(DEPENDS_ON)).columns()
            explained = explain_column(lookup, id_, None)["steps"]
            found[id_, "explained"] = {(step["asset"], step["column"]) for step in explained}
            found[id_, "origins"] = ColumnOrigins(lookup).at_assets([(node, "agz")])
    return found


@pytest.mark.parametrize("seed", range(3))
def test_they_change_no_answer(monkeypatch, seed):
    rng, graphs = random.Random(seed), []
    documents = [*(random_open_pipeline(rng, n, declared=False) for n in range(FILES)), opaque_pipeline(rng)]
    for most in (0, math.inf):
        group_sources_above(monkeypatch, most)
        graphs.append(built(documents))
    assert [any(map(is_source_group, graph)) for graph in graphs] == [True, False]
    assert answers(graphs[0]) == answers(graphs[1])


@pytest.mark.parametrize("shape", [shapes.positional_union, shapes.custom_step])
def test_a_whole_graph_grows_with_the_columns(shape):
    graphs = [with_all_inferred(built(shape(columns))) for columns in (10, 100)]
    small, large = (sum(len(node.edges) for node in graph.values()) for graph in graphs)
    assert large <= 10 * small


UNCERTAIN_STEPS = {
    "transpose": lambda names: step("t", "transpose", {"from": "a", "indexColumns": ["c0"]}),
    "unparsed query": lambda names: sql("t", "SELECT ((", "a"),
    "union in a query": lambda names: sql("t", "SELECT * FROM a UNION ALL SELECT * FROM b", "a", "b"),
    "alias list": lambda names: sql("t", f"SELECT * FROM a AS x({', '.join(names)})", "a"),
    "unparsed items": lambda names: step("t", "select", {"from": "a", "columns": [f"${{v}} as {n}" for n in names]}),
    "unparsed replacements": lambda names: step(
        "t", "addColumns", {"from": "a", "columns": [{"name": name, "expression": "${v}"} for name in names]}
    ),
    "conditions": lambda names: sql(
        "t", f"SELECT {', '.join(f'if({n} > 0, 1, 0) AS {n}' for n in names)} FROM (TABLE a UNION TABLE b)", "a", "b"
    ),
}


@pytest.mark.parametrize("kind", UNCERTAIN_STEPS)
def test_no_uncertain_step_grows_with_the_square_of_its_columns(kind):
    sizes = []
    for columns in (10, 100):
        names = [f"c{number}" for number in range(columns)]
        inputs = source("a", [*names, "*"]), source("b", [*names, "*"])
        sizes.append(
            size(run(*inputs, UNCERTAIN_STEPS[kind](names), step("s", "select", {"from": "t", "columns": names})))
        )
    assert 5 * sizes[0] < sizes[1] <= 11 * sizes[0]
