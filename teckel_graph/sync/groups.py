"""Sorts pipelines into groups that have nothing to do with each other, so that each can be built alone."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from teckel_graph.graph import GraphSettings
from teckel_graph.lineage.build import consumer_names
from teckel_graph.lineage.check_columns import referred_urns
from teckel_graph.lineage.datasets import DeclaredDatasetTags
from teckel_graph.lineage.names import NameDeclaration, declared_names, key_of, urns_read_by
from teckel_graph.lineage.order import components
from teckel_graph.lineage.properties import asset_properties
from teckel_graph.lineage.tables import tables_by_dataset
from teckel_graph.model.pipeline import Pipeline


@dataclass(slots=True)
class PipelineGroup:
    """Pipelines that share no name or dataset with any other, each with its size.

    `named_datasets` are those of the datasets that the settings name which belong to this group.
    """

    sizes: dict[str, int] = field(default_factory=dict)
    named_datasets: set[str] = field(default_factory=set)

    @property
    def size(self) -> int:
        return sum(self.sizes.values())


def groups_of(pipelines: Iterable[tuple[Pipeline, int]], settings: GraphSettings, most: int) -> list[PipelineGroup]:
    """Groups pipelines, given with their sizes, and keeps only their ids. Small groups are joined, up to `most`."""
    sizes: dict[str, int] = {}
    links: dict[str, set[str]] = {}
    first_users: dict[str, str] = {}  # by key or dataset
    consumers, exposing = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)

    for pipeline, size in pipelines:
        sizes[pipeline.id] = size
        names = declared_names(pipeline, settings)
        shared = _keys_and_datasets(pipeline, names, settings)
        links[pipeline.id] = {first_users.setdefault(one, pipeline.id) for one in shared}
        for name in consumer_names(pipeline):
            consumers[name].append(pipeline.id)
        for exposure in (one for one in names if one.kind == "exposure"):
            exposing[asset_properties([exposure]).get("consumer", "")].append(pipeline.id)
    for name in exposing.keys() & consumers.keys():
        links[exposing[name][0]].update(exposing[name], consumers[name])

    groups = [PipelineGroup({id_: sizes[id_] for id_ in ids}) for ids in packed(connected(links), sizes, most)]
    group_of = {id_: group for group in groups for id_ in group.sizes}
    unused = PipelineGroup()
    for dataset in DeclaredDatasetTags(settings).named:
        group_of.get(first_users.get(dataset, ""), unused).named_datasets.add(dataset)
    return [*groups, unused] if unused.named_datasets else groups


def connected(links: Mapping[str, Collection[str]]) -> list[list[str]]:
    """Groups the nodes that are linked at any distance, in either direction.

    >>> connected({"a": [], "b": [], "c": ["a"]})
    [['a', 'c'], ['b']]
    """
    both_ways = {node: set(others) for node, others in links.items()}
    for node, others in links.items():
        for other in others:
            both_ways[other].add(node)
    return components(both_ways)


def packed(lists: Iterable[list[str]], sizes: Mapping[str, int], most: int) -> Iterator[list[str]]:
    """Joins lists that follow each other while their size stays within `most`. It splits none.

    >>> list(packed([["a"], ["b"], ["c", "d"]], {"a": 1, "b": 1, "c": 2, "d": 2}, most=3))
    [['a', 'b'], ['c', 'd']]
    """
    joined: list[str] = []
    filled = 0
    for members in lists:
        size = sum(sizes[member] for member in members)
        if joined and filled + size > most:
            yield joined
            joined, filled = [], 0
        joined += members
        filled += size
    if joined:
        yield joined


def _keys_and_datasets(pipeline: Pipeline, names: list[NameDeclaration], settings: GraphSettings) -> set[str]:
    shared = {*map(key_of, referred_urns(pipeline)), *tables_by_dataset(pipeline, settings)}
    for name in names:
        shared.update((name.key, *name.datasets, *map(key_of, urns_read_by(name.declared))))
    return shared
