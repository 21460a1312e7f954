"""The properties of nodes and edges: the type of each, and what a change to it means (`docs/graph-model.md`).

These are ours. Any other property in Neo4j is a user's own, and is left alone. One with no value is absent.
"""

from collections.abc import Mapping
from enum import Enum, auto
from typing import Annotated, Any, TypedDict


class Trait(Enum):
    """A fact about a property that some part of the program acts on. `having` lists the properties with one."""

    JSON = auto()  # it holds JSON text, because a property in Neo4j cannot be a map
    INTERNAL = auto()  # it serves our own queries, and `show` leaves it out
    COMPUTED = auto()  # it follows from other nodes, so reports describe its changes as those of tags or columns
    INHERITED = auto()  # readers compute their own values from it, so a change rebuilds them
    SCHEMA = auto()  # a change may alter which columns a reader finds
    DATA = auto()  # a change alters the data that readers get
    LOGGED = auto()  # it never held a credential, so the history gives its old value even in an upgrade


_Json = Annotated[str, Trait.JSON]
_Type = Annotated[str, Trait.INHERITED, Trait.SCHEMA, Trait.DATA, Trait.LOGGED]
_ColumnIds = Annotated[list[str], Trait.INTERNAL, Trait.COMPUTED, Trait.INHERITED, Trait.SCHEMA]
_Definition = Annotated[str, Trait.JSON, Trait.SCHEMA, Trait.DATA]
_TagSummary = Annotated[list[str], Trait.COMPUTED]


class _NodeProperties(TypedDict, total=False):
    name: Annotated[str, Trait.INHERITED]
    tags: Annotated[list[str], Trait.COMPUTED, Trait.INHERITED]


class _SearchableProperties(_NodeProperties, total=False):
    allTags: _TagSummary


class _TaggableProperties(_SearchableProperties, total=False):
    declaredTags: Annotated[list[str], Trait.LOGGED]


class _DescribedProperties(TypedDict, total=False):
    description: str
    meta: _Json


class _OwnerProperties(TypedDict, total=False):
    owner: Annotated[str, Trait.LOGGED]
    ownerEmail: str
    ownerType: str


class _OwnedProperties(_DescribedProperties, _OwnerProperties, total=False):
    namespace: str
    freshness: str


class _DeclaredProperties(_TaggableProperties, _OwnedProperties, total=False):
    type: _Type
    urn: str
    removeTags: Annotated[list[str], Trait.LOGGED]
    maturity: Annotated[str, Trait.LOGGED]
    url: str


class AssetProperties(_DeclaredProperties, total=False):
    operation: Annotated[str, Trait.DATA]
    definition: _Definition
    format: Annotated[str, Trait.DATA]
    streaming: Annotated[bool, Trait.DATA]
    path: Annotated[str, Trait.DATA]
    options: Annotated[str, Trait.JSON, Trait.DATA]
    mode: Annotated[str, Trait.DATA]
    datasets: Annotated[list[str], Trait.SCHEMA, Trait.DATA, Trait.LOGGED]
    columnIds: _ColumnIds
    assumedColumnIds: _ColumnIds
    trustedAliases: Annotated[list[str], Trait.INTERNAL, Trait.COMPUTED]
    columnTags: _TagSummary
    unlocated: bool
    hosts: list[str]


class DatasetProperties(_TaggableProperties, _OwnerProperties, total=False):
    type: _Type
    description: str
    declaredColumns: Annotated[str, Trait.JSON, Trait.INTERNAL, Trait.INHERITED, Trait.SCHEMA]
    closedSchema: Annotated[bool, Trait.INTERNAL, Trait.INHERITED, Trait.SCHEMA]
    matchKey: Annotated[str, Trait.INTERNAL]
    readerTags: _TagSummary
    columnTags: _TagSummary


class ExposureProperties(_DeclaredProperties, total=False):
    kind: str
    consumer: str
    columnTags: _TagSummary


class PipelineProperties(_NodeProperties, _OwnedProperties, total=False):
    source: Annotated[str, Trait.LOGGED]
    file: Annotated[str, Trait.LOGGED]
    line: int
    version: str
    schedule: str
    links: _Json
    contacts: _Json
    catalog: _Json
    reportedAt: str
    gaps: Annotated[str, Trait.JSON, Trait.INTERNAL]
    hasGaps: Annotated[bool, Trait.INTERNAL]  # `gaps` may be too long for an index
    tablesOnly: Annotated[bool, Trait.INTERNAL]


class _MaskableProperties(_SearchableProperties, total=False):
    maskedTags: Annotated[list[str], Trait.COMPUTED, Trait.INHERITED]


class ColumnProperties(_TaggableProperties, _DescribedProperties, _MaskableProperties, total=False):
    constraints: list[str]
    glossaryTerm: str
    assumed: Annotated[bool, Trait.COMPUTED]
    inferred: Annotated[bool, Trait.INTERNAL]
    readerTags: _TagSummary
    dataType: Annotated[str, Trait.COMPUTED, Trait.INHERITED]
    expression: Annotated[str, Trait.COMPUTED]


# `except` is a keyword, so it cannot be a field of a class.
_ExceptProperty = TypedDict(
    "_ExceptProperty", {"except": Annotated[list[str], Trait.COMPUTED, Trait.INHERITED, Trait.SCHEMA]}, total=False
)


class UnknownColumnsProperties(_MaskableProperties, _ExceptProperty):
    pass


class CheckProperties(_OwnerProperties, total=False):
    name: Annotated[str, Trait.INHERITED]
    type: _Type
    suite: str
    severity: Annotated[str, Trait.LOGGED]
    stopsRun: Annotated[bool, Trait.COMPUTED]
    columns: Annotated[list[str], Trait.COMPUTED]
    readsAnyColumn: Annotated[bool, Trait.COMPUTED]
    filter: str
    description: str
    definition: _Definition


class Properties(
    AssetProperties,
    DatasetProperties,
    ExposureProperties,
    PipelineProperties,
    ColumnProperties,
    UnknownColumnsProperties,
    CheckProperties,
):
    """The properties of a node of any label."""


class EdgeProperties(TypedDict, total=False):
    """The properties of an edge of any type."""

    role: str
    line: int
    dependsOn: list[str]
    columns: list[str]
    assumedColumns: list[str]
    namedColumns: list[str]
    bareColumns: list[str]
    tables: str
    foreignKeys: str
    kind: str
    masking: bool
    certain: bool
    flow: str
    byName: bool
    inferred: bool
    required: bool


def having(trait: Trait) -> frozenset[str]:
    """The names of the node properties that have a trait."""
    hints = Properties.__annotations__.items()
    return frozenset(name for name, hint in hints if trait in getattr(hint, "__metadata__", ()))


def differences(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, tuple[Any, Any]]:
    """The old and new value of each property that differs, by name and in order. An absent value is None."""
    pairs = ((name, (old.get(name), new.get(name))) for name in sorted(old.keys() | new.keys()))
    return {name: values for name, values in pairs if values[0] != values[1]}
