"""The libraries that a page carries, read from the packages that ship them: dagre lays out, and D3 draws."""

from __future__ import annotations

import re
from importlib.metadata import distribution
from pathlib import Path

_D3_NOTICE = (
    "D3: Copyright (c) 2010-2016, Michael Bostock. All rights reserved. Under the three-clause BSD licence, whose "
    "conditions and disclaimer stand in full above (https://github.com/d3/d3/blob/v3.5.16/LICENSE)."
)


def script() -> str:
    return ";\n".join([_shipped("d3", "d3.js"), _shipped("dagre_d3", "dagre-d3.min.js")])


def licences() -> str:
    """The minified bundle has lost all but its first notice, so they come from the full one. D3's file has none."""
    comments = re.findall(r"^/\*.*?\*/", _shipped("dagre_d3", "dagre-d3.js"), re.DOTALL | re.MULTILINE)
    notices = [
        re.sub(r"^ ?/?\*+/? ?", "", text, flags=re.MULTILINE).strip() for text in comments if "Copyright" in text
    ]
    return "\n\n\n".join(["dagre-d3, with dagre, graphlib and lodash:", *notices, _D3_NOTICE])


def _shipped(library: str, name: str) -> str:
    path = distribution(f"XStatic-{library}").locate_file(f"xstatic/pkg/{library}/data/{name}")
    return Path(str(path)).read_text(encoding="utf-8")
