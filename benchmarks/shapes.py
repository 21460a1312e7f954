"""Generates shapes whose lineage could grow with the square of their size. Each function takes that size."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tests.support.pipelines import keep, pipeline, reads, select, step, writes

Document = dict[str, Any]
Shape = Callable[[int], list[Document]]


def _names(columns: int) -> list[str]:
    return [f"c{number}" for number in range(columns)]


def _table(name: str, columns: int) -> Any:
    return reads(name, f"s3://shapes/{name}", columns=[{"name": column} for column in _names(columns)])


def _selecting(source: str, columns: int, *parts: Any) -> list[Document]:
    last = select("chosen", source, *_names(columns)), writes("chosen", "s3://shapes/chosen")
    return [pipeline("shape", *parts, *last, namespace="shapes")]


def positional_union(columns: int) -> list[Document]:
    both = step("both", "union", {"sources": ["left", "right"]})
    return _selecting("both", columns, _table("left", columns), _table("right", columns), both)


def custom_step(columns: int) -> list[Document]:
    made = step("made", "custom", {"from": "raw", "component": "scorer"})
    return _selecting("made", columns, _table("raw", columns), made)


def wide_table(columns: int) -> list[Document]:
    """A table that is filtered and written, and a second pipeline that selects each of its columns."""
    parts = _table("raw", columns), keep("kept", "raw"), writes("kept", "s3://shapes/wide")
    reader = _selecting("wide", columns, reads("wide", "s3://shapes/wide"))
    return [pipeline("writer", *parts, namespace="shapes"), *reader]


def shared_table(users: int) -> list[Document]:
    """So many pipelines write one table of ten columns, and as many read it."""
    documents = []
    for number in range(users):
        for name, source, target in ((f"w{number}", f"raw{number}", "hub"), (f"r{number}", "hub", f"mart{number}")):
            first = reads(f"{name}_in", f"s3://shapes/{source}")
            last = select(name, f"{name}_in", *_names(10)), writes(name, f"s3://shapes/{target}")
            documents.append(pipeline(name, first, *last, namespace="shapes"))
    return documents
