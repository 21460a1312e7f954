"""A push to Atlas. Others' lineage is in processes of their own, and their classifications lack our prefix."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from urllib.parse import quote

from teckel_graph.exports.catalogs.atlas.bodies import (
    RECORD,
    ROOT,
    TAG_PREFIX,
    TYPES,
    Body,
    bodies_of,
    bulk_bodies,
    classifications,
    tags_by_name,
    type_definitions,
)
from teckel_graph.exports.catalogs.atlas.references import COLUMN_TYPE, HIVE_COLUMN, AtlasName
from teckel_graph.exports.catalogs.client import CatalogApi, CatalogClient, batches
from teckel_graph.exports.catalogs.entities import CatalogTable
from teckel_graph.exports.catalogs.plan import ExportPlan, Planner, PushRecord

API = CatalogApi("Atlas", ROOT, "http://localhost:21000", "ATLAS_TOKEN", ("ATLAS_USERNAME", "ATLAS_PASSWORD"))
_PAGE = 1000
_DELETED_AT_ONCE = 50


def find_tables(client: CatalogClient, keys: Iterable[str]) -> Iterator[CatalogTable]:
    for key in keys:
        if found := _table_and_columns(client, key):
            names = [entity["attributes"]["name"] for entity in found[1:]]
            yield CatalogTable(key, {name.lower(): name for name in names})


def push(client: CatalogClient, make_plan: Planner) -> ExportPlan:
    known_types = {header["name"] for header in client.call("GET", "types/typedefs/headers")}
    stored = {_key(header): header for type_ in TYPES if type_ in known_types for header in _search(client, type_)}
    records = {
        key: record for key, old in stored.items() if (record := PushRecord.parse(old["attributes"].get(RECORD)))
    }
    plan = make_plan([(record.id, record) for record in records.values()], lambda entity: entity.id)
    _add_types(client, plan, known_types)

    # These go first: a push that is cut short must still find the old records, which name them.
    for table in plan.unlink:
        _classify_table(client, table, {})
    for entity in plan.write:
        if entity.table:
            _classify_table(client, entity.table.key, tags_by_name(entity))

    wanted = {_key(body): body for entity in plan.write for body in bodies_of(entity, plan.entities)}
    outside = (body for entity in plan.outside for body in bodies_of(entity, plan.entities, linked=False))
    wanted |= {_key(body): body for body in outside if _key(body) not in stored}
    for key in sorted(wanted.keys() & stored.keys()):
        _classify(client, stored[key], wanted[key]["classifications"])
    for body in bulk_bodies(list(wanted.values())):
        client.call("POST", "entity/bulk", body)

    changed = {entity.id for entity in plan.write}.union(plan.remove)
    gone = [stored[key] for key, record in reversed(records.items()) if record.id in changed and key not in wanted]
    for header in gone:
        _classify(client, header, [])  # Atlas keeps a deleted entity, and would still find it by its tags
    for batch in batches(gone, _DELETED_AT_ONCE):
        client.call("DELETE", "entity/bulk", query={"guid": [header["guid"] for header in batch]})
        # Lineage shows a deleted process until it is purged, which only an administrator may do.
        if processes := [header["guid"] for header in batch if TYPES[header["typeName"]][0] == "Process"]:
            client.call("PUT", "/api/atlas/admin/purge", processes, tolerated=(403, 404))
    return plan


def _key(entity: Body) -> AtlasName:
    return AtlasName(entity["typeName"], entity["attributes"]["qualifiedName"])


def _table_and_columns(client: CatalogClient, key: str) -> list[Body]:
    """One of the catalog's own tables and then its columns, or nothing if the catalog lacks it."""
    type_, name = AtlasName.of_key(key)
    path, query = f"entity/uniqueAttribute/type/{quote(type_)}", {"attr:qualifiedName": name}
    if (reply := client.call("GET", path, query=query, tolerated=(404,))) is None:
        return []
    referred = (reply.get("referredEntities") or {}).values()
    return [reply["entity"], *(e for e in referred if e["typeName"] == HIVE_COLUMN and e.get("status") != "DELETED")]


def _classify_table(client: CatalogClient, key: str, tags: Mapping[AtlasName, Iterable[str]]) -> None:
    for entity in _table_and_columns(client, key):
        _classify(client, entity, classifications(tags.get(_key(entity), ())))


def _add_types(client: CatalogClient, plan: ExportPlan, known: set[str]) -> None:
    new = {kind: [type_ for type_ in own if type_["name"] not in known] for kind, own in type_definitions(plan).items()}
    if any(new.values()):
        # A conflict means that another push, or a try whose reply was lost, has made them.
        client.call("POST", "types/typedefs", new, tolerated=(409,))
    if COLUMN_TYPE in known:
        # The first release gave columns no type, and Atlas drops an attribute that it does not know.
        [wanted] = (type_ for type_ in type_definitions(plan)["entityDefs"] if type_["name"] == COLUMN_TYPE)
        stored = client.call("GET", f"types/entitydef/name/{COLUMN_TYPE}")
        present = {attribute["name"] for attribute in stored["attributeDefs"]}
        if missing := [attribute for attribute in wanted["attributeDefs"] if attribute["name"] not in present]:
            stored["attributeDefs"] += missing
            client.call("PUT", "types/typedefs", {"entityDefs": [stored]})


def _search(client: CatalogClient, type_: str) -> Iterator[Body]:
    question = {
        "typeName": type_,
        "includeSubTypes": False,
        "excludeDeletedEntities": True,
        "includeClassificationAttributes": True,
        "attributes": [RECORD],
        "limit": _PAGE,
    }
    offset = 0
    # A server may be set to give fewer than were asked for, so only an empty page is the end.
    while page := client.call("POST", "search/basic", question | {"offset": offset}).get("entities"):
        yield from page
        offset += len(page)


def _classify(client: CatalogClient, header: Body, wanted: list[Body]) -> None:
    """A bulk request sets classifications only on new entities."""
    guid = header["guid"]
    # One with another entity's guid is propagated from there.
    present = {c["typeName"] for c in header.get("classifications") or () if c.get("entityGuid", guid) == guid}
    if new := [classification for classification in wanted if classification["typeName"] not in present]:
        client.call("POST", f"entity/guid/{guid}/classifications", new)
    for name in sorted(present - {classification["typeName"] for classification in wanted}):
        if name.startswith(TAG_PREFIX):
            client.call("DELETE", f"entity/guid/{guid}/classification/{quote(name)}")
