"""Ids, nodes and edges, as they stand in Neo4j (`docs/graph-model.md`).

A graph is a dict of nodes by id, and each node holds the edges that leave it.
"""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from teckel_graph.graph import properties
from teckel_graph.graph.properties import EdgeProperties as EdgeProperties
from teckel_graph.graph.properties import Properties as Properties

# The first label of a node. Each has a unique `id`.
ASSET = "Asset"
DATASET = "Dataset"
EXPOSURE = "Exposure"
PIPELINE = "Pipeline"
COLUMN = "Column"
UNKNOWN_COLUMNS = "UnknownColumns"
CHECK = "Check"
LABELS = (ASSET, DATASET, EXPOSURE, PIPELINE, COLUMN, UNKNOWN_COLUMNS, CHECK)
COLUMN_LABELS = (COLUMN, UNKNOWN_COLUMNS)

CHECK_MARK = "@check/"  # in a check's id, between its pipeline and its suite

# An asset's second label, by its `type`.
ASSET_LABELS = {"input": "Input", "transformation": "Transformation", "output": "Output", "unresolved": "Unresolved"}

DEPENDS_ON = "DEPENDS_ON"
DECLARES = "DECLARES"
DECLARES_TABLE = "DECLARES_TABLE"
READS_FROM = "READS_FROM"
HAS_COLUMN = "HAS_COLUMN"
MAY_HAVE_COLUMN = "MAY_HAVE_COLUMN"
HAS_UNKNOWN_COLUMNS = "HAS_UNKNOWN_COLUMNS"
DERIVED_FROM = "DERIVED_FROM"
USES = "USES"
DECLARES_CHECK = "DECLARES_CHECK"
CHECKS = "CHECKS"
REFERENCES = "REFERENCES"
REFERS_TO = "REFERS_TO"
_CHECK_EDGE_TYPES = (DECLARES_CHECK, CHECKS, REFERENCES, REFERS_TO)
_COLUMN_EDGE_TYPES = (HAS_COLUMN, MAY_HAVE_COLUMN, HAS_UNKNOWN_COLUMNS, DERIVED_FROM, USES)
EDGE_TYPES = (DEPENDS_ON, DECLARES, DECLARES_TABLE, READS_FROM, *_COLUMN_EDGE_TYPES, *_CHECK_EDGE_TYPES)
# These say whose a node is.
OWNING_EDGE_TYPES = (DECLARES, DECLARES_CHECK, HAS_COLUMN, MAY_HAVE_COLUMN, HAS_UNKNOWN_COLUMNS)

# The values of `kind` on `DERIVED_FROM`: the earlier, the more of the value is left.
DERIVATION_KINDS = ("IDENTITY", "TRANSFORMATION", "AGGREGATION")

# The names of our properties on each label, beside `id`.
PROPERTIES = {
    ASSET: properties.AssetProperties.__optional_keys__,
    DATASET: properties.DatasetProperties.__optional_keys__,
    EXPOSURE: properties.ExposureProperties.__optional_keys__,
    PIPELINE: properties.PipelineProperties.__optional_keys__,
    COLUMN: properties.ColumnProperties.__optional_keys__,
    UNKNOWN_COLUMNS: properties.UnknownColumnsProperties.__optional_keys__,
    CHECK: properties.CheckProperties.__optional_keys__,
}
JSON_PROPERTIES = properties.having(properties.Trait.JSON)

URN_PREFIX = "teckel://"
DBT_PREFIX = "dbt://"
_DBT_URN_STARTS = tuple(f"{DBT_PREFIX}{kind}." for kind in ("model", "seed", "snapshot", "source", "exposure"))
_SOURCE_GROUP_MARK = "#@sources."
_LONGEST_COLUMN_KEY = 255  # Neo4j indexes no id of more than 8 kB
_ESCAPES = str.maketrans({"%": "%25", "@": "%40", "/": "%2F", "#": "%23"})


class Edge(NamedTuple):
    """An edge, seen from the node that it leaves. Only `USES` joins two nodes more than once, once for each `kind`."""

    type: str
    target: str
    target_label: str
    properties: EdgeProperties

    @property
    def key(self) -> tuple[str, str, str]:
        """The values that tell this edge from the other edges of its node."""
        return self.type, self.target, self.properties.get("kind", "") if self.type == USES else ""


@dataclass(slots=True)
class Node:
    """A node of the graph, with the edges that leave it."""

    id: str
    label: str
    properties: Properties
    edges: list[Edge] = field(default_factory=list)

    @property
    def kind(self) -> str:
        """The word that answers give as a node's type. A check's own `type` property says what it tests."""
        if self.label in COLUMN_LABELS:
            return "column"
        return self.label.lower() if self.label in (PIPELINE, CHECK) else self.properties.get("type", "")

    def targets(self, edge_type: str) -> Iterator[str]:
        return (edge.target for edge in self.edges if edge.type == edge_type)

    def own_column_ids(self) -> list[str]:
        """Returns the ids of an asset's own column nodes. A column that only passes through is another asset's."""
        return [edge.target for edge in self.edges if edge.type in (HAS_COLUMN, HAS_UNKNOWN_COLUMNS)]


Graph = dict[str, Node]


