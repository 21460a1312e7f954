"""Runs a question on today's graph or, with `at`, on that of a past revision. Neither writes or takes a lock."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from teckel_graph.api.store import Workspace
from teckel_graph.changelog.times import Moment
from teckel_graph.diagnostics import UnknownTarget
from teckel_graph.results import Dated, RevisionStamp

if TYPE_CHECKING:
    from teckel_graph.store.database import Transaction
    from teckel_graph.store.queries import GraphQueries

_Result = TypeVar("_Result")
_Answer = TypeVar("_Answer", bound=Dated)


def answer_at(
    workspace: Workspace,
    at: Moment | None,
    question: Callable[[GraphQueries], _Answer],
    first: Callable[[GraphQueries], object] | None = None,
) -> _Answer:
    """The answer to a question. One about the past says under `at` which revision it is of."""
    answer, stamp = ask_at(workspace, at, lambda queries: with_unfinished_write(queries, question(queries)), first)
    if stamp is not None:
        answer["at"] = stamp
    return answer


def with_unfinished_write(queries: GraphQueries, answer: _Result) -> _Result:
    """Gives `gaps` to an answer that usually has none, if a write is unfinished."""
    from teckel_graph.store.gaps import unfinished_write_gaps

    if isinstance(answer, dict) and (gaps := unfinished_write_gaps(queries)):
        listed = answer.setdefault("gaps", [])
        listed += (gap for gap in gaps if gap not in listed)
    return answer


def ask_at(
    workspace: Workspace,
    at: Moment | None,
    question: Callable[[GraphQueries], _Result],
    first: Callable[[GraphQueries], object] | None = None,
) -> tuple[_Result, RevisionStamp | None]:
    """The result of a question, and the revision that `at` means. What it asks `first` goes in one round trip."""
    from teckel_graph.store.cypher_queries import CypherQueries, reads_of

    if at is None:
        reads = reads_of(first) if first else []
        return workspace.database.read(lambda transaction: question(CypherQueries(transaction)), reads), None

    from teckel_graph.changelog.moments import revision_at, stamp
    from teckel_graph.sync.past_queries import PastQueries

    def ask(transaction: Transaction) -> tuple[_Result, RevisionStamp]:
        revision = revision_at(transaction, at)
        try:
            return question(PastQueries(transaction, revision)), stamp(revision)
        except UnknownTarget as error:
            raise UnknownTarget(f"At r{revision.number}: {error.message}", error.candidates) from None

    return workspace.database.read(ask)
