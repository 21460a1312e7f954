"""From a delta to the entries of the log. An entry holds the node's tags whole, so it needs no earlier one."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

from teckel_graph.changelog.edits import in_words, property_edits
from teckel_graph.credentials import scrub_urls
from teckel_graph.graph import (
    COLUMN,
    COLUMN_LABELS,
    DATASET,
    DECLARES,
    DECLARES_CHECK,
    DEPENDS_ON,
    all_tags,
    owner_of,
)
from teckel_graph.graph.delta import Delta
from teckel_graph.questions.columns import declared_tags
from teckel_graph.results import LoggedEdit

MOST_CAUSES = 5


def entries_of(delta: Delta, pipelines: Collection[str], upgrading: bool = False) -> list[dict[str, Any]]:
    """One entry for each changed node, without empty lists. `pipelines` are those whose declarations changed.

    The write is `upgrading` if an earlier release built the graph that it replaces.
    """
    details, edits = _column_details(delta), {}
    for id_ in delta.changed:
        if delta.after[id_].label not in COLUMN_LABELS:
            edits[id_] = list(property_edits(delta.before[id_].properties, delta.after[id_].properties, upgrading))
            details[id_][:0] = _details(delta, id_, edits[id_])
    changes = dict.fromkeys((*details, *(id_ for id_ in pipelines if id_ in delta.after)), "changed")
    for change, ids, graph in (("added", delta.added, delta.after), ("removed", delta.removed, delta.before)):
        changes |= {id_: change for id_ in ids if graph[id_].label not in COLUMN_LABELS}
    causes = _causes(delta, changes, pipelines)

    entries = []
    for id_, change in changes.items():
        old, new = delta.before.get(id_), delta.after.get(id_)
        had, has = (all_tags(node.properties) if node else set() for node in (old, new))
        if change == "changed" and had == has and not details.get(id_) and id_ not in pipelines:
            continue
        node = new or delta.before[id_]
        entry = {
            "node": id_,
            "nodeName": node.properties.get("name"),
            "nodeType": node.kind,
            "change": change,
            "held": sorted(has),
            "gained": sorted(has - had),
            "lost": sorted(had - has),
            "details": details.get(id_),
            "edits": json.dumps(edits[id_], ensure_ascii=False) if edits.get(id_) else None,
            "causes": causes.get(id_),
        }
        if new is None and node.label == DATASET:  # an earlier release may have left a credential in its id
            entry |= {"node": scrub_urls(id_), "nodeName": scrub_urls(node.properties.get("name", ""))}
        entries.append({key: value for key, value in entry.items() if value})
    return entries


def _details(delta: Delta, id_: str, edits: list[LoggedEdit]) -> Iterator[str]:
    retagged = list(_retagged_columns(delta, id_))
    yield from retagged
    yield from (in_words(edit) for edit in edits if not (retagged and edit["field"] == "declaredColumns"))
    lost, gained = ({edge.target for edge in edges if edge.type == DEPENDS_ON} for edges in delta.edge_changes(id_))
    yield from (f"now depends on {target}" for target in sorted(gained - lost))
    yield from (f"no longer depends on {scrub_urls(target)}" for target in sorted(lost - gained))


def _retagged_columns(delta: Delta, dataset: str) -> Iterator[str]:
    """Describes the changes to the tags that the settings or a schema declare on a dataset's columns."""
    before, after = (declared_tags(graph[dataset]) for graph in (delta.before, delta.after))
    for name in before | after:
        had, has = set(before.get(name, ())), set(after.get(name, ()))
        changes = [f"gained {tag}" for tag in sorted(has - had)] + [f"lost {tag}" for tag in sorted(had - has)]
        if changes:
            yield f"column {name} {', '.join(changes)}, as declared for the table"


def _column_details(delta: Delta) -> dict[str, list[str]]:
    """Describes the changes to the columns of each asset that stays, such as `column email gained pii`."""
    details: dict[str, list[str]] = defaultdict(list)
    if not delta.before:
        return details
    for id_ in (*delta.added, *sorted(delta.removed), *delta.changed):  # Neo4j gives stored nodes in no order
        old, new = delta.before.get(id_), delta.after.get(id_)
        node = new or delta.before[id_]
        if node.label != COLUMN or (asset := owner_of(id_)) not in delta.before or asset not in delta.after:
            continue
        had, has = (set(column.properties.get("tags", ())) if column else set() for column in (old, new))
        changes = ["added"] if old is None else ["removed"] if new is None else []
        changes += [f"gained {tag}" for tag in sorted(has - had)] + [f"lost {tag}" for tag in sorted(had - has)]
        if changes:
            details[asset].append(f"column {node.properties.get('name')} {', '.join(changes)}")
    return details


def _causes(delta: Delta, changed: Collection[str], pipelines: Collection[str]) -> dict[str, list[str]]:
    """The first few of the changed pipelines that reach each changed node."""
    causes: dict[str, list[str]] = {}
    onward: dict[str, set[str]] = defaultdict(set)
    added = set(delta.added)

    def reach(id_: str, by: Collection[str]) -> bool:
        known = causes.get(id_, [])
        causes[id_] = sorted({*known, *by})[:MOST_CAUSES]
        return causes[id_] != known

    for graph in (delta.before, delta.after):
        for pipeline in graph.keys() & pipelines:
            for id_ in (pipeline, *graph[pipeline].targets(DECLARES), *graph[pipeline].targets(DECLARES_CHECK)):
                if id_ in changed:
                    reach(id_, [pipeline])
        for node in filter(None, map(graph.get, changed)):
            if node.properties.get("type") == "input":  # a dataset counts what its readers declare
                onward[node.id].update(node.properties.get("datasets", ()))
            if node.label == DATASET or node.id not in added:  # a new asset is caused by its own pipeline alone
                for target in node.targets(DEPENDS_ON):
                    onward[target].add(node.id)
    pending = list(causes)
    while pending:
        source = pending.pop()
        pending += (id_ for id_ in onward.get(source, ()) if id_ in changed and reach(id_, causes[source]))
    return causes
