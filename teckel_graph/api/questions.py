"""Functions that only read the store.

A target is an id, a URN, a location in any spelling, a bare name or a pipeline's id. It may name a column too, as
`orders.amount` does. With `at`, a question is about a past time, a revision such as `r12`, or a synced git commit.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from teckel_graph.api.past import answer_at, ask_at, with_unfinished_write
from teckel_graph.api.store import Store, using
from teckel_graph.changelog.times import Moment
from teckel_graph.diagnostics import UnknownTarget, UsageError, nearest
from teckel_graph.results import (
    Explanation,
    Gap,
    Impact,
    ListedNode,
    RevisionStamp,
    Route,
    SearchResult,
    ShownNode,
    SourceStatus,
)

if TYPE_CHECKING:
    from teckel_graph.store.database import Transaction
    from teckel_graph.store.queries import GraphQueries

NODE_TYPES = ("input", "transformation", "output", "unresolved", "dataset", "exposure", "pipeline", "column", "check")


class Listing(NamedTuple):
    """The `rows` of `list`. Without any, `suggestions` name what is near a filter. Most `gaps` need `unused`."""

    rows: list[ListedNode]
    suggestions: list[str]
    gaps: list[Gap]
    at: RevisionStamp | None = None


def impact(
    target: str,
    *,
    store: Store | None = None,
    upstream: bool = False,
    depth: int | None = None,
    column: str | None = None,
    owners: bool = False,
    order: bool = False,
    values_only: bool = False,
    at: Moment | None = None,
) -> Impact:
    """What breaks if the target, or one `column` of it, changes; or with `upstream`, what feeds it.

    With `values_only`, a column's answer leaves out what it only steers, as a filter or a join key does.
    """
    from teckel_graph.store import impact as stored
    from teckel_graph.store.targets import find_target

    if depth is not None and depth < 1:
        raise UsageError("The depth must be 1 or more. Leave it out for no limit.")
    with using(store) as workspace:
        stale_after = workspace.settings.stale_after

        def ask(queries: GraphQueries) -> Impact:
            found = find_target(queries, target, column)
            if values_only and found.column is None:
                raise UsageError("--values-only follows the values of one column. Name it with --column.")
            answer = stored.impact(queries, found, stale_after, upstream, depth, values_only)
            if owners:
                answer["owners"] = stored.owners(queries, answer)
            if order:
                answer["order"] = _run_order(queries, answer)
            return answer

        def first(queries: GraphQueries) -> None:
            stored.first_questions(queries, target, column, upstream, values_only)

        return answer_at(workspace, at, ask, first)


def _run_order(queries: GraphQueries, answer: Impact) -> list[list[str]]:
    from teckel_graph.questions.run_order import pipelines_to_run, run_order

    return run_order(queries.pipelines_read(pipelines_to_run(queries.graph([answer["target"]]), answer)))


def path(start: str, end: str, *, store: Store | None = None, at: Moment | None = None) -> Route:
    """One shortest way along which data flows between two targets, in either direction."""
    from teckel_graph.store.impact import route
    from teckel_graph.store.targets import find_target

    def ask(queries: GraphQueries) -> Route:
        return route(queries, find_target(queries, start), find_target(queries, end))

    with using(store) as workspace:
        return answer_at(workspace, at, ask)


def show(target: str, *, store: Store | None = None, at: Moment | None = None) -> ShownNode:
    """All that is known of a target. One that names a column is shown with that column alone."""
    from teckel_graph.questions.checks import checks_on, shown_check
    from teckel_graph.questions.columns import only_column
    from teckel_graph.store.lookups import describe
    from teckel_graph.store.targets import find_check, find_target

    def ask(queries: GraphQueries) -> ShownNode:
        if check := find_check(queries, target):
            return shown_check(queries.graph_with_checks(()), check)
        found = find_target(queries, target)
        shown = describe(queries, found.id)
        if found.column is None and (checks := checks_on(queries.graph_with_checks([found.id]), [found.id])):
            shown["checks"] = checks
        return shown if found.column is None else only_column(shown, found.column)

    with using(store) as workspace:
        return answer_at(workspace, at, ask)


def explain(
    target: str, *, store: Store | None = None, column: str | None = None, at: Moment | None = None
) -> Explanation:
    """How a `column` of the target is computed, or all of them: each formula, filter and join, sources first."""
    from teckel_graph.graph import DATASET
    from teckel_graph.questions.explanation import explain_column
    from teckel_graph.store.gaps import find_gaps
    from teckel_graph.store.places import located
    from teckel_graph.store.queries import Extent
    from teckel_graph.store.targets import find_target, without_pipeline

    with using(store) as workspace:
        stale_after = workspace.settings.stale_after

        def ask(queries: GraphQueries) -> Explanation:
            found = without_pipeline(queries, find_target(queries, target, column))
            graph = queries.graph([found.id], Extent.READERS)
            # One query finds what a walk would read level by level.
            feeding = graph.nodes([found.id, *(node["id"] for node in queries.reached(found.id, upstream=True))])
            answer = explain_column(graph, found.id, found.column)
            datasets = [node.id for node in feeding.values() if node.label == DATASET]
            answer["gaps"] += find_gaps(queries, feeding, datasets, stale_after, upstream=True)
            for entry in (*answer["steps"], *answer["filters"]):
                entry["file"] = located(file=entry["file"])["file"]
            return answer

        return answer_at(workspace, at, ask)


def search(*words: str, store: Store | None = None) -> SearchResult:
    """What has all of these words in its name, location, description, owner or tags. Columns are searched too."""
    from teckel_graph.store import listing as stored
    from teckel_graph.store.cypher_queries import CypherQueries

    text = " ".join(" ".join(words).split())
    if not text:
        raise UsageError("Give at least one word to search for.")

    def ask(transaction: Transaction) -> SearchResult:
        matches = stored.search(transaction, text)
        suggestions = [] if matches else list(stored.near_names(transaction, text))
        result: SearchResult = {"matches": matches, "suggestions": suggestions}
        return with_unfinished_write(CypherQueries(transaction), result)

    with using(store) as workspace:
        return workspace.database.read(ask)


def list_nodes(
    *,
    store: Store | None = None,
    tag: str | None = None,
    type: str | None = None,
    pipeline: str | None = None,
    owner: str | None = None,
    unused: bool = False,
    unowned: bool = False,
    unchecked: bool = False,
    at: Moment | None = None,
) -> list[ListedNode]:
    """The command `list`. `pipeline` is an id or a namespace. With a `tag`, the columns that carry it come too."""
    return listing(
        store=store,
        tag=tag,
        type=type,
        pipeline=pipeline,
        owner=owner,
        unused=unused,
        unowned=unowned,
        unchecked=unchecked,
        at=at,
    ).rows


def listing(
    *,
    store: Store | None = None,
    tag: str | None = None,
    type: str | None = None,
    pipeline: str | None = None,
    owner: str | None = None,
    unused: bool = False,
    unowned: bool = False,
    unchecked: bool = False,
    at: Moment | None = None,
) -> Listing:
    """The rows of `list_nodes`, with what the command says beside them."""
    from teckel_graph.questions import unused as usage
    from teckel_graph.store import listing as stored
    from teckel_graph.store.gaps import find_gaps, unfinished_write_gaps

    if type is not None and type not in NODE_TYPES:
        raise UsageError(f"'{type}' is no type of node. Choose one of {', '.join(NODE_TYPES)}.")
    if unused and type not in (None, "output", "column"):
        raise UsageError("--unused lists outputs and columns. Give one of them as --type, or leave that out.")
    if unchecked and type not in (None, "output"):
        raise UsageError("--unchecked lists outputs. Leave out --type.")
    if unowned and owner is not None:
        raise UsageError("--unowned and --owner contradict each other. Give only one.")
    with using(store) as workspace:
        stale_after = workspace.settings.stale_after

        def ask(queries: GraphQueries) -> Listing:
            only = usage.unused(queries.whole_graph()) if unused else None
            wanted = stored.ListFilter(tag, "output" if unchecked else type, pipeline, owner, unowned, only, unchecked)
            rows = stored.listing(queries, wanted)
            suggestions = [] if rows else list(stored.near_misses(queries, wanted))
            gaps = find_gaps(queries, (), (), stale_after) if unused else unfinished_write_gaps(queries)
            return Listing(rows, suggestions, gaps)

        listed, stamp = ask_at(workspace, at, ask)
    if stamp is not None:
        for row in listed.rows:
            row["at"] = stamp
    return listed._replace(at=stamp)


def query(
    name_or_cypher: str, parameters: Mapping[str, Any] | None = None, *, store: Store | None = None
) -> list[dict[str, Any]]:
    """The rows of a query from `cypher/`, or of any read-only Cypher."""
    from teckel_graph.store import cypher
    from teckel_graph.store.lookups import run_query, run_question

    given = parameters or {}
    name = question_name(name_or_cypher)
    if name and name not in cypher.questions():
        near = nearest(name, cypher.questions(), count=3) or cypher.questions()
        raise UnknownTarget(f"No ready query is called '{name}'. There are:", near)
    with using(store) as workspace:
        return workspace.database.read(
            lambda tx: run_question(tx, name, given) if name else run_query(tx, name_or_cypher, given)
        )


def sources(*, store: Store | None = None) -> list[SourceStatus]:
    """When each source last synced."""
    from teckel_graph.store.lookups import source_statuses

    with using(store) as workspace:
        return workspace.database.read(lambda tx: source_statuses(tx, workspace.settings.stale_after))


def question_name(name_or_cypher: str) -> str | None:
    """No Cypher is a single word."""
    is_word = len(name_or_cypher.split()) == 1 and not {"(", "'", '"'} & set(name_or_cypher)
    return name_or_cypher.strip().removeprefix("cypher/").removesuffix(".cypher") if is_word else None
