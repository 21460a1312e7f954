"""The store in the terms that all catalogs share: an entity for each node that a user can name, with what it reads."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from teckel_graph.exports.catalogs.columns import CatalogColumn, catalog_columns
from teckel_graph.exports.members import members_of
from teckel_graph.graph import ASSET, CHECK, DATASET, DEPENDS_ON, EXPOSURE, PIPELINE, Graph, Node, all_tags, short_hash
from teckel_graph.settings.catalogs import DEFAULT_ENVIRONMENT

_SHOWN = (
    *("type", "kind", "namespace", "operation", "definition", "format", "mode", "path", "url", "maturity", "freshness"),
    *("schedule", "version", "source", "file", "ownerEmail", "declaredTags", "removeTags", "links", "contacts", "meta"),
)


class Membership(NamedTuple):
    """A pipeline that an entity belongs to. `target` is its `catalog.target`."""

    pipeline: str
    namespace: str | None
    source: str
    target: str | None


class CatalogTable(NamedTuple):
    """A table that a catalog's own connector has found.

    `key` is the catalog's name for it. `columns` has the catalog's spelling of each column, by the name in lower case.
    It is None where the catalog was not asked.
    """

    key: str
    columns: Mapping[str, str] | None = None


class CatalogCheck(NamedTuple):
    """A quality check on an asset. `key` is a name for it that every catalog accepts, and `definition` is JSON."""

    key: str
    title: str
    type: str
    definition: str


class EntityOwner(NamedTuple):
    """The person or team that owns an entity. `type` is the kind of ownership, such as `technical`."""

    name: str
    type: str


@dataclass(frozen=True, slots=True)
class Entity:
    """A pipeline, asset, dataset or exposure, as a catalog shows it.

    `label` is its node's label. `folder` is the `catalog.namespace` of its first pipeline, `uses` are the pipelines
    that it belongs to, and `reads` are the ids directly upstream of it.

    A dataset with a `table` is that table of the catalog, and gets only tags and lineage. `linked_tables` are the keys
    of such tables that an asset reads or writes. `environment` is DataHub's.
    """

    id: str
    label: str
    name: str
    description: str | None
    owner: EntityOwner | None
    tags: list[str]
    url: str | None
    folder: str | None
    properties: dict[str, str]
    uses: list[Membership]
    reads: list[str]
    columns: list[CatalogColumn]
    checks: Sequence[CatalogCheck] = ()
    table: CatalogTable | None = None
    linked_tables: Sequence[str] = ()
    environment: str = DEFAULT_ENVIRONMENT

    @property
    def all_tags(self) -> set[str]:
        return set(self.tags).union(*(column.tags for column in self.columns))


Entities = Mapping[str, Entity]


def entities_of(
    graph: Graph, only: Collection[str] | None = None, traced: Collection[str] | None = None
) -> dict[str, Entity]:
    """The entities of the whole store by id, or `only` some, from the surroundings whose assets are `traced`."""
    nodes = [graph[id_] for id_ in sorted(graph) if graph[id_].label in (PIPELINE, ASSET, DATASET, EXPOSURE)]
    uses, folders = defaultdict[str, list[Membership]](list), dict[str, str | None]()
    for pipeline in (node for node in nodes if node.label == PIPELINE):
        catalog = json.loads(pipeline.properties.get("catalog", "{}"))
        target, folder = (str(catalog.get(key) or "").strip() or None for key in ("target", "namespace"))
        use = Membership(
            pipeline.id, pipeline.properties.get("namespace"), pipeline.properties["source"], target and target.lower()
        )
        for id_ in members_of(graph, pipeline):
            uses[id_].append(use)
            if graph[id_].label != DATASET and graph[id_].properties.get("type") != "unresolved":
                folders.setdefault(id_, folder)
    columns = catalog_columns(graph, traced)
    # A table's schema is held by a pipeline of its own, which is nothing that users would look for.
    nodes = [node for node in nodes if not node.properties.get("tablesOnly") and (only is None or node.id in only)]
    checks = _checks_by_asset(graph)
    return {
        node.id: _entity(node, uses[node.id], folders.get(node.id), columns.get(node.id, []), checks[node.id])
        for node in nodes
    }


def _checks_by_asset(graph: Graph) -> defaultdict[str, list[CatalogCheck]]:
    """The checks that have each asset as their target, with titles like `orders-rules: completeness(email), warn`."""
    checks = defaultdict(list)
    for check in (graph[id_] for id_ in sorted(graph) if graph[id_].label == CHECK):
        own = check.properties
        for edge in check.edges:
            if edge.target_label == ASSET and edge.properties["role"] != "reference":
                key = f"teckel_{short_hash(check.id, edge.target)}"
                title = f"{own['suite']}: {own['name']}, {own['severity']}"
                checks[edge.target].append(CatalogCheck(key, title, own["type"], own.get("definition", "{}")))
    return checks


def _entity(
    node: Node, uses: list[Membership], folder: str | None, columns: list[CatalogColumn], checks: list[CatalogCheck]
) -> Entity:
    values = node.properties
    shown = {key: value for key, value in values.items() if key in _SHOWN and value} | {"id": node.id}
    if node.label != PIPELINE and uses:
        shown["pipelines"] = [use.pipeline for use in uses]
    if checks:
        shown["checks"] = [check.title for check in checks]
    url = values.get("url", "") if node.label == EXPOSURE else ""
    return Entity(
        id=node.id,
        label=node.label,
        name=values["name"],
        description=values.get("description"),
        owner=EntityOwner(values["owner"], values.get("ownerType", "technical")) if values.get("owner") else None,
        # An asset's columns show their own tags, so a catalog still sees where `removeTags` takes one away.
        tags=sorted(values["tags"] if node.label == ASSET else all_tags(values)),
        # Catalogs show it as a link, and some refuse what is no URI.
        url=url if re.fullmatch(r"https?://[\w.~:/?#@!$&'()*+,;=%-]+", url, re.ASCII) else None,
        folder=folder,
        properties={
            k: v if isinstance(v, str) else json.dumps(v, ensure_ascii=False) for k, v in sorted(shown.items())
        },
        uses=uses,
        reads=sorted(node.targets(DEPENDS_ON)),
        columns=columns,
        checks=checks,
    )
