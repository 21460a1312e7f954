"""The datasets of the events, called tables here to tell them from the store's.

Consumers join jobs by the names of datasets, and a resent facet replaces the old one. So a reader uses its producer's
name for a table, and all mentions of a table describe it alike.
"""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from teckel_graph.graph import DATASET, DBT_PREFIX, DEPENDS_ON, Graph, Node, declared_columns
from teckel_graph.graph.column_meta import REPORTED_TYPE
from teckel_graph.locations import to_openlineage
from teckel_graph.traversal.schemas import columns_of, unknown_columns_of
from teckel_graph.traversal.search import search

TableName = tuple[str, str]
# For an asset with neither a URN nor a location. Its name is then its id.
_LOCAL_NAMESPACE = "teckel-graph"
# A table's readers name up to this many of its writers. Past it they name the table, or the events would grow with
# writers times readers.
_MOST_WRITERS_NAMED = 4


class DatasetOptions(NamedTuple):
    """How events describe datasets: by location or by URN, and with how much of their schemas."""

    prefer_physical: bool
    source_schemas: bool = True
    types: bool = True


@dataclass(slots=True)
class TableColumn:
    """A field of a table. `reported_type` is its type as the events of another producer spell it."""

    name: str
    description: str | None = None
    tags: set[str] = field(default_factory=set)
    data_type: str | None = None
    reported_type: str | None = None


@dataclass(slots=True, eq=False)
class ExportedTable:
    """A dataset of an event. `assets` describe it, its `writers` first. `columns` are keyed in lower case."""

    name: TableName
    symlinks: list[TableName]
    assets: list[Node]
    writers: list[Node]
    tags: list[str]
    is_physical: bool
    columns: dict[str, TableColumn] = field(default_factory=dict)

    @property
    def is_source(self) -> bool:
        """Whether it is named by its location and no Teckel pipeline writes it, so that its schema is another's."""
        # The outputs of reported jobs have no format.
        return self.is_physical and not any("format" in writer.properties for writer in self.writers)


