"""A push to OpenMetadata.

A PUT only adds tags, and a bot's PUT leaves descriptions, owners and custom properties as they are. So a PUT gives an
entity its columns, and a PATCH then sets whatever still differs.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any

from teckel_graph.exports.catalogs.client import CatalogApi, CatalogClient
from teckel_graph.exports.catalogs.entities import CatalogTable, Entity
from teckel_graph.exports.catalogs.openmetadata.bodies import (
    CLASSIFICATION,
    EDGE_MARK,
    JSON_PATCH,
    RECORD,
    ROOT,
    SERVICES,
    TEST_CASES,
    Body,
    body_of,
    by_name,
    checks_as_test_cases,
    edge_of,
    foundations,
    labels,
    name_of,
    record_property,
    type_of,
)
from teckel_graph.exports.catalogs.plan import ExportPlan, Planner, PushRecord
from teckel_graph.graph import short_hash

API = CatalogApi("OpenMetadata", ROOT, "http://localhost:8585", "OPENMETADATA_JWT_TOKEN")
_FIELDS = dict.fromkeys(SERVICES, "tags,owners,extension") | {"table": "tags,owners,extension,columns"}
_COLLECTIONS = {"type": "metadata/types", "team": "teams"}
_PAGE = 200


def find_tables(client: CatalogClient, keys: Iterable[str]) -> Iterator[CatalogTable]:
    for key in keys:
        if table := _own_table(client, key):
            yield CatalogTable(key, {column["name"].lower(): column["name"] for column in table.get("columns") or ()})


def _own_table(client: CatalogClient, key: str) -> Any:
    return client.call("GET", by_name("tables", key), query={"fields": "tags,columns"}, tolerated=(404,))


def push(client: CatalogClient, make_plan: Planner) -> ExportPlan:
    catalog = _Pusher(client)
    found = [(name, record) for name, old in catalog.stored.items() if (record := _record(old))]
    plan = make_plan(found, name_of)
    catalog.read_tables([*plan.unlink, *(entity.table.key for entity in plan.write + plan.outside if entity.table)])
    written = plan.write + [entity for entity in plan.outside if name_of(entity) not in catalog.stored]
    catalog.prepare(written)
    # Edges go first: a push that is cut short must still find the old records, which bring it here again.
    edges = {
        entity.id: catalog.prune_edges(name_of(entity), [name_of(plan.entities[r]) for r in entity.reads])
        for entity in plan.write
    }
    for name in plan.unlink:
        catalog.prune_edges(name, ())
        catalog.tag_table(name, None)
    for table, check in plan.dropped_checks:
        client.call("DELETE", by_name(TEST_CASES, f"{table}.{check}"), tolerated=(404,))
    for entity in sorted(written, key=lambda entity: entity.table is None):
        if entity.table:
            catalog.tag_table(entity.table.key, entity)
        else:
            catalog.write(entity)
    for entity in plan.write:
        for test_case in checks_as_test_cases(entity):
            client.call("PUT", TEST_CASES, test_case)
        for read in entity.reads:
            catalog.link(edge_of(plan, entity, read, catalog.refer), edges[entity.id], name_of(plan.entities[read]))
    for name in plan.remove:
        catalog.remove(name)
    return plan


class _Pusher:
    """Writes entities and edges to one OpenMetadata server.

    `stored` holds the entities of our services that are not deleted, by qualified name, each with its `type`. The
    catalog's own tables join them once they have been read.
    """

    def __init__(self, client: CatalogClient) -> None:
        self._client = client
        self._id_by_name = cache(lambda collection, name: client.call("GET", by_name(collection, name))["id"])
        self.stored: dict[str, Body] = {
            old["fullyQualifiedName"]: old | {"type": t} for t in SERVICES for old in self._list(t)
        }

    def refer(self, type_: str, name: str) -> Body:
        id_ = self._id_by_name(_COLLECTIONS[type_], name) if type_ in _COLLECTIONS else self.stored[name]["id"]
        return {"id": id_, "type": type_}

    def read_tables(self, keys: Iterable[str]) -> None:
        for key in keys:
            if table := _own_table(self._client, key):
                self.stored[key] = table | {"type": "table"}

    def tag_table(self, name: str, entity: Entity | None) -> None:
        """Gives one of the catalog's own tables, and its columns, the entity's tags in place of our earlier ones."""
        if (table := self.stored.get(name)) is None:
            return
        tags = {column.name: column.tags for column in entity.columns} if entity else {}
        columns = [
            column | {"tags": _with_their_labels(labels(tags.get(column["name"], ())), column)}
            for column in table.get("columns") or ()
        ]
        own = labels(entity.tags) if entity else []
        self._update("table", table, table | {"tags": _with_their_labels(own, table), "columns": columns})

    def prepare(self, entities: Sequence[Entity]) -> None:
        """Only creates: a team may have members, and a tag a better description."""
        for type_ in SERVICES:
            known = self._client.call("GET", by_name("metadata/types", type_), query={"fields": "customProperties"})
            if RECORD not in {own["name"] for own in known.get("customProperties") or ()}:
                self._client.call("PUT", f"metadata/types/{known['id']}", record_property(self.refer))
        for collection, name, body in foundations(entities):
            if self._client.call("GET", by_name(collection, name), tolerated=(404,)) is None:
                self._client.call("PUT", collection, body)

    def write(self, entity: Entity) -> None:
        type_, name = type_of(entity), name_of(entity)
        ours = body_of(entity, self.refer)
        old = self.stored.get(name) or self._get(type_, name)  # it may be deleted, and hold what others put there
        wanted = _merged(ours, old) if old else ours
        if name in self.stored and _schema(old) == _schema(wanted):
            current = old
        else:
            self._client.call("PUT", f"{type_}s", wanted)
            current = self._get(type_, name)
        self._update(type_, current, wanted)
        self.stored[name] = current | {"type": type_}

    def prune_edges(self, name: str, reads: Sequence[str]) -> dict[str, Body]:
        """Deletes our edges into an entity that are not from `reads`. Returns the rest, by the id that they leave."""
        if name not in self.stored or self.stored[name]["type"] == "pipeline":
            return {}
        type_, id_ = self.stored[name]["type"], self.stored[name]["id"]
        kept = {self.stored[read]["id"] for read in reads if read in self.stored}
        lineage = self._client.call("GET", f"lineage/{type_}/{id_}", query={"upstreamDepth": 1, "downstreamDepth": 0})
        edges = {edge["fromEntity"]: edge.get("lineageDetails") or {} for edge in lineage.get("upstreamEdges") or ()}
        for upstream in sorted(edges.keys() - kept):
            if edges[upstream].get("description") == EDGE_MARK:
                self._client.call("DELETE", f"lineage/table/{upstream}/{type_}/{id_}", tolerated=(404,))
                del edges[upstream]
        return edges

    def link(self, body: Body, edges: dict[str, Body], upstream: str) -> None:
        details, old = body["edge"]["lineageDetails"], edges.get(body["edge"]["fromEntity"]["id"])
        if "columnsLineage" in details:
            # A table outside the scope may be older than the store, and some releases refuse a column that it lacks.
            known = {column["fullyQualifiedName"] for column in self.stored[upstream].get("columns", [])}
            for column in details["columnsLineage"]:
                column["fromColumns"] = [name for name in column["fromColumns"] if name in known]
            details["columnsLineage"] = [column for column in details["columnsLineage"] if column["fromColumns"]]
        # Two entities have at most one edge, so one that others made is left as it is.
        if old is None or (
            old.get("description") == EDGE_MARK and old.get("columnsLineage", []) != details.get("columnsLineage", [])
        ):
            self._client.call("PUT", "lineage", body)

    def remove(self, name: str) -> None:
        """A soft delete, which can be undone and loses nothing of others'."""
        self.prune_edges(name, ())
        # A table that has had test cases holds a suite, which must go with it.
        path = f"{self.stored[name]['type']}s/{self.stored[name]['id']}"
        self._client.call("DELETE", path, query={"recursive": "true"}, tolerated=(404,))

    def _update(self, type_: str, current: Body, wanted: Body) -> None:
        if changes := list(_patch(current, wanted)):
            self._client.call("PATCH", f"{type_}s/{current['id']}", changes, content_type=JSON_PATCH)

    def _get(self, type_: str, name: str) -> Any:
        query = {"fields": _FIELDS[type_], "include": "all"}
        return self._client.call("GET", by_name(f"{type_}s", name), query=query, tolerated=(404,))

    def _list(self, type_: str) -> Iterator[Body]:
        query = {"fields": _FIELDS[type_], "limit": _PAGE}
        service = SERVICES[type_]
        # Tables are listed by their database.
        if type_ == "table":
            filters = [{"database": d["fullyQualifiedName"]} for d in self._pages("databases", {"service": service})]
        else:
            filters = [{"service": service}]
        for chosen in filters:
            yield from self._pages(f"{type_}s", query | chosen)

    def _pages(self, collection: str, query: Body) -> Iterator[Body]:
        while True:
            page = self._client.call("GET", collection, query=query)
            yield from page["data"]
            if not (after := page["paging"].get("after")):
                return
            query = query | {"after": after}


