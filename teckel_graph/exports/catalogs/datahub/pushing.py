"""A push to DataHub's metadata service. An aspect is replaced whole, so what others put in it is read and kept."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from teckel_graph.exports.catalogs.client import CatalogApi, CatalogClient, batches
from teckel_graph.exports.catalogs.datahub.aspects import (
    EDITED_FIELDS,
    INFO,
    OWNER_SOURCE,
    PLATFORM,
    PROPERTY_PREFIX,
    RECORD,
    STAMP,
    TAG_CONTEXT,
    Aspects,
    aspects_of,
    assertion_urn,
    assertions,
    proposal,
    shared_aspects,
    type_of,
    urn_of,
)
from teckel_graph.exports.catalogs.entities import CatalogTable
from teckel_graph.exports.catalogs.plan import ExportPlan, Planner, PushRecord

API = CatalogApi(
    "DataHub", "", "http://localhost:8080", "DATAHUB_GMS_TOKEN", headers={"X-RestLi-Protocol-Version": "2.0.0"}
)
_BATCH = 100
_SEARCH = """query ours($input: ScrollAcrossEntitiesInput!) {
  scrollAcrossEntities(input: $input) { nextScrollId searchResults { entity { urn } } }
}"""

# Some connectors put types into a field's path, as in `[version=2.0].[type=string].email`.
_TYPE_IN_A_PATH = re.compile(r"\[(?:version|type|key)=[^]]*]\.")

_Item = dict[str, Any]


def _is_stamped(stamp: _Item | None) -> bool:
    return bool(stamp and stamp.get("actor") == STAMP["actor"])


def _is_our_tag(tag: _Item) -> bool:
    return bool(tag.get("context") == TAG_CONTEXT)


def _is_our_column_edge(edge: _Item, lineage: _Item) -> bool:
    """It bears no stamp. Ours come from our own platform, or from a table that one of our edges comes from."""
    ours = (read["dataset"] for read in lineage.get("upstreams") or () if _is_stamped(read.get("auditStamp")))
    starts = (f"urn:li:schemaField:(urn:li:dataset:({PLATFORM},", *(f"urn:li:schemaField:({urn}," for urn in ours))
    fields = edge.get("upstreams") or ()
    return bool(fields and edge.get("transformOperation")) and all(urn.startswith(starts) for urn in fields)


# The lists that others add to, by aspect: the key that tells items apart, and whether an item of an aspect is ours.
_SHARED: dict[str, dict[str, tuple[str | None, Callable[[_Item, _Item], bool]]]] = {
    "globalTags": {"tags": ("tag", lambda tag, _: _is_our_tag(tag))},
    "ownership": {"owners": ("owner", lambda owner, _: owner.get("source") == OWNER_SOURCE)},
    "upstreamLineage": {
        "upstreams": ("dataset", lambda read, _: _is_stamped(read.get("auditStamp"))),
        "fineGrainedLineages": (None, _is_our_column_edge),
    },
    "dashboardInfo": {"datasetEdges": ("destinationUrn", lambda read, _: _is_stamped(read.get("created")))},
}
# All that is written to one of the catalog's own tables, when nothing of ours is left on it.
_UNLINKED: Aspects = {"globalTags": {}, "upstreamLineage": {}, "editableSchemaMetadata": {EDITED_FIELDS: []}}
# Ours, and gone from the catalog when they are gone from the pipeline.
_OPTIONAL = ("description", "externalUrl")


def find_tables(client: CatalogClient, keys: Iterable[str]) -> Iterator[CatalogTable]:
    for urn, aspects in _read(client, keys, "schemaMetadata").items():
        if _is_present(aspects):
            paths = [field["fieldPath"] for field in aspects.get("schemaMetadata", {}).get("fields", ())]
            yield CatalogTable(urn, {_TYPE_IN_A_PATH.sub("", path).lower(): path for path in paths})


def push(client: CatalogClient, make_plan: Planner) -> ExportPlan:
    stored = _read(client, _search(client))
    found = [(urn, record) for urn, aspects in stored.items() if (record := _record(urn, aspects))]
    plan = make_plan(found, urn_of)
    # The search lags behind writes, and leaves out what was removed.
    stored |= _read(client, {*map(urn_of, (*plan.write, *plan.outside)), *plan.unlink} - stored.keys())
    missing = [entity for entity in plan.outside if not _is_present(stored.get(urn_of(entity)))]
    written = list(shared_aspects(plan.write + missing))
    # These go first: a push that is cut short must still find the old records, which name them.
    written += ((urn, _changed(_UNLINKED, stored[urn])) for urn in plan.unlink if urn in stored)
    written += ((assertion_urn(*check), {"status": {"removed": True}}) for check in plan.dropped_checks)
    for entity in sorted(plan.write + missing, key=lambda entity: entity.table is None):
        urn, merge = urn_of(entity), _changed if entity.table else _merged
        written.append((urn, merge(aspects_of(entity, plan.entities), stored.get(urn, {}))))
    written += assertions(plan.write)
    written += ((urn, _emptied(stored[urn])) for urn in plan.remove)
    proposals = [
        proposal(urn, name, {"contentType": "application/json", "value": json.dumps(aspect)})
        for urn, aspects in written
        for name, aspect in aspects.items()
    ]
    for batch in batches(proposals, _BATCH):
        client.call("POST", "aspects", {"proposals": batch, "async": "false"}, query={"action": "ingestProposalBatch"})
    return plan


def _search(client: CatalogClient) -> Iterator[str]:
    question: _Item = {
        "types": ["DATASET", "DASHBOARD", "DATA_FLOW"],
        "query": "*",
        "count": 1000,
        "orFilters": [{"and": [{"field": "platform.keyword", "values": [PLATFORM], "condition": "EQUAL"}]}],
        "searchFlags": {"skipCache": True},
    }
    while True:
        reply = client.call("POST", "api/graphql", {"query": _SEARCH, "variables": {"input": question}})
        if reply.get("errors"):  # these come with HTTP 200
            raise client.error(f"its search failed ({reply['errors'][0].get('message')})")
        page = reply["data"]["scrollAcrossEntities"]
        yield from (result["entity"]["urn"] for result in page["searchResults"])
        if not page.get("nextScrollId"):
            return
        question["scrollId"] = page["nextScrollId"]


def _read(client: CatalogClient, urns: Iterable[str], *more_aspects: str) -> dict[str, Aspects]:
    by_type = defaultdict(list)
    for urn in sorted(urns):
        by_type[type_of(urn)].append(urn)
    stored: dict[str, Aspects] = {}
    for type_, own in by_type.items():
        names = [INFO[type_], "status", "globalTags", "ownership", *more_aspects]
        if type_ == "dataset":
            names += ["upstreamLineage", "editableSchemaMetadata"]
        for batch in batches(own, _BATCH):
            asked = [{"urn": urn, **{name: {} for name in names}} for urn in batch]
            for row in client.call("POST", f"openapi/v3/entity/{type_}/batchGet", asked):
                stored[row["urn"]] = {name: row[name]["value"] for name in names if row.get(name)}
    return stored


def _record(urn: str, aspects: Aspects) -> PushRecord | None:
    text = aspects.get(INFO[type_of(urn)], {}).get("customProperties", {}).get(RECORD)
    return PushRecord.parse(text) if _is_present(aspects) else None


def _is_present(aspects: Aspects | None) -> bool:
    return bool(aspects and not aspects.get("status", {}).get("removed"))


def _merged(ours: Aspects, stored: Aspects) -> Aspects:
    merged = {}
    for name, aspect in ours.items():
        old = stored.get(name, {})
        new = merged[name] = {key: value for key, value in old.items() if key not in _OPTIONAL} | aspect
        for field, (key, is_ours) in _SHARED.get(name, {}).items():
            theirs = [item for item in old.get(field) or () if not is_ours(item, old)]
            taken = {item[key] for item in theirs if key}
            new[field] = [item for item in aspect.get(field, ()) if not key or item[key] not in taken] + theirs
        if "customProperties" in aspect:
            kept = {k: v for k, v in old.get("customProperties", {}).items() if not k.startswith(PROPERTY_PREFIX)}
            new["customProperties"] = kept | aspect["customProperties"]
        if EDITED_FIELDS in aspect:
            new[EDITED_FIELDS] = _merged_fields(aspect[EDITED_FIELDS], old.get(EDITED_FIELDS) or [])
    return merged


def _merged_fields(ours: list[_Item], stored: list[_Item]) -> list[_Item]:
    """Columns as users have edited them, with our tags of today in place of our old ones."""
    wanted = {field["fieldPath"]: field["globalTags"] for field in ours}
    fields = []
    for field in stored:
        if (tags := wanted.pop(field["fieldPath"], {})) or field.get("globalTags"):
            field = field | _merged({"globalTags": tags}, field)
        fields.append(field)
    return fields + [field for field in ours if field["fieldPath"] in wanted]


def _changed(ours: Aspects, stored: Aspects) -> Aspects:
    """The merged aspects whose lists differ from the stored ones. A catalog's own table is left alone otherwise."""

    def filled(aspect: _Item) -> _Item:
        return {key: value for key, value in aspect.items() if value}

    return {name: new for name, new in _merged(ours, stored).items() if filled(new) != filled(stored.get(name, {}))}


def _emptied(stored: Aspects) -> Aspects:
    """A soft delete, which can be undone and loses nothing of others'."""
    lists: Aspects = {name: {field: [] for field in _SHARED[name]} for name in _SHARED if name in stored}
    if "dashboardInfo" in lists:
        lists["dashboardInfo"] = stored["dashboardInfo"] | lists["dashboardInfo"]
    return _merged(lists, stored) | {"status": {"removed": True}}
