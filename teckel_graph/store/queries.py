"""The seam between the reading commands and where their rows come from.

The code that puts an answer together (`targets`, `impact`, `why`, `listing`, `lookups`, `gaps`) asks a `GraphQueries`.
`CypherQueries` answers from today's graph in Neo4j, `MemoryQueries` from a graph in memory, and `sync.past_queries`
from a past revision. All give the same rows in the same order.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from enum import Enum, auto
from typing import Any, NamedTuple, Protocol, TypedDict, TypeVar

from teckel_graph.graph import Graph, Node
from teckel_graph.results import Consumer, DeclaredAt, ListedNode, Owned, Reached, Steering
from teckel_graph.store.source_settings import BySource
from teckel_graph.traversal.columns import TouchedColumn
from teckel_graph.traversal.doubts import AssumedColumn
from teckel_graph.traversal.lookup import GraphLookup
from teckel_graph.traversal.tags import TagProof

_Result = TypeVar("_Result")


class Extent(Enum):
    """How far a caller will walk from some nodes. Each extent includes those before it."""

    UPSTREAM = auto()
    READERS = auto()  # what depends on them directly
    DOWNSTREAM = auto()


class TagQuestion(Enum):
    """A question about a tag, with the name of its ready query."""

    WHY = "why"
    WHY_COLUMN = "why-column"
    WHY_NOT = "why-not"
    WHY_NOT_COLUMN = "why-not-column"


class NodeRow(TypedDict):
    """The row of the query `show`."""

    properties: dict[str, Any]
    columns: list[dict[str, Any]]
    declared: list[DeclaredAt]
    reads: list[str]
    readBy: list[str]


class PipelineName(NamedTuple):
    id: str
    namespace: str | None
    name: str


class SourceSync(NamedTuple):
    """How a source's last ingest went. Of the past, `synced_at` is None, as syncs that repeat are not kept."""

    source: str
    synced_at: str | None
    skipped: list[str]
    unfinished: bool | None


class Unlocated(NamedTuple):
    """An input or output whose location is not resolved, and where one pipeline declares it."""

    id: str
    type: str
    location: str | None
    pipeline: str
    file: str
    line: int


class PipelineGaps(NamedTuple):
    """A pipeline with code whose lineage is not known. `gaps` is its property of that name."""

    id: str
    file: str
    gaps: str
    assets: list[str]


class NestedDataset(NamedTuple):
    """The dataset `id`, whose `place` is inside or around another `dataset`, and the assets that use it."""

    id: str
    place: str
    dataset: str
    readers: list[str]
    writers: list[str]


class MatchCandidate(NamedTuple):
    """A dataset that shares its match key with another, with the assets that use it and the hosts that they list."""

    id: str
    hosts: list[str]
    readers: list[str]
    writers: list[str]


