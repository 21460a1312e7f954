"""Every asset's and dataset's columns, each linked to those of the nodes that it directly reads.

A catalog can only link columns that it lists. So a column is listed on each step that it passes through, on the
dataset between two pipelines, and upstream of a reader that is the first to name it.
"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

from teckel_graph.exports.lineage import UNKNOWN, Lineage, Source, column_names, unknown_columns_of
from teckel_graph.graph import ASSET, DATASET, DEPENDS_ON, Graph, Node

_UNKNOWN_DESCRIPTION = "The columns that no pipeline names."


@dataclass(slots=True)
class Column:
    name: str
    description: str | None
    tags: set[str]
    sources: set[Source]


def catalog_columns(graph: Graph) -> dict[str, list[Column]]:
    """By the id of their asset or dataset. Each source spells its column as that is listed."""
    builder = _Builder(graph)
    assets = [graph[id_] for id_ in sorted(graph) if graph[id_].label == ASSET]
    for asset in assets:
        builder.add_known(asset)
    builder.add_unnamed()
    listed = builder.columns
    for columns in listed.values():
        for column in columns.values():
            spelt = {s._replace(column=listed[s.asset][s.column.lower()].name) for s in column.sources}
            column.sources = {s for s in spelt if s.certain or s._replace(certain=True) not in spelt}
    return {id_: list(columns.values()) for id_, columns in listed.items()}


class _Builder:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._lineages: dict[str, Lineage] = {}
        self._wanted: list[tuple[str, str]] = []
        self.columns: dict[str, dict[str, Column]] = defaultdict(dict)

    def add_known(self, asset: Node) -> None:
        # The store links an input's columns past its datasets, to those of their writers.
        reads = {id_ for read in asset.targets(DEPENDS_ON) for id_ in self._assets_behind(read)}
        lineage = self._lineages[asset.id] = Lineage(self._graph, asset.id, reads)
        sources = lineage.columns()
        for id_, name in column_names(self._graph, asset).items():
            values = self._graph[id_].properties
            self._add(asset, Column(name, values.get("description"), set(values["tags"]), set(sources[name])))
        if any(source.column != UNKNOWN for source in lineage.unnamed()):
            self._wanted.append((asset.id, UNKNOWN))

    def add_unnamed(self) -> None:
        while self._wanted:
            id_, name = self._wanted.pop()
            if name.lower() not in self.columns[id_]:
                asset = self._graph[id_]
                tags = {tag for rest in unknown_columns_of(self._graph, asset, name) for tag in rest.properties["tags"]}
                description = _UNKNOWN_DESCRIPTION if name == UNKNOWN else None
                self._add(asset, Column(name, description, tags, set(self._lineages[id_].unnamed(name))))

    def _assets_behind(self, id_: str) -> list[str]:
        node = self._graph[id_]
        return list(node.targets(DEPENDS_ON)) if node.label == DATASET else [id_]

    def _add(self, asset: Node, column: Column) -> None:
        self.columns[asset.id][column.name.lower()] = column
        self._wanted += sorted((source.asset, source.column) for source in column.sources)
        sources, reads = column.sources, set(asset.targets(DEPENDS_ON))
        column.sources = {source for source in sources if source.asset in reads}
        for dataset in asset.properties.get("datasets", ()):
            stored = self.columns[dataset].setdefault(column.name.lower(), Column(column.name, None, set(), set()))
            stored.description = stored.description or column.description
            stored.tags |= column.tags
            if asset.properties["type"] == "output":
                stored.sources.add(_copy_of(asset.id, column.name))
            else:
                writers = self._assets_behind(dataset)
                stored.sources.update(source for source in sources if source.asset in writers)
                column.sources.add(_copy_of(dataset, column.name))


def _copy_of(id_: str, name: str) -> Source:
    return Source(id_, name, "IDENTITY", masking=False, certain=True)
