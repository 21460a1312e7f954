"""Exports one scope of the store to a catalog, as a file or by a push."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from types import ModuleType
from typing import Any, NamedTuple

from teckel_graph.exports.catalogs.client import CatalogClient
from teckel_graph.exports.catalogs.entities import CatalogTable, Entities, Entity, entities_of
from teckel_graph.exports.catalogs.plan import ExportFilter, ExportPlan, PushRecord, make_plan
from teckel_graph.exports.catalogs.surroundings import ids_in_scope, read_entities
from teckel_graph.exports.catalogs.tables import for_catalog, table_keys
from teckel_graph.graph import DATASET
from teckel_graph.settings.catalogs import CatalogSettings
from teckel_graph.store.cypher_queries import CypherQueries
from teckel_graph.store.database import Database, Transaction
from teckel_graph.store.graph_reader import read_graph
from teckel_graph.store.records import source_records
from teckel_graph.store.scope import find_pipelines


class Catalog(NamedTuple):
    """A catalog to export to: the package that speaks its language, its settings, and what it is to get."""

    package: ModuleType
    settings: CatalogSettings
    selection: ExportFilter

    def table_keys(self, datasets: Iterable[str]) -> dict[str, str]:
        """The key of the catalog's own table, for each of these datasets that the settings map."""
        return table_keys(datasets, self.settings, self.package.table_key)


class PushOutcome(NamedTuple):
    """What a push did. `removed` are ids, and `missing` has the key of each mapped table that the catalog lacks."""

    written: int
    removed: list[str]
    missing: dict[str, str]


class CatalogExporter:
    """The whole store, a namespace or one pipeline, to be sent to catalogs. `selection` is that scope."""

    def __init__(self, database: Database, namespace: str | None, pipeline: str | None) -> None:
        def read(transaction: Transaction) -> tuple[list[str], frozenset[str]]:
            ids = find_pipelines(CypherQueries(transaction), namespace, pipeline)
            return sorted(ids), frozenset(source_records(transaction))

        self._database = database
        self._pipelines, sources = database.read_finished(read)
        self._is_whole = namespace is None and pipeline is None
        self.selection = ExportFilter(sources, namespace, None if pipeline is None else self._pipelines[0])

    def entities(self, catalog: Catalog | None = None, records: Sequence[PushRecord] = ()) -> Entities:
        """The entities that an export needs: those of the scope, and those that the catalog's `records` place in it."""
        if self._is_whole:
            return self._all_entities

        def read(transaction: Transaction) -> Entities:
            ids = ids_in_scope(transaction, self._pipelines)
            own = [record for record in records if record.id in ids or self.selection.covers(record.uses)]
            by_table = _mapped_datasets(transaction, catalog)
            ids.update(record.id for record in own)
            ids.update(id_ for record in own for key in record.tables for id_ in by_table.get(key, ()))
            return read_entities(transaction, ids, {id_: same for same in by_table.values() for id_ in same})

        return self._database.read_finished(read)

    def document(self, catalog: Catalog) -> Any:
        """A file cannot ask the catalog, so it takes every table that the settings map to be there."""
        entities = self.entities(catalog)
        tables = {id_: CatalogTable(key) for id_, key in catalog.table_keys(_datasets(entities)).items()}
        return catalog.package.document(make_plan(for_catalog(entities, catalog.settings, tables), catalog.selection))

    def push(self, catalog: Catalog, client: CatalogClient) -> PushOutcome:
        stored: dict[str, Entity] = {}

        def plan_for(found: Sequence[tuple[str, PushRecord]], key_of: Callable[[Entity], str]) -> ExportPlan:
            stored.update(self.entities(catalog, [record for _, record in found]))
            tables = _find_tables(catalog, client, catalog.table_keys(_datasets(stored)))
            return make_plan(for_catalog(stored, catalog.settings, tables), catalog.selection, found, key_of)

        with client.opened():
            plan: ExportPlan = catalog.package.push(client, plan_for)
        unlinked = {entity.id: entity for entity in plan.write if not entity.table}
        removed = sorted(set(plan.remove.values()) - stored.keys())
        return PushOutcome(len(plan.write), removed, catalog.table_keys(_datasets(unlinked)))

    @cached_property
    def _all_entities(self) -> Entities:
        return entities_of(self._database.read_finished(read_graph))


def _datasets(entities: Entities) -> list[str]:
    return [id_ for id_, entity in entities.items() if entity.label == DATASET]


def _mapped_datasets(transaction: Transaction, catalog: Catalog | None) -> dict[str, list[str]]:
    """The datasets of each of the catalog's own tables. Any two may be one table, so the ids of all are read."""
    datasets = defaultdict(list)
    if catalog and catalog.settings.locations:
        for id_, key in catalog.table_keys(row["id"] for row in transaction.run("store/candidates-datasets")).items():
            datasets[key].append(id_)
    return datasets


def _find_tables(catalog: Catalog, client: CatalogClient, keys: Mapping[str, str]) -> dict[str, CatalogTable]:
    found = {table.key: table for table in catalog.package.find_tables(client, sorted(set(keys.values())))}
    return {id_: found[key] for id_, key in keys.items() if key in found}
