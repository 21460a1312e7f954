"""What column tracing takes and gives, for one pipeline.

Tracing finds structure only. Linking an input's columns to what feeds them, and tags, come after it.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from teckel_graph.diagnostics import Diagnostic
from teckel_graph.graph import Edge, Graph
from teckel_graph.model.pipeline import Declared


class PortColumn(NamedTuple):
    """`assumed` marks a column that may not exist, such as an unqualified name that either side of a join may hold."""

    name: str
    id: str
    assumed: bool = False


class PortRest(NamedTuple):
    """An `UnknownColumns` node, and the names (lower case) that it does not stand for: its `except`."""

    id: str
    excepted: frozenset[str]


class Port(NamedTuple):
    """An asset's schema as its readers see it, in order. The ids are of the nodes that hold the values, which for a
    column that only passes through belong to an earlier asset. With no `rests` the schema is closed."""

    columns: tuple[PortColumn, ...] = ()
    rests: tuple[PortRest, ...] = ()


@dataclass(slots=True)
class Step:
    """One asset to trace. `declared` is an `Input`, a `Transformation` or an `Output`.

    An input starts with the columns in `known` (declared, or held by what feeds it) and an unknown rest, whose id is
    `rest_id`. For other assets, `local` gives the earlier step that a reference means, and `foreign` the ports of the
    assets that a URN means. A URN has none while it is unresolved.
    """

    id: str
    name: str
    declared: Declared
    local: Mapping[str, str] = field(default_factory=dict)
    foreign: Mapping[str, list[Port]] = field(default_factory=dict)
    known: tuple[PortColumn, ...] = ()
    rest_id: str = ""


@dataclass(slots=True)
class Trace:
    """`nodes` are the `Column` and `UnknownColumns` nodes of transformations and outputs, with their edges. Those of
    inputs are not among them: an input's port lists them, with all that later steps mention. `uses` holds the `USES`
    edges that leave each asset."""

    ports: dict[str, Port] = field(default_factory=dict)
    nodes: Graph = field(default_factory=dict)
    uses: dict[str, list[Edge]] = field(default_factory=dict)
    diagnostics: list[Diagnostic] = field(default_factory=list)
