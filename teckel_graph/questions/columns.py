"""Which columns an asset or a dataset has, and what to say of a name that is not among them."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from teckel_graph.diagnostics import UnknownTarget, nearest
from teckel_graph.graph import COLUMN, DATASET, EXPOSURE, Node, declared_columns
from teckel_graph.results import Gap, ShownNode
from teckel_graph.traversal.lookup import GraphLookup
from teckel_graph.traversal.schemas import UNKNOWN, assets_of, find_column


class ColumnList(NamedTuple):
    """The tags of each known column, by its name. `unknown_tags` is None if there can be no other columns."""

    tags: dict[str, set[str]]
    unknown_tags: set[str] | None

    def carrying(self, tag: str) -> list[str]:
        """The columns that have a tag, in any case. `*` stands for those that no file names."""
        columns = self.tags | {UNKNOWN: self.unknown_tags or set()}
        return [name for name, tags in columns.items() if tag.lower() in map(str.lower, tags)]


def holders_of(graph: GraphLookup, target: str) -> list[Node]:
    """The assets that hold a target's columns: a dataset's writers and then its readers, or what an exposure uses."""
    if graph[target].label == EXPOSURE:
        return list(graph.parents([graph[target]]).values())
    return list(assets_of(graph, target, "output", "input"))


def declared_tags(dataset: Node) -> dict[str, list[str]]:
    """The columns that the settings or a schema declare for a table itself, each with its declared tags."""
    return {column["name"]: column.get("declaredTags", []) for column in declared_columns(dataset)}


def list_columns(graph: GraphLookup, target: str) -> ColumnList:
    """A target's columns. A dataset has those that are declared for it, and those of its writers and readers."""
    properties, holders = graph[target].properties, holders_of(graph, target)
    found = list(declared_tags(graph[target]).items())
    nodes = [node for holder in holders for node in find_column(graph, holder, None)]
    found += [(node.properties["name"], node.properties["tags"]) for node in nodes if node.label == COLUMN]
    spellings: dict[str, str] = {}
    tags: dict[str, set[str]] = {}
    for name, own in found:
        tags.setdefault(spellings.setdefault(name.lower(), name), set()).update(own)
    unknown = [node for node in nodes if node.label != COLUMN]
    is_undescribed = graph[target].label == DATASET and not holders and not properties.get("closedSchema")
    if not unknown and not is_undescribed:
        return ColumnList(tags, None)
    return ColumnList(tags, {tag for node in unknown for tag in node.properties["tags"]})


def answers_to(name: str, column: str) -> bool:
    """Whether `column` means the column of this name. A join's `a.id` also answers to `id`."""
    return f".{name.lower()}".endswith(f".{column.lower()}")


def require_column(target: str, names: Collection[str], is_open: bool, column: str) -> list[Gap]:
    """Refuses a column that the target lacks, or gives a gap if it may have it, so that a typo is no "nothing"."""
    if any(answers_to(name, column) for name in names) or (is_open and column == UNKNOWN):
        return []
    near = nearest(column, names, count=3)
    if not is_open:
        raise UnknownTarget(_lacks(target, column, near, len(names)), dict.fromkeys([*near, *names]))
    hint = f"; did you mean '{near[0]}'?" if near else ""
    message = f"no file names a column '{column}' in {target}; it is taken to be one of the undeclared ones{hint}"
    return [{"kind": "undeclared-column", "id": target, "message": message, "nodes": []}]


def only_column(shown: ShownNode, column: str) -> ShownNode:
    """What `show` says of a node, narrowed to one column. One that no file names leaves only the unknown columns."""
    require_column(shown["id"], [known["name"] for known in shown["columns"]], shown["open_schema"], column)
    return {**shown, "column": column, "columns": [c for c in shown["columns"] if answers_to(c["name"], column)]}


def _lacks(target: str, column: str, near: Sequence[str], count: int) -> str:
    sentences = [f"{target} has no column '{column}'."]
    if near:
        sentences.append(f"Did you mean '{near[0]}'?")
    if count:
        sentences.append("Its one column is:" if count == 1 else f"Its {count:,} columns are:")
    return " ".join(sentences)
