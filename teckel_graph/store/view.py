"""The stored graph as it is, or as it would be after a delta, read only as far as it is asked for.

Every method takes many ids, and asks the store once for those that it has not seen.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from teckel_graph.graph import DEPENDS_ON, LABELS, PIPELINE, Graph, Node, Properties
from teckel_graph.graph.delta import Delta, with_sorted_edges
from teckel_graph.store.database import Transaction
from teckel_graph.store.graph_reader import graph_of, read_nodes, read_region
from teckel_graph.traversal.lookup import GraphLookup, MemoryGraph, Place

_LABELS = tuple(label for label in LABELS if label != PIPELINE)
_NO_CHECKS: list[str] = []  # most nodes have none, and share this list


@dataclass(slots=True)
class _ReadSoFar:
    """What has been read so far, which all views of a transaction share."""

    nodes: dict[str, Node | None] = field(default_factory=dict)
    readers: dict[str, list[str]] = field(default_factory=dict)
    column_readers: dict[str, list[str]] = field(default_factory=dict)
    checks: dict[str, list[str]] = field(default_factory=dict)
    places: dict[str, list[Place]] = field(default_factory=dict)
    candidates: dict[str, list[str]] = field(default_factory=dict)
    pipelines: dict[str, Properties] | None = None


class StoreView(GraphLookup):
    """The store as a graph to walk. `overlay` holds the nodes that stand in place of the stored ones."""

    def __init__(self, transaction: Transaction) -> None:
        self.transaction = transaction
        self.overlay: Graph = {}
        self._hidden: Collection[str] = ()
        self._stored = _ReadSoFar()

    def around(self, delta: Delta) -> tuple[StoreView, StoreView]:
        """The store before and after a delta."""
        views = StoreView(self.transaction), StoreView(self.transaction)
        for view, overlay in zip(views, (delta.before, delta.after), strict=True):
            view.overlay, view._hidden, view._stored = overlay, delta.before.keys() | delta.after.keys(), self._stored
        return views

    def nodes(self, ids: Iterable[str]) -> Graph:
        """Those of these assets, datasets, exposures and columns that exist, in order."""
        wanted, stored = dict.fromkeys(ids), self._stored.nodes
        if unseen := [id_ for id_ in wanted if id_ not in self._hidden and id_ not in stored]:
            stored.update(dict.fromkeys(unseen) | read_nodes(self.transaction, _LABELS, unseen))
        found = (self.overlay.get(id_) if id_ in self._hidden else stored[id_] for id_ in wanted)
        return {node.id: node for node in found if node}

    def read_pipelines_of(self, ids: Iterable[str]) -> None:
        """Reads the whole pipelines of these assets at once, for a caller that will walk through them."""
        unseen = [id_ for id_ in ids if id_ not in self._hidden and id_ not in self._stored.nodes]
        pipelines = {place.pipeline for places in self.places(unseen).values() for place in places}
        region = with_sorted_edges(read_region(self.transaction, pipelines))
        self._stored.nodes.update((id_, node) for id_, node in region.items() if node.label != PIPELINE)

    def candidates(self, query: str, labels: Collection[str], **parameters: Any) -> list[Node]:
        """The stored nodes that a query finds, and all in the overlay with these labels. The caller judges each.

        The query must choose a node only by what a delta replaces together with it.
        """
        if (key := f"{query} {parameters}") not in self._stored.candidates:
            rows = self.transaction.run(f"store/candidates-{query}", **parameters)
            self._stored.candidates[key] = [row["id"] for row in rows]
        ids = {*self._stored.candidates[key], *(id_ for id_, node in self.overlay.items() if node.label in labels)}
        return list(self.nodes(sorted(ids)).values())

    def readers(self, ids: Collection[str], ahead: bool = False) -> dict[str, list[str]]:
        stored = self._read("view-readers-ahead" if ahead else "view-readers", ids, self._stored.readers)
        return self._overlaid(stored, self._in_memory.readers(ids))

    def column_readers(self, ids: Collection[str]) -> dict[str, list[str]]:
        stored = self._read("view-column-readers", ids, self._stored.column_readers)
        return self._overlaid(stored, self._in_memory.column_readers(ids))

    def checks(self, ids: Collection[str]) -> dict[str, list[str]]:
        stored = self._stored
        if unseen := [id_ for id_ in ids if id_ not in stored.checks]:
            stored.checks.update(dict.fromkeys(unseen, _NO_CHECKS))
            for checked, row, places in self.transaction.run("store/view-checks", ids=unseen):
                [check] = with_sorted_edges(graph_of([row])).values()
                stored.nodes[check.id], stored.places[check.id] = check, [Place(*place) for place in places]
                for id_ in checked:
                    stored.checks[id_] = [*stored.checks[id_], check.id]
        if not self._hidden:  # an impact asks this of all that it reaches
            return {id_: stored.checks[id_] for id_ in ids}
        return self._overlaid(stored.checks, self._in_memory.checks(ids))

    def places(self, ids: Collection[str]) -> dict[str, list[Place]]:
        stored = self._stored.places
        if unseen := [id_ for id_ in dict.fromkeys(ids) if id_ not in stored]:
            stored.update({id_: [] for id_ in unseen})
            for id_, *place in self.transaction.run("store/view-places", ids=unseen):
                stored[id_].append(Place(*place))
        return {
            id_: sorted([*own, *(place for place in stored[id_] if place.pipeline not in self._hidden)])
            for id_, own in self._in_memory.places(ids).items()
        }

    def read_overlay_readers(self) -> None:
        """Reads at once who reads the overlay, which saves a walk downstream a round trip for each of its steps."""
        self.readers(list({target for node in self.overlay.values() for target in node.targets(DEPENDS_ON)}))

    @cached_property
    def pipelines(self) -> dict[str, Properties]:
        """The namespace and owner of every pipeline."""
        if self._stored.pipelines is None:
            self._stored.pipelines = {row[0]: row[1] for row in self.transaction.run("store/view-pipelines")}
        kept = {id_: properties for id_, properties in self._stored.pipelines.items() if id_ not in self._hidden}
        return kept | {id_: node.properties for id_, node in self.overlay.items() if node.label == PIPELINE}

    def consumers(self, exposure: Node) -> list[str]:
        """The ingested pipelines that an exposure of type `pipeline` names."""
        return self._by_name.get(name, []) if (name := exposure.properties.get("consumer")) else []

    @cached_property
    def _by_name(self) -> dict[str | None, list[str]]:
        named = defaultdict(list)
        for id_, properties in sorted(self.pipelines.items()):
            for name in {id_, properties.get("namespace")}:
                named[name].append(id_)
        return named

    @cached_property
    def _in_memory(self) -> MemoryGraph:
        return MemoryGraph(self.overlay)

    def _read(self, query: str, ids: Collection[str], stored: dict[str, list[str]]) -> dict[str, list[str]]:
        """Adds to `stored` the readers of those ids that it lacks."""
        if unseen := [id_ for id_ in ids if id_ not in stored]:
            stored.update({id_: [] for id_ in unseen})
            stored.update((id_, readers) for id_, readers in self.transaction.run(f"store/{query}", ids=unseen))
        return stored

    def _overlaid(self, stored: dict[str, list[str]], own: dict[str, list[str]]) -> dict[str, list[str]]:
        return {id_: sorted([*own[id_], *(r for r in stored[id_] if r not in self._hidden)]) for id_ in own}
