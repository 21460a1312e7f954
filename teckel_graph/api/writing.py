"""Functions that check files, and those that write the store."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Unpack

from teckel_graph.api.store import LOCK_TIMEOUT, FileOptions, Paths, Store, using
from teckel_graph.diagnostics import has_errors
from teckel_graph.results import Validation, Verification, Written


def ingest(
    paths: Paths,
    *,
    store: Store | None = None,
    prune: bool = False,
    yes: bool = False,
    adopt: bool = False,
    force: bool = False,
    keep_going: bool = False,
    allow_untag: bool = False,
    lock_timeout: float = LOCK_TIMEOUT,
    progress: Callable[[str, int, int], None] | None = None,
    **files: Unpack[FileOptions],
) -> Written:
    """Writes the pipelines in these files, folders or globs. `progress` is called with (stage, done, total).

    An invalid file raises `InvalidInput` and nothing is written, or with `keep_going` is listed under `failed`.
    """
    from teckel_graph.sync import ingest as ingesting
    from teckel_graph.sync.input_files import Permissions

    permissions = Permissions(prune, yes, adopt, force, keep_going, allow_untag)
    with using(store) as workspace:
        input_files = workspace.input_files(paths, files, prune)
        input_files.require_files()
        progress = progress or (lambda *_: None)
        return ingesting.ingest(workspace.database, input_files, permissions, lock_timeout, progress)


def validate(paths: Paths, *, store: Store | None = None, **files: Unpack[FileOptions]) -> Validation:
    """Checks files with no database. `store` gives only the settings."""
    from teckel_graph.store.database import Transaction
    from teckel_graph.sync.input_files import Permissions
    from teckel_graph.sync.messages import messages
    from teckel_graph.sync.proposal import propose

    with using(store) as workspace:
        proposal = propose(Transaction(), workspace.input_files(paths, files), Permissions(keep_going=True))
    # Other files may declare it; only a store can tell.
    diagnostics = [item for item in proposal.diagnostics if item.code != "E-X-UNRESOLVED"]
    return {
        "valid": not has_errors(diagnostics),
        "pipelines": sorted(proposal.selection.changes),
        "skipped": sorted(proposal.selection.ignored),
        "diagnostics": messages(diagnostics),
    }


def remove(
    pipelines: str | Sequence[str],
    *,
    store: Store | None = None,
    allow_untag: bool = False,
    lock_timeout: float = LOCK_TIMEOUT,
) -> Written:
    """Deletes pipelines by id: all of them, or none if one is unknown."""
    from teckel_graph.sync import writes

    ids = [pipelines] if isinstance(pipelines, str) else list(pipelines)
    with using(store) as workspace:
        return writes.remove(workspace.database, ids, allow_untag, lock_timeout)


def verify(*, store: Store | None = None, repair: bool = False, lock_timeout: float = LOCK_TIMEOUT) -> Verification:
    """Computes all links and tags again from the stored declarations, and compares them with the graph."""
    from teckel_graph.sync import verify as verification

    with using(store) as workspace:
        return verification.verify(workspace.database, repair, lock_timeout)
