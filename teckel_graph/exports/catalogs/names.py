"""Users' text as a name that a catalog takes."""

from __future__ import annotations

import re

from teckel_graph.graph import short_hash


def fitted(text: str, forbidden: re.Pattern[str], longest: int) -> str:
    """The text itself where it is allowed. Otherwise a hash keeps it apart from others: `a>b` is `a_b_04f1...`."""
    if 0 < len(text) <= longest and not forbidden.search(text):
        return text
    suffix = f"_{short_hash(text)}"
    return forbidden.sub("_", text)[: longest - len(suffix)] + suffix
