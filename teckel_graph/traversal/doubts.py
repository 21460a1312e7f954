"""Says which table's schema would make an uncertain answer about a column certain."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from teckel_graph.graph import COLUMN, owner_of
from teckel_graph.results import Gap
from teckel_graph.traversal.lookup import GraphLookup


class AssumedColumn(NamedTuple):
    """A column that an `input` may or may not find in its `dataset`."""

    dataset: str
    name: str
    input: str


def assumed_columns(graph: GraphLookup, ids: Iterable[str]) -> list[AssumedColumn]:
    """Those of these columns of inputs that may not exist. Where a writer lists one, the doubt began further up."""
    found = []
    for column in graph.nodes(ids).values():
        asset = graph[owner_of(column.id)]
        # A store of format 1 marks it only on the input.
        is_assumed = column.properties.get("assumed") or column.id in asset.properties.get("assumedColumnIds", ())
        is_unlisted = all(edge.target_label != COLUMN for edge in column.edges)
        if is_assumed and is_unlisted and asset.properties["type"] == "input":
            name = column.properties["name"]
            found += [AssumedColumn(dataset, name, asset.id) for dataset in asset.properties["datasets"]]
    return found


def unknown_schemas(columns: Iterable[AssumedColumn]) -> list[Gap]:
    """A gap for each dataset that may or may not have one of these columns."""
    names, readers = defaultdict(set), defaultdict(set)
    for column in columns:
        names[column.dataset].add(column.name)
        readers[column.dataset].add(column.input)
    gaps = []
    for dataset in sorted(names):
        listed = " or ".join(f"'{name}'" for name in sorted(names[dataset]))
        message = f"no file says whether {dataset} has a column {listed}; declare its schema to settle that"
        gaps.append(Gap(kind="unknown-schema", id=dataset, message=message, nodes=sorted(readers[dataset])))
    return gaps
