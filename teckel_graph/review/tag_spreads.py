"""Finds the tables, their columns and the exposures that a tag newly reaches, or reaches no longer hashed."""

from __future__ import annotations

from collections.abc import Iterator

from teckel_graph.graph import COLUMN, COLUMN_LABELS, DATASET, EXPOSURE, Node, all_tags, is_source_group, owner_of
from teckel_graph.review.comparison import Comparison
from teckel_graph.review.results import TagSpread
from teckel_graph.traversal.schemas import find_column


def tag_spreads(comparison: Comparison) -> list[TagSpread]:
    """A table as a whole is listed only for a tag that none of its columns newly has."""
    delta = comparison.delta
    touched = [delta.after[id_] for id_ in sorted([*delta.added, *delta.changed])]
    columns = (node for node in touched if node.label in COLUMN_LABELS and not is_source_group(node.id))
    spreads = [spread for column in columns for spread in _of_column(comparison, column)]
    explained = {(spread["asset"], spread["tag"].lower()) for spread in spreads}
    for node in touched:
        if node.label in (DATASET, EXPOSURE) or _is_output_without_dataset(node):
            for tag in gained_tags(comparison.former(node.id), node):
                if (node.id, tag.lower()) not in explained:
                    spreads.append({"tag": tag, "asset": node.id, "column": None, "unmasked": False})
    return spreads


def gained_tags(old: Node | None, new: Node) -> list[str]:
    had = {tag.lower() for tag in all_tags(old.properties)} if old else set()
    return sorted(tag for tag in all_tags(new.properties) if tag.lower() not in had)


def _of_column(comparison: Comparison, column: Node) -> Iterator[TagSpread]:
    output = comparison.after[owner_of(column.id)]
    if not column.properties["tags"] or output.properties["type"] != "output":
        return
    name = column.properties["name"]
    old = comparison.former(output.id)
    earlier = find_column(comparison.before, old, name) if old else []
    had = {tag.lower() for node in earlier for tag in node.properties["tags"]}
    had_plain = {tag.lower() for node in earlier for tag in _unmasked_tags(node)}
    for place in output.properties["datasets"] or [output.id]:
        is_new_place = old is None or place not in (old.properties["datasets"] or [output.id])
        for tag in column.properties["tags"]:
            is_new = is_new_place or tag.lower() not in had
            if is_new or (tag in _unmasked_tags(column) and tag.lower() not in had_plain):
                shown = name if column.label == COLUMN else None
                yield {"tag": tag, "asset": place, "column": shown, "unmasked": not is_new}


def _unmasked_tags(column: Node) -> set[str]:
    return set(column.properties["tags"]).difference(column.properties.get("maskedTags", ()))


def _is_output_without_dataset(node: Node) -> bool:
    return node.properties.get("type") == "output" and not node.properties["datasets"]
