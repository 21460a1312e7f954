"""Removes the credentials that format 1 overlooked from its declarations and its change log.

The graph is built again from the declarations, so it loses them too. A record with no credential is left untouched.
"""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

from teckel_graph.credentials import scrub, scrub_arguments, scrub_expression, scrub_urls
from teckel_graph.store import cypher
from teckel_graph.store.transaction import Transaction


def scrub_records(transaction: Transaction) -> None:
    """It reads every record and writes very few, so one transaction is enough."""
    rows = []
    for key, text in transaction.stream(cypher.text("store/migrate-all-declarations")):
        declaration = json.loads(text)
        if (cleaned := _scrubbed(declaration, scrub_urls)) != declaration:
            text = json.dumps(cleaned, ensure_ascii=False, separators=(",", ":"))
            rows.append({"key": key, "properties": {"json": text}})
    for key, entry in transaction.stream(cypher.text("store/migrate-all-entries")):
        if (cleaned := _scrubbed(entry, scrub_urls)) != entry:
            rows.append({"key": key, "properties": cleaned})
    transaction.run("store/migrate-records", rows=rows)


def _scrub_sql(text: str) -> str:
    return scrub_urls(scrub_expression(text))


# How the texts under each key of a declaration are scrubbed. Other keys are scrubbed as their parent is.
_SCRUB_UNDER: dict[str, Callable[[str], str]] = {
    **dict.fromkeys(("description", "meta", "options"), scrub),
    **dict.fromkeys(("operation", "query", "dbtable", "preparequery", "sessioninitstatement"), _scrub_sql),
    **dict.fromkeys(("preactions", "postactions"), _scrub_sql),
}


def _scrubbed(value: Any, scrub_text: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return scrub_text(value)
    if isinstance(value, list):
        return scrub_arguments([_scrubbed(item, scrub_text) for item in value])
    if isinstance(value, dict):
        return {
            scrub_urls(key): _scrubbed(item, _SCRUB_UNDER.get(key.lower(), scrub_text)) for key, item in value.items()
        }
    return value
