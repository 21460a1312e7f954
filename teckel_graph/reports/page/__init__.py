"""The lineage page (`docs/viewing.md`). A file holds its part of the graph, and the live page asks a server for it."""

from __future__ import annotations

import base64
import gzip
import hashlib
import html
import json
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from string import Template
from typing import Any, TypedDict

from teckel_graph.reports.page import libraries
from teckel_graph.reports.page.columns import EDGE_FLAGS
from teckel_graph.reports.page.content import content
from teckel_graph.results import Gap, RevisionStamp
from teckel_graph.store.targets import FoundTarget
from teckel_graph.store.viewing import GraphPart, PipelineOutline, StoreCounts, counts_of, outlines_of

_FOLDER = Path(__file__).parent
# They share one scope, as a page that is a single file cannot import.
_SCRIPTS = (
    "elements",
    "graph",
    "reach",
    "state",
    "file_search",
    "file_source",
    "server_source",
    "choosing",
    "views",
    "focus",
    "scene",
    "labels",
    "cards",
    "layout",
    "drawing",
    "viewport",
    "lists",
    "details",
    "lineage_panel",
    "tag_panel",
    "panel",
    "search",
    "toolbar",
    "main",
)
_STYLES = ("theme", "frame", "picture", "panel")
_HEAD_BYTES = 1024


class Snapshot(TypedDict):
    """All that a file holds. One with a `target` opens there, and has only the pipelines of that one's lineage."""

    graph: dict[str, Any]
    pipelines: list[PipelineOutline]
    counts: StoreCounts
    target: str | None
    column: str | None
    gaps: list[dict[str, str]]
    changes: dict[str, list[Any]]
    at: RevisionStamp | None
    written: str


def snapshot(part: GraphPart, target: FoundTarget | None = None, gaps: Sequence[Gap] = ()) -> Snapshot:
    """The snapshot of a part as it is today, with no changes yet."""
    return {
        "graph": content(part),
        "pipelines": outlines_of(part),
        "counts": counts_of(part),
        "target": target.id if target else None,
        "column": target.column if target else None,
        "gaps": [{"message": gap["message"]} for gap in gaps],
        "changes": {},
        "at": None,
        "written": datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC"),
    }


def file_page(held: Snapshot) -> str:
    """A page that works offline."""
    # Packed, a large store is small enough to attach, and no user's text can be taken for markup.
    packed = gzip.compress(json.dumps(held, separators=(",", ":")).encode(), compresslevel=6, mtime=0)
    return _page(base64.b64encode(packed).decode(), may_connect_to="'none'")


@cache
def live_page() -> str:
    """A page that holds nothing, and asks the server that it came from."""
    return _page("", may_connect_to="'self'")


def is_page(file: Path) -> bool:
    """Whether a file is a lineage page, of this release or an earlier one."""
    with file.open("rb") as opened:
        head = opened.read(_HEAD_BYTES)
    return b"<title>Lineage</title>" in head and b"default-src 'none'" in head


def _page(held: str, may_connect_to: str) -> str:
    flags = [f"const {name} = {value};" for name, value in EDGE_FLAGS.items()]
    own = "\n".join([*flags, *(_read(f"scripts/{name}.js") for name in _SCRIPTS)])
    style, library = "\n".join(_read(f"styles/{name}.css") for name in _STYLES), libraries.script()
    policy = (
        f"default-src 'none'; connect-src {may_connect_to}; img-src data:; "
        f"style-src {_hash(style)}; script-src {_hash(library)} {_hash(own)}"
    )
    return Template(_read("page.html")).substitute(
        policy=policy,
        style=style,
        licences=html.escape(libraries.licences()),
        content=held,
        library=library,
        script=own,
    )


def _read(name: str) -> str:
    return (_FOLDER / name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
