"""What each node does with a tag, and the rows of a tag's view."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import Any

from teckel_graph.graph import DEPENDS_ON, Node
from teckel_graph.questions.listing import add_details
from teckel_graph.store.queries import Extent, GraphQueries

# The role that each list gives a tag. An earlier list wins.
_ROLES = (
    ("declaredTags", "declared"),
    ("tags", "inherited"),
    ("readerTags", "readers"),
    ("columnTags", "columns"),
    ("allTags", "columns"),
)


def tag_roles(node: Node, parents: Iterable[Node]) -> dict[str, str]:
    """The node's role for each tag, in lower case. It has all of them but those that it has `removed`.

    A removal is `unsafe` if the tag is still in the node's columns.
    """
    roles = _held_roles(node)
    arriving = {tag for parent in parents for tag in _held_roles(parent)}
    for tag in arriving.intersection(map(str.lower, node.properties.get("removeTags", ()))):
        if roles.get(tag) in (None, "columns"):
            roles[tag] = "unsafe" if tag in roles else "removed"
    return roles


def _held_roles(node: Node) -> dict[str, str]:
    roles: dict[str, str] = {}
    for key, role in _ROLES:
        tags: Any = node.properties.get(key, ())
        for tag in tags:
            roles.setdefault(tag.lower(), role)
    return roles


def tagged_rows(queries: GraphQueries, tag: str, setters: Collection[str]) -> list[dict[str, Any]]:
    """The nodes of `list --tag`, and those among the `setters` that remove the tag, each with its role."""
    listed = queries.listed(None, tag, None, None)
    ends = [row["id"] for row in listed if row["type"] in ("dataset", "exposure")]
    graph = queries.graph([*ends, *setters], Extent.READERS)
    add_details(graph, listed, tag, with_columns=True)
    rows: dict[str, dict[str, Any]] = {}
    for row in listed:
        rows[row["id"]] = {
            **{key: row.get(key) for key in ("id", "name", "type", "pipelines", "columns")},
            "owner": ", ".join(row.get("owners", ())) or row["owner"],
            "role": "inherited" if tag.lower() in map(str.lower, row["tags"]) else "columns",
        }

    # Only these can have another role, so the many steps that just pass the tag on are not read.
    nodes, places = graph.nodes([*ends, *setters]), graph.places(setters)
    parents = graph.parents(nodes.values())
    for id_, node in nodes.items():
        if role := tag_roles(node, (parents[read] for read in node.targets(DEPENDS_ON))).get(tag.lower()):
            own = node.properties
            pipelines = [place.pipeline for place in places.get(id_, ())]
            new = {"id": id_, "name": own["name"], "type": node.kind, "pipelines": pipelines, "owner": own.get("owner")}
            rows.setdefault(id_, new).update(role=role, kind=own.get("kind"))
    return [rows[id_] for id_ in sorted(rows)]
