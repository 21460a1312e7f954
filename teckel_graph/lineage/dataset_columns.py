"""A dataset's own columns, which gather what its declared tables, its writers and its readers say of each."""

from collections.abc import Iterable, Sequence
from typing import cast

from teckel_graph.graph import (
    COLUMN,
    DEPENDS_ON,
    ColumnReader,
    Graph,
    Node,
    Properties,
    column_id,
    declared_columns,
    owner_of,
)
from teckel_graph.lineage.columns.dependence import Dependence, dependence_of
from teckel_graph.lineage.columns.interface import AssetColumn
from teckel_graph.lineage.upstream_columns import UpstreamColumns, readable_columns, stored_schema


class DatasetColumns:
    """The columns of one dataset. `nodes` has its writers and their columns.

    `named` holds the columns that its tables declare or its writers know, by their names in lower case.
    """

    def __init__(self, dataset: Node, nodes: Graph) -> None:
        declared = cast(list[Properties], declared_columns(dataset))
        self._declared = {column["name"].lower(): column for column in declared}
        schemas = [stored_schema(nodes[writer], nodes) for writer in sorted(dataset.targets(DEPENDS_ON))]
        self._writers = UpstreamColumns(schemas)
        self.named = {key: AssetColumn(column["name"], "") for key, column in self._declared.items()}
        for schema in schemas:
            for column in readable_columns(schema):
                first = self.named.setdefault(column.name.lower(), column)
                if first.assumed and not column.assumed:
                    self.named[column.name.lower()] = first._replace(assumed=False)

    def sources(self, key: str) -> list[tuple[str, Dependence]]:
        """Returns the id of the column in each writer that may have it, whether that is traced or inferred."""
        return [
            (target if label == COLUMN else column_id(owner_of(target), key), dependence_of(properties))
            for _, target, label, properties in self._writers.edges_of(key)
        ]

    def properties(self, key: str, written: Sequence[Node], readers: Sequence[ColumnReader]) -> Properties:
        """Returns a column's properties, given the columns that are `written` to it.

        As with the dataset itself, `tags` flow to every reader, while `readerTags` are only what some reader declares.
        """
        properties = self._declared.get(key, {}).copy()
        tags = set(properties.get("declaredTags", ()))
        unmasked = tags.copy()
        for column in written:
            tags.update(column.properties["tags"])
            unmasked.update(set(column.properties["tags"]).difference(column.properties.get("maskedTags", ())))
        reader_tags = {tag for reader in readers for tag in reader.declared_tags}
        properties["tags"] = sorted(tags)
        properties["allTags"] = sorted({tag.lower() for tag in tags | reader_tags})
        if reader_tags:
            properties["readerTags"] = sorted(reader_tags)
        if tags - unmasked:
            properties["maskedTags"] = sorted(tags - unmasked)
        data_type = (
            properties.get("dataType")
            or _agreed(column.properties.get("dataType") for column in written)
            or _agreed(reader.data_type for reader in readers)
        )
        if data_type:
            properties["dataType"] = data_type
        return properties


def _agreed(data_types: Iterable[str | None]) -> str | None:
    known = set(filter(None, data_types))
    return known.pop() if len(known) == 1 else None
