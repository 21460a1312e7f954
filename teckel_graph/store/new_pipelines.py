"""Gathers each new pipeline into one row of a write: its nodes, and the edges among them.

Such a row touches nothing else in the store. So Neo4j looks up no ends for its edges, and can write several at once.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import Any

from pydantic_core import to_json

from teckel_graph.graph import COLUMN_LABELS, DECLARES, OWNING_EDGE_TYPES, PIPELINE, Edge, Graph, Node
from teckel_graph.store.node_rows import labels_of, row_of
from teckel_graph.store.transaction import weight_of_text

# No commit can split a row, so a heavier pipeline is written node by node.
HEAVIEST_ROW = 5_000


class NewPipelines:
    """The `rows` of the pipelines among some new nodes, with their `weights`.

    `other_nodes` are in no row. `other_edges` leave the node of a row, and end outside that row.
    """

    def __init__(self, added: Graph) -> None:
        self.rows: list[dict[str, Any]] = []
        self.weights: list[int] = []
        self.other_edges: list[tuple[Node, Edge]] = []
        pipelines = [node for node in added.values() if node.label == PIPELINE]
        declarers = Counter(id_ for pipeline in pipelines for id_ in pipeline.targets(DECLARES))
        # A node that several pipelines declare must be there before any of them.
        self._free = dict(added)
        self.other_nodes = [self._free.pop(id_) for id_, count in declarers.items() if count > 1 and id_ in added]
        declared = filter(None, map(added.get, declarers))
        self._written = {id_ for node in declared if _is_output(node) for id_ in node.properties["datasets"]}
        for pipeline in pipelines:
            self._add_row(self._take(pipeline))
        self.other_nodes += self._free.values()

    def _take(self, pipeline: Node) -> list[Node]:
        """The pipeline and the free nodes that it owns. A dataset goes with a writer, or else with a reader."""
        free = self._free
        nodes = [free.pop(pipeline.id)]
        for node in nodes:
            if node.label in COLUMN_LABELS:  # most nodes are columns, which own nothing
                continue
            ids = [edge.target for edge in node.edges if edge.type in OWNING_EDGE_TYPES]
            if datasets := node.properties.get("datasets"):
                ids += (id_ for id_ in datasets if _is_output(node) or id_ not in self._written)
            nodes += [free.pop(id_) for id_ in ids if id_ in free]
        return nodes

    def _add_row(self, nodes: list[Node]) -> None:
        by_labels = defaultdict(list)
        for node in nodes[1:]:
            by_labels[labels_of(node)].append(node)
        ordered = [nodes[0], *(node for alike in by_labels.values() for node in alike)]
        positions = {node.id: position for position, node in enumerate(ordered)}
        # Most edges share the very object of their properties, which is then sent once.
        edges: dict[tuple[str, int], tuple[str, object, list[int]]] = {}
        leaving, count = [], len(nodes)
        for start, node in enumerate(ordered):
            count += len(node.edges)
            for edge in node.edges:
                edge_type, target, _, properties = edge
                if (end := positions.get(target)) is None:
                    leaving.append((node, edge))
                elif alike_edges := edges.get(kind := (edge_type, id(properties))):
                    alike_edges[2].extend((start, end))
                else:
                    edges[kind] = edge_type, properties, [start, end]
        row = {
            "pipeline": row_of(nodes[0]),
            "nodes": [
                {"labels": labels.split(":"), "rows": list(map(row_of, alike))} for labels, alike in by_labels.items()
            ],
            "edges": list(edges.values()),
        }
        if (weight := count - len(leaving) + weight_of_text(len(to_json(row)))) > HEAVIEST_ROW:
            self.other_nodes += nodes
            return
        self.rows.append(row)
        self.weights.append(weight)
        self.other_edges += leaving


def _is_output(node: Node) -> bool:
    return node.properties.get("type") == "output"
