"""Datasets as the catalog's own tables, where the settings map their locations to those."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from teckel_graph.exports.catalogs.columns import CatalogColumn
from teckel_graph.exports.catalogs.entities import CatalogTable, Entities, Entity
from teckel_graph.graph import GraphSettings
from teckel_graph.locations import normalise, to_openlineage
from teckel_graph.locations.ids import lies_under
from teckel_graph.settings.catalogs import CatalogLocation, CatalogSettings
from teckel_graph.traversal.column_edges import SourceColumn
from teckel_graph.traversal.schemas import UNKNOWN


class MappedDataset(NamedTuple):
    """A dataset that lies under a prefix of the settings.

    For `s3://lake/t`, the `scheme` is `s3`, the `server` is `lake` and the `name` is `t`. Where the settings give the
    prefix a name of its own, `name` starts with that.
    """

    id: str
    scheme: str
    server: str
    name: str
    location: CatalogLocation


def table_keys(
    datasets: Iterable[str], settings: CatalogSettings, key_of: Callable[[MappedDataset], str]
) -> dict[str, str]:
    """The catalog's key for each dataset that the settings map. The longest prefix wins."""
    prefixes = {
        prefix if prefix.endswith("://") else normalise(prefix, "", GraphSettings()) or prefix: location
        for prefix, location in settings.locations.items()
    }
    keys = {}
    for id_ in datasets:
        if prefix := max((prefix for prefix in prefixes if lies_under(id_, prefix)), key=len, default=None):
            location = replace(prefixes[prefix], environment=prefixes[prefix].environment or settings.environment)
            namespace, name = to_openlineage(id_)
            if location.name is not None:
                name = location.name + id_.removeprefix(prefix).lstrip("/.")
            scheme, _, server = namespace.partition("://")
            keys[id_] = key_of(MappedDataset(id_, scheme, server, name, location))
    return keys


def for_catalog(entities: Entities, settings: CatalogSettings, tables: Mapping[str, CatalogTable]) -> Entities:
    """The entities, with these `tables` of the catalog in place of their datasets.

    A table keeps only the columns that the catalog knows. Datasets that are one table there become one entity.
    """
    by_key = defaultdict(list)
    for id_ in sorted(tables):
        by_key[tables[id_].key].append(id_)
    main_id = {id_: ids[0] for ids in by_key.values() for id_ in ids}
    merged = {ids[0]: _one_table([entities[id_] for id_ in ids], tables[ids[0]]) for ids in by_key.values()}
    linked = defaultdict(set)
    for id_, table in tables.items():
        for writer in entities[id_].reads:
            linked[writer].add(table.key)

    def sources_of(column: CatalogColumn) -> Iterable[SourceColumn]:
        for source in column.sources:
            if source.asset not in tables:
                yield source
            elif name := _spelling(source.column, tables[source.asset]):
                yield source._replace(asset=main_id[source.asset], column=name)

    others = {}
    for id_, entity in entities.items():
        if id_ not in tables:
            others[id_] = replace(
                entity,
                reads=sorted({main_id.get(read, read) for read in entity.reads}),
                columns=[replace(column, sources=set(sources_of(column))) for column in entity.columns],
                linked_tables=sorted(linked[id_].union(tables[read].key for read in entity.reads if read in tables)),
                environment=settings.environment,
            )
    return others | merged


def _one_table(datasets: list[Entity], table: CatalogTable) -> Entity:
    columns: dict[str, CatalogColumn] = {}
    for column in (column for dataset in datasets for column in dataset.columns):
        if name := _spelling(column.name, table):
            same = columns.setdefault(name.lower(), CatalogColumn(name, None, set(), set()))
            same.tags |= column.tags
            same.sources |= column.sources
    return replace(
        datasets[0],
        table=table,
        owner=None,
        tags=sorted({tag for dataset in datasets for tag in dataset.tags}),
        uses=[use for dataset in datasets for use in dataset.uses],
        reads=sorted({read for dataset in datasets for read in dataset.reads}),
        columns=list(columns.values()),
    )


def _spelling(column: str, table: CatalogTable) -> str | None:
    """A column's name in the catalog, or None if its table lacks it."""
    if table.columns is None:
        return None if column == UNKNOWN else column
    return table.columns.get(column.lower())