class ExportedTables:
    """Finds the tables of each asset: by URN, or with `prefer_physical` by location."""

    def __init__(self, graph: Graph, prefer_physical: bool) -> None:
        self._graph, self._prefer_physical = graph, prefer_physical
        self._by_node: dict[str, ExportedTable] = {}
        self._writer_counts = cache(lambda dataset: len(list(graph[dataset].targets(DEPENDS_ON))))
        self._by_asset: dict[str, list[ExportedTable]] = {}
        self._users: dict[str, list[Node]] = defaultdict(list)
        located = (node for node in graph.values() if "datasets" in node.properties)
        for node in sorted(located, key=lambda node: (_is_input(node), node.id)):
            for dataset in node.properties["datasets"]:
                self._users[dataset].append(node)

    def of(self, asset: str) -> list[ExportedTable]:
        """What an output or a step writes, or what an input reads."""
        if asset not in self._by_asset:
            node = self._graph[asset]
            nodes = (self._origins(node) or [node]) if _is_input(node) else [*self._places(node), *self._shared(node)]
            self._by_asset[asset] = sorted(set(map(self._table, nodes)), key=lambda table: table.name)
        return self._by_asset[asset]

    def holding(self, asset: str, column: str) -> list[ExportedTable]:
        """Those of an asset's tables that may have this column. If none may, all: the reader still depends on it."""
        return [table for table in self.of(asset) if self._may_have(table, column)] or self.of(asset)

    def mention(self, table: ExportedTable, column: str) -> bool:
        """Adds a column that only a reader names. Whether it is new."""
        if column.lower() in table.columns or not self._may_have(table, column):
            return False
        unknown = (node for asset in table.assets for node in unknown_columns_of(self._graph, asset, column))
        table.columns[column.lower()] = TableColumn(column, None, {t for n in unknown for t in n.properties["tags"]})
        return True

    def _may_have(self, table: ExportedTable, column: str) -> bool:
        if column.lower() in table.columns or not table.writers:
            return True
        return any(unknown_columns_of(self._graph, writer, column) for writer in table.writers)

    def _is_named_by_urn(self, asset: Node) -> bool:
        return "urn" in asset.properties and not self._prefer_physical

    def _places(self, asset: Node) -> list[Node]:
        if self._is_named_by_urn(asset):
            return [asset]
        return [self._graph[dataset] for dataset in asset.properties.get("datasets", ())] or [asset]

    def _has_many_writers(self, dataset: str) -> bool:
        return self._writer_counts(dataset) > _MOST_WRITERS_NAMED

    def _shared(self, asset: Node) -> list[Node]:
        """The datasets of an output that their readers name by location, so that it must write those names too."""
        return [self._graph[id_] for id_ in asset.properties.get("datasets", ()) if self._has_many_writers(id_)]

    def _origins(self, start: Node) -> list[Node]:
        """An input may read another input by URN, and that one a third."""
        graph = self._graph
        found: list[Node] = []
        for id_ in search([start.id], lambda id_: (t for t in graph[id_].targets(DEPENDS_ON) if _is_input(graph[t]))):
            reader = graph[id_]
            if not (targets := [graph[target] for target in reader.targets(DEPENDS_ON)]):
                found.append(reader)
            for target in targets:
                if target.label == DATASET and self._has_many_writers(target.id):
                    found.append(target)
                elif target.label == DATASET:
                    users = [graph[writer] for writer in target.targets(DEPENDS_ON)] or [reader]
                    found += (user if self._is_named_by_urn(user) else target for user in users)
                elif not _is_input(target):
                    found += self._places(target)
        return found

    def _table(self, node: Node) -> ExportedTable:
        if node.id in self._by_node:
            return self._by_node[node.id]
        tags = sorted({*node.properties["tags"], *node.properties.get("readerTags", ())})
        assets = self._users[node.id] if node.label == DATASET else [node]
        writers = [asset for asset in assets if asset.properties["type"] in ("output", "transformation")]
        name = to_openlineage(node.id) if node.label == DATASET else _name_of(node)
        table = ExportedTable(name, self._symlinks(node, writers), assets, writers, tags, node.label == DATASET)
        self._by_node[node.id] = table
        for asset in assets:
            for column in (column.properties for column in columns_of(self._graph, asset)):
                if not _is_input(asset) or self._may_have(table, column["name"]):
                    _add_column(table, column, column["tags"], json.loads(column.get("meta", "{}")))
        for declared in declared_columns(node):
            _add_column(table, declared, declared.get("declaredTags", ()), json.loads(declared.get("meta", "{}")))
        return table

    def _symlinks(self, node: Node, writers: list[Node]) -> list[TableName]:
        """A consumer makes one table of the names that a symlink joins, so no name may stand for two tables."""
        if node.label != DATASET:
            datasets = node.properties.get("datasets", ())
            return [to_openlineage(dataset) for dataset in datasets if not self._has_many_writers(dataset)]
        if not self._prefer_physical or self._has_many_writers(node.id):
            return []
        return [_name_of(one) for one in writers if "urn" in one.properties and len(one.properties["datasets"]) == 1]


def _add_column(table: ExportedTable, values: Mapping[str, Any], tags: Iterable[str], meta: Mapping[str, Any]) -> None:
    column = table.columns.setdefault(values["name"].lower(), TableColumn(values["name"]))
    column.description = column.description or values.get("description")
    column.data_type = column.data_type or values.get("dataType")
    if isinstance(reported := meta.get(REPORTED_TYPE), str):
        column.reported_type = column.reported_type or reported
    column.tags.update(tags)


def _is_input(node: Node) -> bool:
    return node.properties["type"] == "input"


def _name_of(asset: Node) -> TableName:
    if "urn" not in asset.properties or asset.id.startswith(DBT_PREFIX):
        return _LOCAL_NAMESPACE, asset.id
    namespace, _, name = asset.id.rpartition("/")
    return namespace, name
