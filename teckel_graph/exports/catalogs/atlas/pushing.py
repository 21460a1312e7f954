"""A push to Atlas. Others' lineage is in processes of their own, and their classifications lack our prefix."""

from __future__ import annotations

from collections.abc import Iterator
from urllib.parse import quote

from teckel_graph.exports.catalogs.atlas.bodies import (
    RECORD,
    ROOT,
    TAG_PREFIX,
    TYPES,
    Body,
    bodies_of,
    bulk_bodies,
    type_definitions,
)
from teckel_graph.exports.catalogs.entities import Entities
from teckel_graph.exports.catalogs.plan import Plan, Record, Selection, make_plan
from teckel_graph.exports.catalogs.server import Api, Server, batches

API = Api("Atlas", ROOT, "http://localhost:21000", "ATLAS_TOKEN", ("ATLAS_USERNAME", "ATLAS_PASSWORD"))
_PAGE = 1000
_DELETED_AT_ONCE = 50


def push(server: Server, entities: Entities, selection: Selection) -> Plan:
    known_types = {header["name"] for header in server.call("GET", "types/typedefs/headers")}
    stored = {_key(header): header for type_ in TYPES if type_ in known_types for header in _search(server, type_)}
    records = {key: record for key, old in stored.items() if (record := Record.parse(old["attributes"].get(RECORD)))}
    plan = make_plan(entities, selection, [(record.id, record) for record in records.values()])
    _add_types(server, plan, known_types)

    wanted = {_key(body): body for entity in plan.write for body in bodies_of(entity)}
    outside = (body for entity in plan.outside for body in bodies_of(entity, linked=False))
    wanted |= {_key(body): body for body in outside if _key(body) not in stored}
    for key in sorted(wanted.keys() & stored.keys()):
        _classify(server, stored[key], wanted[key]["classifications"])
    for body in bulk_bodies(list(wanted.values())):
        server.call("POST", "entity/bulk", body)

    changed = {entity.id for entity in plan.write}.union(plan.remove)
    gone = [stored[key] for key, record in reversed(records.items()) if record.id in changed and key not in wanted]
    for header in gone:
        _classify(server, header, [])  # Atlas keeps a deleted entity, and would still find it by its tags
    for batch in batches(gone, _DELETED_AT_ONCE):
        server.call("DELETE", "entity/bulk", query={"guid": [header["guid"] for header in batch]})
        # Lineage shows a deleted process until it is purged, which only an administrator may do.
        if processes := [header["guid"] for header in batch if TYPES[header["typeName"]][0] == "Process"]:
            server.call("PUT", "/api/atlas/admin/purge", processes, tolerated=(403, 404))
    return plan


def _key(entity: Body) -> tuple[str, str]:
    return entity["typeName"], entity["attributes"]["qualifiedName"]


def _add_types(server: Server, plan: Plan, known: set[str]) -> None:
    new = {kind: [type_ for type_ in own if type_["name"] not in known] for kind, own in type_definitions(plan).items()}
    if any(new.values()):
        # A conflict means that another push, or a try whose reply was lost, has made them.
        server.call("POST", "types/typedefs", new, tolerated=(409,))


def _search(server: Server, type_: str) -> Iterator[Body]:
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
    while page := server.call("POST", "search/basic", question | {"offset": offset}).get("entities"):
        yield from page
        offset += len(page)


def _classify(server: Server, header: Body, wanted: list[Body]) -> None:
    """A bulk request sets classifications only on new entities."""
    guid = header["guid"]
    # One with another entity's guid is propagated from there.
    present = {c["typeName"] for c in header.get("classifications") or () if c.get("entityGuid", guid) == guid}
    if new := [classification for classification in wanted if classification["typeName"] not in present]:
        server.call("POST", f"entity/guid/{guid}/classifications", new)
    for name in sorted(present - {classification["typeName"] for classification in wanted}):
        if name.startswith(TAG_PREFIX):
            server.call("DELETE", f"entity/guid/{guid}/classification/{quote(name)}")