class ColumnReader(NamedTuple):
    """A node with an inferred edge to a column. `required` is that of the edge, which only one to a namesake has."""

    name: str
    required: bool | None
    declared_tags: list[str]
    data_type: str | None

    @classmethod
    def of(cls, node: Node, required: bool | None) -> ColumnReader:
        own = node.properties
        return cls(own["name"], required, own.get("declaredTags", []), own.get("dataType"))


def escape(name: str) -> str:
    """Returns a name as it stands in an id: `a/b` is `a%2Fb`."""
    return name.translate(_ESCAPES)


def urn(namespace: str, name: str) -> str:
    return f"{URN_PREFIX}{escape(namespace)}/{escape(name)}"


def dbt_urn(unique_id: str) -> str:
    """Returns the id of a dbt node's asset or exposure, such as `dbt://model.shop.orders`."""
    return DBT_PREFIX + escape(unique_id)


def dbt_pipeline_id(unique_id: str) -> str:
    return f"{escape(unique_id)}@dbt"


def is_urn(text: str) -> bool:
    return text[: len(URN_PREFIX)].lower() == URN_PREFIX or text.startswith(_DBT_URN_STARTS)


def split_urn(text: str) -> tuple[str, str]:
    """Returns the namespace and the name in a URN without a suffix, still escaped. dbt's namespace is its package."""
    rest = text.partition("://")[2]
    if text.startswith(DBT_PREFIX):
        namespace, _, name = rest.partition(".")[2].partition(".")
    else:
        namespace, _, name = rest.partition("/")
    return namespace, name


def short_name(reference: str) -> str:
    """Returns the name by which SQL and expressions know an asset: a URN's last part."""
    return reference.rpartition("/")[2] if is_urn(reference) else reference


def column_id(asset_id: str, name: str) -> str:
    return asset_id + _column_suffix(name)


@lru_cache(maxsize=16_384)  # a name comes again in every asset that it passes through
def _column_suffix(name: str) -> str:
    key = escape(name.lower())
    if len(key) > _LONGEST_COLUMN_KEY:
        key = f"{key[:_LONGEST_COLUMN_KEY]}@{short_hash(key)}"
    return f"#{key}"


def unknown_columns_id(asset_id: str, view: str = "") -> str:
    """Returns the id of the node for all of an asset's columns that no file names. No column's key starts with `@`.

    Pipelines that share an input each know other columns of it, so each has a `view` of its own.
    """
    return f"{asset_id}#@unknown{'.' + short_hash(view) if view else ''}"


def source_group_id(asset_id: str, number: int) -> str:
    """Returns the id of a source group: a node that stands between many columns and the sources that all may have.

    Its label is `UnknownColumns`. It is in no schema and holds no column, so it has no `except`.
    """
    return f"{asset_id}{_SOURCE_GROUP_MARK}{number}"


def is_source_group(id_: str) -> bool:
    return id_.startswith(_SOURCE_GROUP_MARK, id_.rfind("#"))


def owner_of(column: str) -> str:
    """Returns the id of the asset that holds the column with this id."""
    return column.rpartition("#")[0]


def short_hash(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:10]


def all_tags(properties: Properties) -> set[str]:
    """The tags that searches and policies count. They are those of `allTags`, spelt as typed where that is known."""
    tags = set(properties.get("tags", ()))
    # In a store of format 1, only datasets counted more than their own tags.
    if "allTags" in properties or properties.get("type") == "dataset":
        tags.update(properties.get("readerTags", ()), properties.get("columnTags", ()))
    return tags | set(properties.get("allTags", ())).difference(map(str.lower, tags))


def merged_column_tags(
    tables: Iterable[tuple[str, Mapping[str, Iterable[str]]]],
) -> dict[str, dict[str, tuple[str, ...]]]:
    """Adds up the tags of columns, given as (location, tags by column). A location may come more than once."""
    merged: dict[str, dict[str, tuple[str, ...]]] = {}
    for location, columns in tables:
        own = merged.setdefault(location, {})
        for name, tags in columns.items():
            own[name] = tuple(sorted({*own.get(name, ()), *tags}))
    return merged


@dataclass(frozen=True, slots=True)
class GraphSettings:
    """The settings that shape the graph: those of one source, or the union of all sources'.

    `aliases` maps a location prefix to the prefix that it stands for, `bases` a source to the location that its
    relative paths lie under, and `dataset_tags` a location or a `*` pattern to tags. `column_tags` maps a location to
    the tags of each of its columns. All are kept as written.
    """

    aliases: Mapping[str, str] = field(default_factory=dict)
    bases: Mapping[str, str] = field(default_factory=dict)
    masking_functions: frozenset[str] = frozenset()
    dataset_tags: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    column_tags: Mapping[str, Mapping[str, tuple[str, ...]]] = field(default_factory=dict)


def declared_columns(dataset: Node) -> list[dict[str, Any]]:
    """The columns of a dataset's own schema, which the settings, a DatasetEvent or a `CREATE TABLE` have declared."""
    return list(json.loads(dataset.properties.get("declaredColumns", "[]")))


def assets_behind(graph: Graph, ids: Iterable[str]) -> list[str]:
    """These nodes, with each dataset's writers in its place. An input's columns are linked to theirs."""
    found: list[str] = []
    for id_ in ids:
        node = graph.get(id_)
        found += node.targets(DEPENDS_ON) if node and node.label == DATASET else [id_]
    return found


def definition_of(node: Node) -> dict[str, Any]:
    """The decoded `definition` of a step or a check."""
    return dict(json.loads(node.properties["definition"]))
