"""Functions that explain tags and judge changes. None of them writes."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar, Unpack

from teckel_graph.api.past import answer_at
from teckel_graph.api.store import FileOptions, Paths, Store, Workspace, using
from teckel_graph.changelog.times import Moment
from teckel_graph.checks.results import Checked
from teckel_graph.diagnostics import UsageError
from teckel_graph.results import Why
from teckel_graph.review.results import Diff

if TYPE_CHECKING:
    from teckel_graph.store.database import Transaction
    from teckel_graph.store.queries import GraphQueries
    from teckel_graph.sync.input_files import InputFiles
    from teckel_graph.sync.proposal import Proposal

_Result = TypeVar("_Result")


def why(
    target: str, tag: str, *, store: Store | None = None, column: str | None = None, at: Moment | None = None
) -> Why:
    """Each origin of a tag on a target, or on one `column` of it. Where it lacks the tag, where that was removed."""
    from teckel_graph.store.targets import find_target, without_pipeline
    from teckel_graph.store.why import explain

    if not tag.strip():
        raise UsageError("The tag is empty.")

    def ask(queries: GraphQueries) -> Why:
        found = without_pipeline(queries, find_target(queries, target, column))
        return explain(queries, found.id, tag.strip(), found.column)

    with using(store) as workspace:
        return answer_at(workspace, at, ask)


def check(
    paths: Paths | None = None,
    *,
    store: Store | None = None,
    prune: bool = False,
    adopt: bool = False,
    standalone: bool = False,
    **files: Unpack[FileOptions],
) -> Checked:
    """Judges the store, or what these files would bring to it, or with `standalone` the files alone."""
    from teckel_graph.checks.check import check as judge
    from teckel_graph.frontends import find_source
    from teckel_graph.store.database import Transaction
    from teckel_graph.sync.input_files import Permissions
    from teckel_graph.sync.proposal import propose

    if standalone and (prune or adopt):
        raise UsageError("--prune and --adopt are about the store, so they do not go with --standalone.")
    with using(store) as workspace:
        settings = workspace.settings
        if paths is None:
            _require_no_file_options(files, prune=prune, adopt=adopt, standalone=standalone)
            source = find_source(settings.root or Path.cwd(), files.get("source") or settings.source, settings.root)
            return workspace.database.read_finished(lambda transaction: judge(transaction, settings, source.name))
        input_files = workspace.input_files(paths, files, prune)
        name = input_files.source.name
        if standalone:
            return judge(Transaction(), settings, name, propose(Transaction(), input_files, Permissions()))
        return review_files(
            workspace, input_files, prune, adopt, lambda tx, proposal: judge(tx, settings, name, proposal)
        )


def diff(
    paths: Paths,
    *,
    store: Store | None = None,
    prune: bool = False,
    adopt: bool = False,
    base: str | None = None,
    **files: Unpack[FileOptions],
) -> Diff:
    """What `ingest` would do with these files, whom that reaches, and whether it breaks them or changes their data.

    With `base`, a git ref, they are compared with the same paths at that ref, and `store` gives only the settings.
    """
    from teckel_graph.review.diff import diff as explain

    if base is not None and adopt:
        raise UsageError("--adopt is about the store, so it does not go with --base.")
    with using(store) as workspace:
        if base is not None:
            from teckel_graph.api.git_base import diff_against

            return diff_against(base, workspace, paths, files)
        input_files = workspace.input_files(paths, files, prune)
        source, settings = input_files.source.name, workspace.settings
        return review_files(
            workspace, input_files, prune, adopt, lambda tx, proposal: explain(tx, proposal, source, settings)
        )


def review_files(
    workspace: Workspace,
    input_files: InputFiles,
    prune: bool,
    adopt: bool,
    work: Callable[[Transaction, Proposal], _Result],
) -> _Result:
    """Runs `work` on what `ingest` would commit."""
    from teckel_graph.sync.input_files import Permissions
    from teckel_graph.sync.proposal import propose, without_relinking
    from teckel_graph.sync.stale_files import parse_ahead

    input_files.require_files()
    parse_ahead(workspace.database, input_files, lambda *_: None)
    permissions = Permissions(prune=prune, yes=True, adopt=adopt)
    return workspace.database.read_finished(
        lambda transaction: work(
            transaction, without_relinking(transaction, propose(transaction, input_files, permissions))
        )
    )


def _require_no_file_options(files: FileOptions, **flags: bool) -> None:
    """An option that would be ignored must not look as if it had been applied."""
    given = {f"--{name}": value for name, value in flags.items()} | {
        "--var": bool(files.get("variables")),
        "--overlay": bool(files.get("overlays")),
        "--strict": bool(files.get("strict")),
        "--no-env": not files.get("use_environment", True),
    }
    for flag, is_given in given.items():
        if is_given:
            raise UsageError(f"{flag} needs paths. Name files, folders or globs.")
