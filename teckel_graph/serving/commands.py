"""The reading commands as the server offers them: functions of `api/`, with their store already chosen."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from datetime import date
from functools import wraps
from typing import Any, get_args, get_type_hints

from teckel_graph.api import exporting, governance, history, questions
from teckel_graph.api.store import Store
from teckel_graph.checks.results import Checked
from teckel_graph.diagnostics import UnfinishedWrite
from teckel_graph.results import ListedNode, SearchResult
from teckel_graph.store.gaps import UNFINISHED_WRITE
from teckel_graph.store.journal import UNFINISHED


def _search(words: str, *, store: Store) -> SearchResult:
    """What has all of these words in its name, location, description, owner or tags. Columns are searched too."""
    return questions.search(words, store=store)


@wraps(questions.list_nodes)
def _list(**arguments: Any) -> list[ListedNode]:
    # Bare rows have no place for a gap, and the client does not see the server's log.
    listed = questions.listing(**arguments)
    if any(gap["kind"] == UNFINISHED_WRITE for gap in listed.gaps):
        raise UnfinishedWrite(UNFINISHED)
    return listed.rows


def _check(*, store: Store) -> Checked:
    """The findings of the built-in rules and of the server's policies, on the store as it is."""
    return governance.check(store=store)


# No parameter of these is a path, or Cypher.
READING_COMMANDS: dict[str, Callable[..., Any]] = {
    "search": _search,
    "show": questions.show,
    "impact": questions.impact,
    "path": questions.path,
    "explain": questions.explain,
    "why": governance.why,
    "list": _list,
    "history": history.history,
    "sources": questions.sources,
    "check": _check,
    "export/json": exporting.export_json,
    "export/manifest": exporting.export_manifest,
}


def bound(function: Callable[..., Any], store: Store, present: Callable[[Any], Any]) -> Callable[..., Any]:
    """The function with `store` filled in, and its result passed to `present`.

    FastAPI and MCP make their schemas from its signature, so a command's new flag needs no change here.
    """

    def call(**arguments: Any) -> Any:
        return present(function(store=store, **arguments))

    hints = get_type_hints(function)
    parameters = [
        parameter.replace(kind=parameter.KEYWORD_ONLY, annotation=_as_text_if_a_time(hints[name]))
        for name, parameter in inspect.signature(function).parameters.items()
        if name != "store"
    ]
    call.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    call.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    call.__name__, call.__doc__ = function.__name__.lstrip("_"), inspect.getdoc(function)
    return call


def _as_text_if_a_time(annotation: Any) -> Any:
    """A time such as `7d` or `2026-03` is read by the command itself."""
    return str | None if date in get_args(annotation) else annotation
