"""The answer of `show`, as a terminal shows it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from teckel_graph.reports.answers import checks_text
from teckel_graph.reports.text import aligned, as_table, cell, one_line

_NOT_FACTS = (
    "columns",
    "column",
    "pipelines",
    "open_schema",
    "unknown_column_tags",
    "urn",
    "definition",
    "checks",
    "gaps",
)
_ONE_ON_A_LINE = ("declared_at", "reads", "read_by")
# The words for what a node depends on and for what depends on it, where they are not "reads" and "read by".
_WORDS = {
    "dataset": {"reads": "written by"},
    "output": {"reads": "writes the data of", "read_by": "feeds"},
    "exposure": {"reads": "depends on"},
    "pipeline": {"reads": "reads from"},
}


def node_text(node: Mapping[str, Any]) -> str:
    sections = ["\n".join(aligned(_facts(node)))]
    if "definition" in node:
        sections.append(_definition_text(node.get("operation", "definition"), node["definition"]))
    if columns := _column_rows(node):
        formulas = ["expression"] if any(column.get("expression") for column in columns) else []
        sections.append(as_table(columns, ["column", "type", "tags", "description", *formulas]))
    return "\n\n".join(filter(None, [*sections, checks_text(node.get("checks", ()))]))


def _facts(node: Mapping[str, Any]) -> Iterator[list[Any]]:
    places = [f"{place['file']}:{place['line']} ({place['pipeline']})" for place in node["declared_at"]]
    hidden = {*_NOT_FACTS, *(("name", "owner") if node["type"] == "dataset" else ())}  # its id and `owners` have them
    for key, value in {**node, "declared_at": places}.items():
        if value and key not in hidden:
            label = _WORDS.get(node["type"], {}).get(key) or _words(key)
            items = value if key in _ONE_ON_A_LINE else [value]
            yield from ([label if index == 0 else "", item] for index, item in enumerate(items))


def _definition_text(operation: str, definition: Mapping[str, Any]) -> str:
    """A query as it was typed, and any other operation as an outline of its keys."""
    lines = definition["query"].rstrip().expandtabs(4).splitlines() if operation == "sql" else _outline(definition)
    return "\n  ".join(map(one_line, [operation, *lines]))


def _outline(value: Any) -> list[str]:
    """Nested values in the manner of YAML, with text as it is, so that an expression needs no escapes."""
    lines = []
    if isinstance(value, dict) and value:
        for key, item in value.items():
            inner = _outline(item)
            is_short = len(inner) == 1 and not (item and isinstance(item, list | dict))
            lines += [f"{key}: {inner[0]}"] if is_short else [f"{key}:", *(f"  {line}" for line in inner)]
    elif isinstance(value, list) and value:
        for item in value:
            first, *others = _outline(item)
            lines += [f"- {first}", *(f"  {line}" for line in others)]
    else:
        lines = (value.rstrip().splitlines() if isinstance(value, str) else []) or [cell(value)]
    return lines


def _column_rows(node: Mapping[str, Any]) -> list[dict[str, Any]]:
    rows = [
        column
        | {"column": column["name"] + (" (uncertain)" if column["assumed"] else ""), "type": column["dataType"]}
        | {"expression": " ".join(column.get("expression", "").split())}
        for column in node["columns"]
    ]
    if node["open_schema"] and not (rows and "column" in node):
        rows.append({"column": "*", "tags": node["unknown_column_tags"], "description": "any that no file names"})
    return rows


def _words(key: str) -> str:
    return "".join(f" {c.lower()}" if c.isupper() else c for c in key.replace("_", " "))
