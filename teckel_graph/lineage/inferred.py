"""Inferred columns: the nodes and edges that make a plain `DERIVED_FROM*` path whole between tables.

Tracing follows a column by name through pipelines that never mention it, and leaves it no node there. If `copy` moves
`raw` to `lake`, and only `pay` names `lake.salary`, these are added (`<-` is `DERIVED_FROM`):

    raw#salary <- copy's input#salary <- copy's output#salary <- lake#salary <- pay's input#salary (traced)

They follow from the traced graph alone, and tracing never sees them. Three passes find them:

1. Upstream, a column is *required* wherever a file's mention shows that it exists.
2. Downstream from there it is *certain*, as open schemas pass it on.
3. Upstream again, it gets a node on every way to a table or a mention. Where it is not certain, as on the other side
   of a join, that node is `assumed`. An assumed column does not go downstream, or every join would spread its guesses.

No pass feeds an earlier one, so a part of the graph can be inferred from the stored values around it.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache

from teckel_graph.graph import (
    COLUMN,
    DATASET,
    DERIVED_FROM,
    HAS_COLUMN,
    MAY_HAVE_COLUMN,
    UNKNOWN_COLUMNS,
    USES,
    ColumnReader,
    Edge,
    EdgeProperties,
    Graph,
    Node,
    Properties,
    column_id,
    owner_of,
)
from teckel_graph.lineage.columns.dependence import COPIED, Dependence, dependence_of, edge_properties, either
from teckel_graph.lineage.dataset_columns import DatasetColumns
from teckel_graph.lineage.name_flow import NameFlow, NameSource, Spellings, reads_all_unknown_columns, spread

_INFERRED: EdgeProperties = {"inferred": True}


@dataclass(slots=True)
class ColumnBoundary:
    """The stored columns around the pipelines whose columns are being inferred. It is empty when all of them are."""

    outputs: Graph = field(default_factory=dict)  # the outside outputs that are read, and their traced columns
    inferred: Graph = field(default_factory=dict)  # the inferred columns of those outputs
    readers: Mapping[str, list[ColumnReader]] = field(default_factory=dict)  # the outside readers of each column


def infer_columns(graph: Graph, boundary: ColumnBoundary) -> Graph:
    """Returns the inferred columns of whole pipelines and their datasets, for `overlaid`.

    A traced node that gains edges is there too, with only those edges.
    """
    return _Inference(graph, boundary).nodes()


def with_all_inferred(graph: Graph) -> Graph:
    """Returns the graph of a whole store, given its traced graph."""
    return overlaid(graph, infer_columns(graph, ColumnBoundary()))


def overlaid(graph: Graph, inferred: Graph) -> Graph:
    """Returns a traced graph with its inferred columns, as it stands in the store."""
    whole = inferred | graph
    for id_, more in inferred.items():
        if (node := graph.get(id_)) and node.label == more.label:
            whole[id_] = Node(id_, node.label, node.properties, node.edges + more.edges)
    return whole


class _Inference:
    def __init__(self, graph: Graph, boundary: ColumnBoundary) -> None:
        self._graph, self._boundary = graph, boundary
        self._flow = NameFlow(graph, boundary.outputs)
        datasets = (node for node in graph.values() if node.label == DATASET)
        self._datasets = {node.id: DatasetColumns(node, self._flow.nodes) for node in datasets}
        self._made: Graph = {}
        # By node, and then by target and kind of use: how it depends on that, and whether it requires that column.
        self._edges: dict[str, dict[tuple[str, str], tuple[Dependence, bool | None]]] = defaultdict(dict)
        self._traced: Spellings = {}  # the columns of inputs, and those that a dataset's writers or tables name
        self._mentions: list[tuple[str, str, bool]] = []  # a place, a name, and whether the column surely exists
        self._find_mentions()

        flow = self._flow
        self._required = spread(
            [(place, name) for place, name, sure in self._mentions if sure],
            lambda place, key: [source.place for source in flow.sources(place, key) if source.sure],
            self._traced,
        )
        known = self._required | {
            (owner_of(node.id), node.properties["name"].lower()): node.properties["name"]
            for node in boundary.inferred.values()
            if not node.properties.get("assumed")
        }
        self._certain = spread(
            [(place, name) for (place, _), name in known.items()], flow.readers, self._traced | known
        )

    def nodes(self) -> Graph:
        flow, graph = self._flow, self._graph
        held = {column: name for column, name in self._certain.items() if column[0] in flow.holders}
        needed = [(place, name) for place, name, _ in self._mentions]
        needed += self._link_readers_of_all_columns()
        for (holder, key), name in held.items():
            is_read_outside = column_id(holder, key) in self._boundary.readers
            if holder in graph and (graph[holder].properties["type"] != "input" or is_read_outside):
                needed.append((holder, name))
        present = spread(
            needed, lambda place, key: [source.place for source in flow.sources(place, key)], held | self._traced
        )
        columns = [(graph[place], key, name) for (place, key), name in present.items() if self._holds(place)]
        for asset, key, name in columns:
            if asset.label != DATASET:
                self._asset_column(asset, key, name)
        self._dataset_columns([column for column in columns if column[0].label == DATASET])
        return self._with_edges()

    def _holds(self, place: str) -> bool:
        return place in self._flow.holders and place in self._graph

    def _find_mentions(self) -> None:
        """Finds where each column is named, and links the steps that read one by name from another pipeline."""
        flow = self._flow
        for id_, dataset in self._datasets.items():
            for key, column in dataset.named.items():
                self._traced[id_, key] = column.name
                self._mentions.append((id_, column.name, not column.assumed))
        for node in self._graph.values():
            if node.label != COLUMN:
                continue
            name, owner = node.properties["name"], self._graph[owner_of(node.id)]
            if owner.properties["type"] == "input":
                self._traced[owner.id, name.lower()] = name
                self._mentions.append((owner.id, name, not node.properties.get("assumed")))
            elif sources := flow.by_name(node):
                self._mentions += ((source.place, name, source.sure) for source in sources)
                self._link(node.id, name.lower(), sources, is_required=True)
        for id_, readers in self._boundary.readers.items():
            for reader in readers:
                if reader.required is not None and flow.may_hold(owner_of(id_), reader.name.lower()):
                    self._mentions.append((owner_of(id_), reader.name, reader.required))

    def _link_readers_of_all_columns(self) -> Iterator[tuple[str, str]]:
        """Links what reads a step's unknown columns as a whole to those that are certain, and yields the latter."""
        keys = defaultdict(list)
        for place, key in self._certain:
            keys[place].append(key)
        for node in self._graph.values():
            for edge in filter(reads_all_unknown_columns, node.edges):
                source = NameSource(self._flow.place_of(edge.target), dependence_of(edge.properties))
                for key in keys[source.place]:
                    for holder, dependence, _ in self._flow.holders_behind([source], key):
                        if name := self._certain.get((holder, key)):
                            self._add_edge(node.id, column_id(holder, key), dependence, None)
                            yield holder, name

    def _asset_column(self, asset: Node, key: str, name: str) -> None:
        """Links a column of an input or output to its sources, and gives it a node if tracing has not."""
        id_ = column_id(asset.id, key)
        self._link(id_, key, self._flow.sources(asset.id, key), (asset.id, key) in self._required)
        if id_ in self._graph:
            return
        # It is one of the asset's unknown columns, so it has their tags and all that they are made from.
        unknown = self._graph[asset.properties["columnIds"][-1]]
        properties: Properties = {"tags": unknown.properties["tags"], "allTags": unknown.properties["allTags"]}
        if masked := unknown.properties.get("maskedTags"):
            properties["maskedTags"] = masked
        node = self._add_node(asset, key, name, properties)
        if unknown.label == UNKNOWN_COLUMNS:
            node.edges.append(Edge(DERIVED_FROM, unknown.id, UNKNOWN_COLUMNS, _edge_properties(COPIED, None, True)))

    def _dataset_columns(self, columns: list[tuple[Node, str, str]]) -> None:
        nodes = self._boundary.inferred | self._boundary.outputs | self._made | self._graph
        readers = defaultdict(list)
        for id_, edges in self._edges.items():
            for (target, _), (_, required) in edges.items():
                if owner_of(target) in self._datasets:
                    readers[target].append(ColumnReader.of(nodes[id_], required))
        for dataset, key, name in columns:
            id_, own = column_id(dataset.id, key), self._datasets[dataset.id]
            sources = own.sources(key)
            for source, dependence in sources:
                is_inferred = source not in self._graph and source not in self._boundary.outputs
                self._add_edge(id_, source, dependence, (dataset.id, key) in self._required if is_inferred else None)
            written = [nodes[source] for source, _ in sources if source in nodes]
            read = [*readers[id_], *self._boundary.readers.get(id_, ())]
            self._add_node(dataset, key, name, own.properties(key, written, read))

    def _link(self, id_: str, key: str, sources: list[NameSource], is_required: bool) -> None:
        for holder, dependence, sure in self._flow.holders_behind(sources, key):
            self._add_edge(id_, column_id(holder, key), dependence, is_required and sure)

    def _add_edge(self, id_: str, target: str, dependence: Dependence, required: bool | None) -> None:
        edges, key = self._edges[id_], (target, dependence.use_kind)
        if key in edges:
            other, was_required = edges[key]
            dependence = either(dependence, other)
            required = was_required if required is None else required or bool(was_required)
        edges[key] = dependence, required

    def _add_node(self, holder: Node, key: str, name: str, properties: Properties) -> Node:
        id_ = column_id(holder.id, key)
        properties |= {"name": name, "inferred": True}
        if (holder.id, key) not in self._certain:
            properties["assumed"] = True
        # Users have saved a `column-downstream` that would start at this node if an output had it by `HAS_COLUMN`,
        # and would then miss the readers that do not name it.
        edge_type = MAY_HAVE_COLUMN if holder.properties["type"] == "output" else HAS_COLUMN
        self._edges_of(holder.id).append(Edge(edge_type, id_, COLUMN, _INFERRED))
        self._made[id_] = Node(id_, COLUMN, properties)
        return self._made[id_]

    def _edges_of(self, id_: str) -> list[Edge]:
        if id_ not in self._made:
            self._made[id_] = Node(id_, self._graph[id_].label, {})
        return self._made[id_].edges

    def _with_edges(self) -> Graph:
        for id_, edges in self._edges.items():
            traced = {edge.key for edge in node.edges} if (node := self._graph.get(id_)) else ()
            for (target, use_kind), how in edges.items():
                edge = Edge(USES if use_kind else DERIVED_FROM, target, COLUMN, _edge_properties(*how, False))
                if not traced or edge.key not in traced:
                    self._edges_of(id_).append(edge)
        return self._made


@cache
def _edge_properties(dependence: Dependence, required: bool | None, by_name: bool) -> EdgeProperties:
    properties = edge_properties(dependence, by_name) | _INFERRED
    if required is not None:
        properties["required"] = required
    return properties
