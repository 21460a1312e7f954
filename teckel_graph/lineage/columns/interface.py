"""What column tracing takes and returns for one pipeline. Links to other pipelines, and tags, are added later."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from teckel_graph.diagnostics import Diagnostic
from teckel_graph.graph import COLUMN, UNKNOWN_COLUMNS, Edge, Graph, Node, Properties
from teckel_graph.model.pipeline import Declared


class AssetColumn(NamedTuple):
    """A named column of an asset. It is `assumed` if it may not exist, like a bare name after a join."""

    name: str
    id: str
    assumed: bool = False
    data_type: str | None = None  # in the spelling of `sql.data_types`, where it is known


def column_node(id_: str, name: str, edges: list[Edge], data_type: str | None, expression: str | None = None) -> Node:
    properties: Properties = {"name": name}
    if data_type:
        properties["dataType"] = data_type
    if expression:
        properties["expression"] = expression
    return Node(id_, COLUMN, properties, edges)


class AssetUnknowns(NamedTuple):
    """An asset's `UnknownColumns` node, which stands for every unnamed column but the `excepted` (in lower case)."""

    id: str
    excepted: frozenset[str]

    def as_node(self, edges: list[Edge]) -> Node:
        return Node(self.id, UNKNOWN_COLUMNS, {"name": "*", "except": sorted(self.excepted)}, edges)


class AssetSchema(NamedTuple):
    """The finished schema of an asset, as its readers see it. It is closed if it has no `unknowns`, and else open.

    Its ids are of the nodes that hold the values. A column that only passes through has an earlier asset's node.
    """

    columns: tuple[AssetColumn, ...] = ()
    unknowns: tuple[AssetUnknowns, ...] = ()

    def nodes(self) -> list[tuple[str, str]]:
        """Returns the id and label of each of its nodes, in order."""
        return [(c.id, COLUMN) for c in self.columns] + [(unknown.id, UNKNOWN_COLUMNS) for unknown in self.unknowns]


@dataclass(slots=True)
class StepToTrace:
    """One input, transformation or output to trace, with what is known of the assets that it reads."""

    id: str
    name: str
    declared: Declared
    local: Mapping[str, str] = field(default_factory=dict)  # the id of the earlier step that each name means
    external: Mapping[str, list[AssetSchema]] = field(default_factory=dict)  # the schemas that each URN means, if any
    known: tuple[AssetColumn, ...] = ()  # an input's known columns, or those of an output's closed table
    closed: bool = False  # an input has no other columns than those, and they are in their true order
    unknown_id: str = ""  # the id of an input's `UnknownColumns` node
    checked: Sequence[tuple[str, bool]] = ()  # the columns that checks name in it, and whether each surely exists


@dataclass(slots=True)
class PipelineTrace:
    """The column lineage of one pipeline, by asset id."""

    schemas: dict[str, AssetSchema] = field(default_factory=dict)
    nodes: Graph = field(default_factory=dict)  # the column nodes, but for those of inputs, which `schemas` lists
    uses: dict[str, list[Edge]] = field(default_factory=dict)  # the `USES` edges that leave each asset
    trusted_aliases: dict[str, list[str]] = field(default_factory=dict)  # the `trustedAliases` of each step
    diagnostics: list[Diagnostic] = field(default_factory=list)
