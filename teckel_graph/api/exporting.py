"""Exports. Each covers the whole store, a `namespace` or a `pipeline`, and writes nothing to the store."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypedDict

from teckel_graph.api.past import ask_at
from teckel_graph.api.store import Store, using
from teckel_graph.changelog.times import Moment
from teckel_graph.diagnostics import UsageError

if TYPE_CHECKING:
    from types import ModuleType

    from teckel_graph.exports.catalogs.client import CatalogClient
    from teckel_graph.exports.catalogs.exporter import Catalog, CatalogExporter, PushOutcome
    from teckel_graph.exports.catalogs.plan import ExportFilter
    from teckel_graph.settings import Settings
    from teckel_graph.store.scope import Scope

CATALOGS = ("datahub", "openmetadata", "atlas")
TIMEOUT = 60.0


class Pushed(TypedDict):
    """The result of a push to one catalog.

    `entities` counts the pipelines, assets, datasets and exposures that are now up to date. `removed` are ids,
    and `missing` has each dataset that the settings map to a table which the catalog lacks, with that table's name.
    """

    target: str
    url: str
    entities: int
    removed: list[str]
    missing: dict[str, str]


class Skipped(TypedDict):
    """A pipeline that went to no catalog, and why."""

    pipeline: str
    reason: str


class CatalogExport(TypedDict):
    """The result of `export_catalog`: `documents` by target where no URL is given, and otherwise `pushed`."""

    documents: dict[str, Any]
    pushed: list[Pushed]
    skipped: list[Skipped]


def export_json(
    *, store: Store | None = None, namespace: str | None = None, pipeline: str | None = None, at: Moment | None = None
) -> dict[str, Any]:
    """Assets and edges, in the shape of the Teckel manual, now or `at` a past time, revision or commit."""
    from teckel_graph.exports.documents import lineage_document
    from teckel_graph.store.scope import scope_in_memory

    if at is None:
        return lineage_document(_scope(store, namespace, pipeline))
    with using(store) as workspace:
        scope, stamp = ask_at(workspace, at, lambda queries: scope_in_memory(queries, namespace, pipeline))
    return lineage_document(scope) | {"at": stamp}


def export_manifest(
    *, store: Store | None = None, namespace: str | None = None, pipeline: str | None = None
) -> dict[str, Any]:
    """All metadata and all edges."""
    from teckel_graph.exports.documents import manifest

    return manifest(_scope(store, namespace, pipeline))


def export_for(
    target: str, *, store: Store | None = None, namespace: str | None = None, pipeline: str | None = None
) -> Any:
    """The file for `datahub`, `openmetadata` or `atlas`."""
    _package(target)  # a wrong name needs no database
    with _exporter(store, namespace, pipeline) as (exporter, settings):
        return exporter.document(_catalog(target, settings, exporter.selection))


def push_to(
    target: str,
    url: str,
    *,
    store: Store | None = None,
    namespace: str | None = None,
    pipeline: str | None = None,
    timeout: float = TIMEOUT,
) -> Pushed:
    """Brings a catalog up to date, with the credential that the environment holds for it."""
    client = _client(target, url, timeout)
    with _exporter(store, namespace, pipeline) as (exporter, settings):
        return _pushed(target, client, exporter.push(_catalog(target, settings, exporter.selection), client))


def export_catalog(
    urls: Mapping[str, str] | None = None,
    *,
    store: Store | None = None,
    namespace: str | None = None,
    pipeline: str | None = None,
    timeout: float = TIMEOUT,
) -> CatalogExport:
    """Each pipeline for the catalog that its `catalog.target` names. With `urls`, by target, it pushes."""
    from teckel_graph.graph import PIPELINE

    clients = {target: _client(target, url, timeout) for target, url in (urls or {}).items()}
    with _exporter(store, namespace, pipeline) as (exporter, settings):
        pipelines = (entity for entity in exporter.entities().values() if entity.label == PIPELINE)
        uses = [entity.uses[0] for entity in pipelines if exporter.selection.covers(entity.uses)]
        targets = list(clients) or [target for target in CATALOGS if any(use.target == target for use in uses)]
        skipped = [
            Skipped(pipeline=use.pipeline, reason=_reason(use.target)) for use in uses if use.target not in targets
        ]
        result = CatalogExport(documents={}, pushed=[], skipped=skipped)
        for target in targets:
            catalog = _catalog(target, settings, replace(exporter.selection, target=target))
            if clients:
                result["pushed"].append(_pushed(target, clients[target], exporter.push(catalog, clients[target])))
            else:
                result["documents"][target] = exporter.document(catalog)
    return result


def _reason(target: str | None) -> str:
    if target is None:
        return "it has no catalog.target"
    if target in CATALOGS:
        return f"no URL is given for {target}"
    return f"its catalog.target '{target}' is none of {', '.join(CATALOGS)}"


def _scope(store: Store | None, namespace: str | None, pipeline: str | None) -> Scope:
    from teckel_graph.store.scope import read_scope

    with using(store) as workspace:
        return workspace.database.read_finished(lambda transaction: read_scope(transaction, namespace, pipeline))


@contextmanager
def _exporter(
    store: Store | None, namespace: str | None, pipeline: str | None
) -> Iterator[tuple[CatalogExporter, Settings]]:
    from teckel_graph.exports.catalogs.exporter import CatalogExporter

    with using(store) as workspace:
        yield CatalogExporter(workspace.database, namespace, pipeline), workspace.settings


def _package(target: str) -> ModuleType:
    if target not in CATALOGS:
        raise UsageError(f"The catalog must be one of {', '.join(CATALOGS)}.")
    return import_module(f"teckel_graph.exports.catalogs.{target}")


def _catalog(target: str, settings: Settings, selection: ExportFilter) -> Catalog:
    from teckel_graph.exports.catalogs.exporter import Catalog

    return Catalog(_package(target), settings.catalog(target), selection)


def _client(target: str, url: str, timeout: float) -> CatalogClient:
    from teckel_graph.exports.catalogs.client import CatalogClient

    return CatalogClient(_package(target).API, url, timeout)


def _pushed(target: str, client: CatalogClient, outcome: PushOutcome) -> Pushed:
    return Pushed(
        target=target, url=client.url, entities=outcome.written, removed=outcome.removed, missing=outcome.missing
    )
