"""The recent changes of nodes, as the page lists them."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Collection
from typing import Any

from teckel_graph.changelog.edits import in_words
from teckel_graph.changelog.times import as_text
from teckel_graph.store.transaction import Transaction

_MOST_OF_A_NODE = 5
# A page gets passed on, so it says only that these changed.
_PRIVATE_FIELDS = ("options", "meta")


def recent_changes(transaction: Transaction, ids: Collection[str], until: int | None) -> dict[str, list[Any]]:
    """The last few changes of each node up to a revision, newest first."""
    changes = defaultdict(list)
    for row in transaction.run("store/page-changes", ids=list(ids), until=until, limit=_MOST_OF_A_NODE):
        changes[row["id"]].append(
            {
                "revision": row["revision"],
                "time": as_text(row["time"].to_native()),
                "author": row["author"],
                "subject": row["subject"],
                "details": [row["change"]] if row["change"] != "changed" else _details(row),
            }
        )
    return changes


def _details(row: Any) -> list[str]:
    private = {
        in_words(edit): f"{edit['field']} changed"
        for edit in json.loads(row["edits"])
        if edit["field"].partition(".")[0] in _PRIVATE_FIELDS
    }
    return [
        *(private.get(detail, detail) for detail in row["details"]),
        *(f"gained the tag {tag}" for tag in row["gained"]),
        *(f"lost the tag {tag}" for tag in row["lost"]),
    ]