def _record(entity: Body) -> PushRecord | None:
    return PushRecord.parse((entity.get("extension") or {}).get(RECORD))


def _schema(table: Body) -> dict[str, str | None]:
    return {column["name"]: column.get("dataTypeDisplay") for column in table.get("columns") or ()}


def _with_their_labels(ours: list[Body], before: Body) -> list[Body]:
    theirs = [label for label in before.get("tags") or () if not _is_ours(label)]
    taken = {label["tagFQN"] for label in theirs}
    return [label for label in ours if label["tagFQN"] not in taken] + theirs


def _merged(ours: Body, old: Body) -> Body:
    """Our request, with what others have put on the entity. A description or owner that they set wins over ours."""
    record = _record(old)
    marks = record.marks if record else ()

    def kept(own: Body, before: Body) -> Body:
        text = before.get("description")
        return {
            "tags": _with_their_labels(own["tags"], before),
            "description": text if text and short_hash(text) not in marks else own["description"],
        }

    merged = ours | kept(ours, old) | {"extension": (old.get("extension") or {}) | ours["extension"]}
    # The owners are one team or several users, so theirs cannot stand beside ours.
    if theirs := [o for o in old.get("owners") or () if not o.get("inherited") and short_hash(o["name"]) not in marks]:
        merged["owners"] = [{"id": owner["id"], "type": owner["type"]} for owner in theirs]
    if "columns" in ours:
        before = {column["name"].lower(): column for column in old.get("columns") or ()}
        pairs = ((column, before.get(column["name"].lower(), {})) for column in ours["columns"])
        merged["columns"] = [was | column | kept(column, was) for column, was in pairs]
    return merged


def _is_ours(label: Body) -> bool:
    return bool(label["tagFQN"].startswith(f"{CLASSIFICATION}.") and label["labelType"] == "Automated")


def _patch(current: Body, wanted: Body, path: str = "") -> Iterator[Body]:
    """A JSON Patch. `add` replaces a member, whether or not it is there."""
    for key in ("description", "tags", "owners", "extension", "sourceUrl", "scheduleInterval"):
        if _essence(current.get(key)) != _essence(wanted.get(key)):
            change = {"op": "add", "value": wanted[key]} if key in wanted else {"op": "remove"}
            yield change | {"path": f"{path}/{key}"}
    columns = {column["name"].lower(): column for column in wanted.get("columns", ())}
    for index, column in enumerate(current.get("columns") or ()):
        yield from _patch(column, columns.get(column["name"].lower(), column), f"/columns/{index}")


def _essence(value: Any) -> Any:
    """The server adds to labels and references, and orders them as it likes."""
    if isinstance(value, list):
        value = {item.get("tagFQN") or item["id"] for item in value if not item.get("inherited")}
    return value or None
