"""A subgraph as Mermaid or Graphviz text. Data flows left to right, and each pipeline is a box."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from teckel_graph.reports.text import one_line

Nodes = Sequence[Mapping[str, Any]]
Edges = Iterable[tuple[str, str]]

_FILLS = {
    "input": "#d6e9fb",
    "transformation": "#eceff3",
    "output": "#d5f0dd",
    "dataset": "#fdeecb",
    "exposure": "#ebdcf7",
    "unresolved": "#fbd9d9",
}
_MERMAID_SHAPES = {"dataset": ('[("', '")]'), "exposure": ('(["', '"])')}
# Mermaid reads HTML, Markdown, icons and mathematics in a label, and even the statement `direction TB`.
_MERMAID_SYNTAX = re.compile(r"[^\w /.,=-]|(?<![^\W_])_|_(?![^\W_])|(?<=direction) ")
_DOT_SHAPES = {"dataset": "cylinder", "exposure": "oval"}


def mermaid(nodes: Nodes, edges: Edges, marked: Collection[str] = ()) -> str:
    """A node has `id`, `name`, `type` and `pipelines`. Those `marked` get a heavy border."""
    keys = _keys(nodes)
    lines = ["flowchart LR"]
    for number, (pipeline, members) in enumerate(_by_pipeline(nodes).items()):
        drawn = []
        for node in members:
            opening, closing = _MERMAID_SHAPES.get(node["type"], ('["', '"]'))
            drawn.append(f"  {keys[node['id']]}{opening}{_mermaid_text(node['name'])}{closing}:::{node['type']}")
        if pipeline:
            drawn = [f'  subgraph p{number}["{_mermaid_text(pipeline)}"]', *(f"  {line}" for line in drawn), "  end"]
        lines += drawn
    lines += (f"  {keys[start]} --> {keys[end]}" for start, end in edges)
    kinds = {node["type"] for node in nodes}
    lines += (f"  classDef {kind} fill:{fill},stroke:#555,color:#111" for kind, fill in _FILLS.items() if kind in kinds)
    lines += (f"  style {keys[id_]} stroke-width:3px" for id_ in marked if id_ in keys)
    return "\n".join(lines)


def dot(nodes: Nodes, edges: Edges, marked: Collection[str] = ()) -> str:
    keys = _keys(nodes)
    lines = [
        "digraph lineage {",
        "  rankdir=LR",
        '  fontname="Helvetica"',
        '  node [style=filled fontname="Helvetica"]',
    ]
    for number, (pipeline, members) in enumerate(_by_pipeline(nodes).items()):
        drawn = [
            f'  {keys[node["id"]]} [label="{_dot_text(node["name"])}" shape={_DOT_SHAPES.get(node["type"], "box")} '
            f'fillcolor="{_FILLS[node["type"]]}"{" penwidth=3" if node["id"] in marked else ""}]'
            for node in members
        ]
        if pipeline:
            box = [f"  subgraph cluster_{number} {{", f'    label="{_dot_text(pipeline)}"', '    color="#999999"']
            drawn = [*box, *(f"  {line}" for line in drawn), "  }"]
        lines += drawn
    return "\n".join([*lines, *(f"  {keys[start]} -> {keys[end]}" for start, end in edges), "}"])


def _keys(nodes: Nodes) -> dict[str, str]:
    return {node["id"]: f"n{number}" for number, node in enumerate(nodes)}


def _by_pipeline(nodes: Nodes) -> dict[str, list[Mapping[str, Any]]]:
    groups = defaultdict(list)
    for node in nodes:
        groups[min(node["pipelines"], default="")].append(node)
    return groups


def _mermaid_text(text: str) -> str:
    return _MERMAID_SYNTAX.sub(lambda match: f"#{ord(match[0])};", one_line(text))


def _dot_text(text: str) -> str:
    return one_line(text).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
