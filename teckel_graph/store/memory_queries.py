"""The rows that the files of `cypher/` would give, from a graph in memory."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, cast

from teckel_graph.graph import (
    ASSET,
    CHECK,
    COLUMN,
    COLUMN_LABELS,
    DATASET,
    DECLARES,
    DEPENDS_ON,
    EXPOSURE,
    PIPELINE,
    READS_FROM,
    USES,
    Graph,
    Node,
    is_source_group,
    owner_of,
)
from teckel_graph.locations.paths import folders_around
from teckel_graph.questions.reach import PathEnd, beyond, path_between
from teckel_graph.results import Consumer, ListedNode, Owned, Reached, Steering
from teckel_graph.store.queries import (
    Extent,
    GraphQueries,
    MatchCandidate,
    NestedDataset,
    NodeRow,
    PipelineGaps,
    PipelineName,
    SourceSync,
    TagQuestion,
    Unlocated,
)
from teckel_graph.store.source_settings import BySource
from teckel_graph.traversal import assets, tags
from teckel_graph.traversal.columns import TouchedColumn, column_downstream, column_upstream
from teckel_graph.traversal.doubts import AssumedColumn, assumed_columns
from teckel_graph.traversal.lookup import GraphLookup, MemoryGraph
from teckel_graph.traversal.schemas import assets_of, find_column, may_hold
from teckel_graph.traversal.tags import TagProof, has_tag

_TARGET_LABELS = (ASSET, DATASET, EXPOSURE, PIPELINE)
_MOST_IDS_OF_A_NAME = 5


def walk_for_proofs(
    graph: GraphLookup, question: TagQuestion, target: str, tag: str, column: str | None
) -> list[TagProof]:
    match question:
        case TagQuestion.WHY:
            return tags.why(graph, target, tag)
        case TagQuestion.WHY_COLUMN:
            return tags.why_column(graph, target, tag, column)
        case TagQuestion.WHY_NOT:
            return tags.why_not(graph, target, tag)
        case TagQuestion.WHY_NOT_COLUMN:
            return tags.why_not(graph, target, tag, column)


class MemoryQueries(GraphQueries):
    """A built graph, with the settings and syncs of the store that it stands for."""

    def __init__(self, graph: Graph, settings: BySource | None = None, syncs: Sequence[SourceSync] = ()) -> None:
        self._nodes, self._lookup = graph, MemoryGraph(graph)
        self._settings, self._syncs = settings or {}, list(syncs)

    def graph(self, ids: Collection[str], extent: Extent = Extent.UPSTREAM) -> GraphLookup:
        return self._lookup

    def graph_with_checks(self, ids: Collection[str]) -> GraphLookup:
        return self._lookup

    def whole_graph(self) -> Graph:
        return self._nodes

    def pipeline(self, id_: str) -> Node:
        return self._nodes[id_]

    def settings(self) -> BySource:
        return self._settings

    def existing(self, ids: Collection[str]) -> dict[str, bool]:
        nodes = self._lookup.nodes(ids).values()
        return {node.id: node.label == PIPELINE for node in nodes if node.label in _TARGET_LABELS}

    def named(self, name: str) -> list[str]:
        nodes = self._labelled(ASSET, EXPOSURE)
        return [node.id for node in nodes if node.properties["name"] == name or node.id.startswith(f"{name}@")]

    def escaped_ids(self, start: str, end: str) -> dict[str, bool]:
        ids = (node.id for node in self._labelled(ASSET, EXPOSURE, PIPELINE))
        return self.existing([id_ for id_ in ids if id_.startswith(start) and id_.endswith(end) and "%" in id_])

    def column_name(self, id_: str) -> str | None:
        node = self._nodes.get(id_)
        return node.properties["name"] if node and node.label in COLUMN_LABELS else None

    def ids_by_name(self) -> dict[str, list[str]]:
        named = defaultdict(list)
        for node in self._labelled(*_TARGET_LABELS):
            named[node.properties["name"]].append(node.id)
        return {name: ids[:_MOST_IDS_OF_A_NAME] for name, ids in named.items()}

    def reached(self, id_: str, upstream: bool, depth: int | None = None) -> list[Reached]:
        return [node for node in beyond(self._lookup, [id_], upstream) if depth is None or node["depth"] <= depth]

    def reached_among(self, id_: str, upstream: bool, ids: Collection[str]) -> list[Reached]:
        return [node for node in self.reached(id_, upstream) if node["id"] in ids]

    def path(self, start: str, end: str) -> list[Reached]:
        return path_between(self._lookup, PathEnd([start]), PathEnd([end]))

    def touched_columns(self, id_: str, column: str, upstream: bool, values_only: bool) -> list[TouchedColumn]:
        if self._nodes[id_].label == EXPOSURE:
            return []
        return (column_upstream if upstream else column_downstream)(self._lookup, id_, column, values_only)

    def column_nodes(self, id_: str, column: str) -> dict[str, str]:
        holders = assets_of(self._lookup, id_, "output", "input")
        nodes = (node for holder in holders for node in find_column(self._lookup, holder, column))
        return {node.id: node.properties["name"] for node in nodes if node.label == COLUMN}

    def assumed_columns(self, ids: Sequence[str]) -> list[AssumedColumn]:
        return assumed_columns(self._lookup, ids)

    def alias_readers(self, ids: Sequence[str], column: str) -> list[str]:
        steps = self._lookup.nodes(sorted(step for own in self._lookup.readers(ids).values() for step in own))
        return [id_ for id_, step in steps.items() if column.lower() in step.properties.get("trustedAliases", ())]

    def column_uses(self, columns: Collection[tuple[str, str]], above: str | None) -> list[Steering]:
        feeders = assets.upstream(self._lookup, [above]) if above else None
        uses: set[tuple[str, str, str, str, bool]] = set()
        for asset, name in columns:
            own = self._lookup.nodes(self._nodes[asset].own_column_ids()).values()
            ids = [node.id for node in own if node.properties["name"].lower() == name.lower() or may_hold(node, name)]
            for id_, users in self._lookup.column_readers(ids).items():
                for user in self._lookup.nodes(users).values():
                    step = owner_of(user.id) if user.label in COLUMN_LABELS else user.id
                    edges = (edge.properties for edge in user.edges if (edge.type, edge.target) == (USES, id_))
                    uses.update((asset, name, step, edge["kind"], edge["certain"]) for edge in edges)
        return [
            {"asset": asset, "column": name, "kind": kind, "certain": certain, "step": step}
            for asset, name, step, kind, certain in sorted(uses)
            if feeders is None or step in feeders
        ]

    def consumers(self, exposures: Collection[str]) -> list[Consumer]:
        pipelines = self._labelled(PIPELINE)
        found: list[Consumer] = []
        for id_ in sorted(exposures):
            if name := self._nodes[id_].properties.get("consumer"):
                named = [node for node in pipelines if _is_called(node, name)]
                found += [
                    {"exposure": id_, "consumer": name, "pipeline": node.id, "owner": node.properties.get("owner")}
                    for node in named
                ] or [{"exposure": id_, "consumer": name, "pipeline": None, "owner": None}]
        return found

    def by_owner(self, ids: Collection[str]) -> list[Owned]:
        affected = defaultdict(list)
        for node in self._lookup.nodes(sorted(ids)).values():
            affected[node.properties.get("owner"), node.properties.get("ownerEmail")].append(node.id)
        in_order = sorted(affected, key=lambda whose: [(part is None, part) for part in whose])
        return [{"owner": owner, "email": email, "affected": affected[owner, email]} for owner, email in in_order]

    def pipelines_read(self, ids: Collection[str]) -> dict[str, list[str]]:
        return {id_: list(self._nodes[id_].targets(READS_FROM)) for id_ in sorted(ids)}

    def node(self, id_: str) -> NodeRow:
        node = self._nodes[id_]
        if node.label == PIPELINE:
            readers = [other.id for other in self._labelled(PIPELINE) if id_ in other.targets(READS_FROM)]
        else:
            readers = self._lookup.readers([id_])[id_]
        return {
            "properties": {"id": id_, **node.properties},
            "columns": [
                row for asset in assets_of(self._lookup, id_, "output", "input") for row in self._columns(asset)
            ],
            "declared": [
                {"pipeline": place.pipeline, "source": place.source, "file": place.file, "line": place.line}
                for place in self._lookup.places([id_])[id_]
            ],
            "reads": [*node.targets(DEPENDS_ON), *node.targets(READS_FROM)],
            "readBy": readers,
        }

    def _columns(self, asset: Node) -> Iterator[dict[str, Any]]:
        ids = [*asset.properties.get("columnIds", ()), *sorted(asset.own_column_ids())]
        for column in self._lookup.nodes(ids).values():
            assumed = column.id in asset.properties.get("assumedColumnIds", ())
            if column.label == COLUMN or column.id in asset.properties["columnIds"]:
                yield {"id": column.id, **column.properties, "assumed": assumed, "unknown": column.label != COLUMN}

    def listed(self, type: str | None, tag: str | None, pipeline: str | None, owner: str | None) -> list[ListedNode]:
        rows = []
        for node in self._labelled(*_TARGET_LABELS):
            own = node.properties
            is_of_type = own.get("type", "pipeline") == type or (type is None and node.label != PIPELINE)
            counted = [held.lower() for held in own.get("allTags", own["tags"])]
            if is_of_type and not own.get("tablesOnly") and (tag is None or tag.lower() in counted):
                summaries = {"readerTags": own.get("readerTags"), "columnTags": own.get("columnTags")}
                rows += self._rows(node, node, pipeline, owner, allTags=counted, **summaries)
        return rows

    def listed_columns(self, tag: str | None, pipeline: str | None, owner: str | None) -> list[ListedNode]:
        rows = []
        for column in self._labelled(*COLUMN_LABELS):
            is_wanted = column.label == COLUMN if tag is None else has_tag(column, tag, "allTags")
            if is_wanted and not is_source_group(column.id):
                asset, counted = self._nodes[owner_of(column.id)], column.properties["allTags"]
                rows += self._rows(column, asset, pipeline, owner, type="column", asset=asset.id, allTags=counted)
        return rows

    def _rows(self, node: Node, holder: Node, pipeline: str | None, owner: str | None, **more: Any) -> list[ListedNode]:
        """The row of a node, or none if its `holder` belongs to another pipeline or owner."""
        whose = holder.properties.get("owner"), holder.properties.get("ownerEmail")
        if owner is not None and owner.lower() not in [name.lower() for name in whose if name]:
            return []
        pipelines = self._pipelines_of(holder)
        if pipeline is not None and not any(_is_called(self._nodes[id_], pipeline) for id_ in pipelines):
            return []
        own = node.properties
        row = {"id": node.id, "name": own["name"], "type": own.get("type", "pipeline"), "pipelines": pipelines}
        return [cast(ListedNode, row | {"tags": own["tags"], "owner": whose[0]} | more)]

    def _pipelines_of(self, node: Node) -> list[str]:
        if node.label == PIPELINE:
            return [node.id]
        places = self._lookup.places([asset.id for asset in assets_of(self._lookup, node.id, "output", "input")])
        return sorted({place.pipeline for own in places.values() for place in own})

    def check_ids(self, pipeline: str | None, owner: str | None) -> list[str]:
        checks = self._labelled(CHECK)
        places = self._lookup.places([check.id for check in checks])
        return [
            check.id
            for check in checks
            if pipeline is None or _is_called(self._nodes[places[check.id][0].pipeline], pipeline)
            if owner is None
            or owner.lower()
            in (check.properties.get("owner", "").lower(), check.properties.get("ownerEmail", "").lower())
        ]

    def pipeline_names(self) -> list[PipelineName]:
        pipelines = self._labelled(PIPELINE)
        return [PipelineName(node.id, node.properties.get("namespace"), node.properties["name"]) for node in pipelines]

    def owner_names(self) -> set[str]:
        owned = [node.properties for node in self._nodes.values()]
        return {name for own in owned for name in (own.get("owner"), own.get("ownerEmail")) if name}

    def tag_proofs(self, question: TagQuestion, target: str, tag: str, column: str | None) -> list[TagProof]:
        return walk_for_proofs(self._lookup, question, target, tag, column)

    def known_tags(self) -> set[str]:
        return {tag for node in self._nodes.values() for tag in node.properties.get("declaredTags", ())}

    def unresolved_upstream(self, id_: str) -> dict[str, str]:
        kinds = {}
        for node in self._at_or_above(id_):
            if node.properties["type"] == "unresolved":
                kinds[node.id] = "unresolved-reference"
            elif node.properties["type"] == "input" and node.properties.get("unlocated"):
                kinds[node.id] = "unresolved-location"
        return kinds

    def tables_upstream(self, id_: str) -> list[str]:
        return [node.id for node in self._at_or_above(id_) if "matchKey" in node.properties]

    def syncs(self) -> list[SourceSync]:
        return self._syncs

    def unresolved(self) -> dict[str, list[str]]:
        missing = [node.id for node in self._labelled(ASSET) if node.properties["type"] == "unresolved"]
        return {id_: readers for id_, readers in self._lookup.readers(missing).items() if readers}

    def unlocated(self) -> list[Unlocated]:
        rows = []
        for node in self._labelled(ASSET):
            if node.properties.get("unlocated"):
                location = next(iter(node.properties["datasets"]), node.properties.get("path"))
                places = self._lookup.places([node.id])[node.id]
                rows += [Unlocated(node.id, at.type, location, at.pipeline, at.file, at.line) for at in places]
        return rows

    def pipeline_gaps(self) -> list[PipelineGaps]:
        return [
            PipelineGaps(node.id, node.properties["file"], node.properties["gaps"], sorted(node.targets(DECLARES)))
            for node in self._labelled(PIPELINE)
            if "gaps" in node.properties
        ]

    def nested_datasets(self, datasets: Sequence[str]) -> list[NestedDataset]:
        asked, known = set(datasets), {node.id for node in self._labelled(DATASET)}
        pairs = [(id_, "inside", folder) for id_ in known for folder in asked.intersection(folders_around(id_))]
        pairs += [(folder, "around", id_) for id_ in asked for folder in known.intersection(folders_around(id_))]
        pairs.sort(key=lambda pair: (pair[0], pair[2]))
        return [NestedDataset(id_, place, dataset, *self._users(id_)) for id_, place, dataset in pairs]

    def match_candidates(self, keys: Collection[str]) -> list[MatchCandidate]:
        by_key = defaultdict(list)
        for dataset in self._labelled(DATASET):
            readers, writers = self._users(dataset.id)
            hosts = {host for user in (*readers, *writers) for host in self._nodes[user].properties.get("hosts", ())}
            by_key[dataset.properties.get("matchKey")].append(
                MatchCandidate(dataset.id, sorted(hosts), readers, writers)
            )
        return [candidate for key in sorted(keys) if len(by_key[key]) > 1 for candidate in by_key[key]]

    def _users(self, dataset: str) -> tuple[list[str], list[str]]:
        """A dataset's readers and its writers."""
        return self._lookup.readers([dataset])[dataset], list(self._nodes[dataset].targets(DEPENDS_ON))

    def _at_or_above(self, id_: str) -> Iterable[Node]:
        return self._lookup.nodes(sorted(assets.upstream(self._lookup, [id_]))).values()

    def _labelled(self, *labels: str) -> list[Node]:
        return sorted((node for node in self._nodes.values() if node.label in labels), key=lambda node: node.id)


def _is_called(pipeline: Node, name: str) -> bool:
    return name in (pipeline.id, pipeline.properties.get("namespace"))
