"""Every asset's and dataset's columns, each linked to those of the nodes that it directly reads.

A catalog can only link columns that it lists. So a column is listed on each step that it passes through, on the
dataset between two pipelines, and upstream of a reader that is the first to name it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from teckel_graph.graph import ASSET, DATASET, DEPENDS_ON, Graph, Node, assets_behind, declared_columns
from teckel_graph.traversal.column_edges import AssetLineage, SourceColumn
from teckel_graph.traversal.schemas import UNKNOWN, column_names, unknown_columns_of
from teckel_graph.traversal.search import search

_UNKNOWN_DESCRIPTION = "The columns that no pipeline names."


@dataclass(slots=True)
class CatalogColumn:
    """A column as a catalog lists it, with its `sources` in the nodes that its asset or dataset reads."""

    name: str
    description: str | None
    tags: set[str]
    sources: set[SourceColumn]
    data_type: str | None = None


def catalog_columns(graph: Graph, traced: Collection[str] | None = None) -> dict[str, list[CatalogColumn]]:
    """The columns of each asset and dataset, by its id. Each source spells its column as that is listed.

    In a part of the store's graph, only the `traced` assets have their parents there. The others get no columns.
    """
    lister = _ColumnLister(graph)
    for dataset in graph.values():
        if dataset.label == DATASET:
            lister.add_declared(dataset)
    for id_ in sorted(graph if traced is None else traced):
        if graph[id_].label == ASSET:
            lister.add_known(graph[id_])
    lister.add_unnamed()
    listed = lister.columns

    def as_listed(source: SourceColumn) -> SourceColumn:
        there = listed.get(source.asset, {}).get(source.column.lower())
        return source._replace(column=there.name) if there else source

    for columns in listed.values():
        for column in columns.values():
            spelt = set(map(as_listed, column.sources))
            column.sources = {s for s in spelt if s.certain or s._replace(certain=True) not in spelt}
    return {id_: list(columns.values()) for id_, columns in listed.items()}


class _ColumnLister:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._lineages: dict[str, AssetLineage] = {}
        self.columns: dict[str, dict[str, CatalogColumn]] = defaultdict(dict)

    def add_declared(self, dataset: Node) -> None:
        for declared in declared_columns(dataset):
            name, tags = declared["name"], set(declared.get("declaredTags", ()))
            column = CatalogColumn(name, declared.get("description"), tags, set(), declared.get("dataType"))
            self.columns[dataset.id][name.lower()] = column

    def add_known(self, asset: Node) -> None:
        reads = set(assets_behind(self._graph, asset.targets(DEPENDS_ON)))
        lineage = self._lineages[asset.id] = AssetLineage(self._graph, asset.id, reads)
        sources = lineage.columns()
        for id_, name in column_names(self._graph, asset).items():
            values = self._graph[id_].properties
            self._add(asset, name, values.get("description"), values["tags"], sources[name], values.get("dataType"))

    def add_unnamed(self) -> None:
        pending = sorted({pair for lineage in self._lineages.values() for pair in lineage.unlisted})
        pending += ((id_, UNKNOWN) for id_ in self._with_derived_unknowns())
        done = set()
        while pending:
            id_, name = pending.pop()
            if (id_, name.lower()) in done or id_ not in self._lineages:
                continue
            done.add((id_, name.lower()))
            asset, lineage = self._graph[id_], self._lineages[id_]
            tags = [tag for node in unknown_columns_of(self._graph, asset, name) for tag in node.properties["tags"]]
            sources = lineage.unnamed(name)
            if name.lower() in self.columns[id_] and asset.properties["type"] == "transformation":
                # One side of a join is known to have the name, and an open side may have it too.
                sources = [source._replace(certain=False) for source in sources]
            self._add(asset, name, _UNKNOWN_DESCRIPTION if name == UNKNOWN else None, tags, sources)
            pending += (source[:2] for source in sources if source[:2] in lineage.unlisted)

    def _with_derived_unknowns(self) -> list[str]:
        """The assets whose unknown columns may hold a known column's values, as after a `custom` step."""
        found, readers = set(), defaultdict(list)
        for id_, lineage in self._lineages.items():
            for source in lineage.unnamed():
                if source.column == UNKNOWN:
                    readers[source.asset].append(id_)
                else:
                    found.add(id_)
        return sorted(search(found, readers.__getitem__))

    def _add(
        self,
        asset: Node,
        name: str,
        description: str | None,
        tags: list[str],
        sources: list[SourceColumn],
        data_type: str | None = None,
    ) -> None:
        def listed_on(id_: str) -> CatalogColumn:
            column = self.columns[id_].setdefault(name.lower(), CatalogColumn(name, None, set(), set()))
            column.description = column.description or description
            column.data_type = column.data_type or data_type
            column.tags.update(tags)
            return column

        own, reads = listed_on(asset.id), set(asset.targets(DEPENDS_ON))
        own.sources.update(source for source in sources if source.asset in reads)
        for dataset in asset.properties.get("datasets", ()):
            if asset.properties["type"] == "output":
                listed_on(dataset).sources.add(_copy_of(asset.id, name))
            else:
                writers = assets_behind(self._graph, [dataset])
                listed_on(dataset).sources.update(source for source in sources if source.asset in writers)
                own.sources.add(_copy_of(dataset, name))


def _copy_of(id_: str, name: str) -> SourceColumn:
    return SourceColumn(id_, name, "IDENTITY", masking=False, certain=True)
