"""A change to the graph, as a value: `ingest` applies it, and `diff`, `check` and the change log explain it."""

from __future__ import annotations

from dataclasses import dataclass, field

from teckel_graph.graph import DATASET, Edge, Graph, Node, all_tags


@dataclass(slots=True)
class Delta:
    """The difference between two graphs. `before` and `after` hold all that was built, unchanged nodes too."""

    before: Graph = field(default_factory=dict)
    after: Graph = field(default_factory=dict)
    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.added or self.removed or self.changed)

    def edge_changes(self, node: str) -> tuple[list[Edge], list[Edge]]:
        """Returns the edges that a node loses and gains. One whose properties change is in both."""
        old, new = self.before.get(node), self.after.get(node)
        if old is None or new is None:
            return (old.edges if old else []), (new.edges if new else [])
        return _edge_changes(old, new)

    def takes_a_tag_away(self) -> bool:
        """Whether any node loses a tag, or goes while it has one."""
        for id_ in (*self.changed, *self.removed):
            old, new = self.before[id_].properties, self.after[id_].properties if id_ in self.after else {}
            if not (all_tags(old) <= all_tags(new) and set(old.get("tags", ())) <= set(new.get("tags", ()))):
                return True
        return False

    def lost_dataset_tags(self) -> dict[str, list[str]]:
        lost = {}
        for id_ in (*self.changed, *self.removed):
            if self.before[id_].label == DATASET:
                kept = {tag.casefold() for tag in all_tags(self.after[id_].properties)} if id_ in self.after else ()
                if tags := [tag for tag in all_tags(self.before[id_].properties) if tag.casefold() not in kept]:
                    lost[id_] = sorted(tags)
        return lost


def compare(before: Graph, after: Graph) -> Delta:
    delta = Delta(before, after, removed=[id_ for id_ in before if id_ not in after])
    for id_, new in after.items():
        old = before.get(id_)
        if old is None:
            delta.added.append(id_)
        elif old.properties != new.properties or any(_edge_changes(old, new)):
            delta.changed.append(id_)
    return delta


def with_sorted_edges(graph: Graph) -> Graph:
    """Sorts each node's edges in place. Neo4j keeps no order, and an answer must not depend on that of the writes."""
    for node in graph.values():
        node.edges.sort(key=lambda edge: edge.key)
    return graph


def _edge_changes(old: Node, new: Node) -> tuple[list[Edge], list[Edge]]:
    had, has = {edge.key: edge for edge in old.edges}, {edge.key: edge for edge in new.edges}
    if len(had) < len(old.edges):  # a damaged store holds an edge twice
        return old.edges, new.edges
    return [e for key, e in had.items() if has.get(key) != e], [e for key, e in has.items() if had.get(key) != e]
