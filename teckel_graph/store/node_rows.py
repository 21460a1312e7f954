"""A node as a statement writes it: its labels, and a row of its properties."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from teckel_graph.graph import ASSET, ASSET_LABELS, Node
from teckel_graph.store.captions import CAPTION, caption


def labels_of(node: Node) -> str:
    return f"{ASSET}:{ASSET_LABELS[node.properties['type']]}" if node.label == ASSET else node.label


def row_of(node: Node, changes: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """The node's id and caption, with all its properties or only these `changes`."""
    own = node.properties
    return {"id": node.id, CAPTION: caption(node.id, node.label, own["name"]), **(changes or own)}