class GraphQueries(Protocol):
    """What the reading commands ask of the store. An id must exist, unless a method is there to find that out."""

    def at_once(
        self, questions: Callable[[GraphQueries], _Result], likely: Callable[[GraphQueries], object] | None = None
    ) -> _Result:
        """The result of `questions`, of which none needs another's answer, so that a store takes one round trip.

        To learn its queries, `questions` may first be run on an empty store. So may `likely`, a guess at what comes
        next. If the guess is right, that takes no round trip of its own.
        """
        return questions(self)

    # The graph itself

    def graph(self, ids: Collection[str], extent: Extent = Extent.UPSTREAM) -> GraphLookup:
        """A graph to walk. It is whole only within this extent of these nodes or pipelines."""

    def graph_with_checks(self, ids: Collection[str]) -> GraphLookup:
        """A graph that also has the checks of other pipelines on these assets, which a question has reached."""

    def whole_graph(self) -> Graph: ...

    def pipeline(self, id_: str) -> Node: ...

    def settings(self) -> BySource: ...

    # Targets

    def existing(self, ids: Collection[str]) -> dict[str, bool]:
        """Those of these ids that exist, each with whether it is a pipeline's."""

    def named(self, name: str) -> list[str]:
        """The assets and exposures with a name, or under a URN that none has in its plain form."""

    def escaped_ids(self, start: str, end: str) -> dict[str, bool]:
        """The ids that have an escape and that start and end so, each with whether it is a pipeline's."""

    def column_name(self, id_: str) -> str | None:
        """The name of the column with this id, if there is one."""

    def ids_by_name(self) -> dict[str, list[str]]:
        """Every name, with the first few ids that have it."""

    # Impact and paths

    def reached(self, id_: str, upstream: bool, depth: int | None = None) -> list[Reached]:
        """What depends on a node, or feeds it, up to a depth. The nearest come first."""

    def reached_among(self, id_: str, upstream: bool, ids: Collection[str]) -> list[Reached]:
        """The rows of `reached` for these nodes alone."""

    def path(self, start: str, end: str) -> list[Reached]:
        """The shortest way of the data. Of several, it is the one whose ids sort first, read from the end."""

    def touched_columns(self, id_: str, column: str, upstream: bool, values_only: bool) -> list[TouchedColumn]: ...

    def column_nodes(self, id_: str, column: str) -> dict[str, str]:
        """The name of each node that holds a column of an asset, or of a dataset's readers and writers, by its id."""

    # More about what an impact has reached. Ask for the impact first, as nothing else may have been built.

    def column_uses(self, columns: Collection[tuple[str, str]], above: str | None) -> list[Steering]:
        """The steps that these columns of these assets steer: all of them, or those at or `above` a node."""

    def assumed_columns(self, ids: Sequence[str]) -> list[AssumedColumn]:
        """Those of these columns that an input may or may not have, and that no writer lists."""

    def alias_readers(self, ids: Sequence[str], column: str) -> list[str]:
        """The steps that read one of these assets, and take this name for an alias of their own."""

    def consumers(self, exposures: Collection[str]) -> list[Consumer]: ...

    def by_owner(self, ids: Collection[str]) -> list[Owned]:
        """These assets, exposures and pipelines by owner. Those that have none come last."""

    def pipelines_read(self, ids: Collection[str]) -> dict[str, list[str]]:
        """For each of these pipelines, at least those among them that it reads from."""

    # Nodes and lists

    def node(self, id_: str) -> NodeRow: ...

    def listed(self, type: str | None, tag: str | None, pipeline: str | None, owner: str | None) -> list[ListedNode]:
        """The rows of the query `list`."""

    def listed_columns(self, tag: str | None, pipeline: str | None, owner: str | None) -> list[ListedNode]:
        """The rows of the query `columns`."""

    def check_ids(self, pipeline: str | None, owner: str | None) -> list[str]:
        """The ids in the rows of the query `checks`."""

    def pipeline_names(self) -> list[PipelineName]: ...

    def owner_names(self) -> set[str]: ...

    # Tags

    def tag_proofs(self, question: TagQuestion, target: str, tag: str, column: str | None) -> list[TagProof]: ...

    def known_tags(self) -> set[str]:
        """Every tag that a pipeline declares, or the settings give to a dataset."""

    def unresolved_upstream(self, id_: str) -> dict[str, str]:
        """The nodes at or above this one whose sources are not known, each with the kind of its gap."""

    def tables_upstream(self, id_: str) -> list[str]:
        """The datasets at or above a node that may have another name."""

    # Gaps

    def unfinished_revision(self) -> int | None:
        """The revision that a write has only partly made in this graph. A built graph is always whole."""
        return None

    def syncs(self) -> list[SourceSync]:
        """The last sync of each source that has pipelines or skipped files."""

    def unresolved(self) -> dict[str, list[str]]:
        """Each URN that no pipeline declares, with its readers."""

    def unlocated(self) -> list[Unlocated]: ...

    def pipeline_gaps(self) -> list[PipelineGaps]: ...

    def nested_datasets(self, datasets: Sequence[str]) -> list[NestedDataset]: ...

    def match_candidates(self, keys: Collection[str]) -> list[MatchCandidate]:
        """The datasets that have one of these match keys, where several do."""
