"""`ingest`, `validate`, `remove` and `verify`."""

from typing import Annotated

import typer

from teckel_graph.api import writing
from teckel_graph.api.store import LOCK_TIMEOUT, FileOptions, Store
from teckel_graph.cli.options import Adopt, Format, LockTimeout, PathList, Prune
from teckel_graph.cli.output import emit, emit_result, note_diagnostics, progress_notes
from teckel_graph.diagnostics import Diagnostic
from teckel_graph.reports.text import counted
from teckel_graph.reports.writes import verification_text, written_rows, written_text
from teckel_graph.results import Message, Written

AllowUntag = Annotated[bool, typer.Option("--allow-untag", help="Let a dataset lose a protected tag.")]


def ingest(
    store: Store,
    files: FileOptions,
    paths: PathList,
    prune: Prune = False,
    yes: Annotated[bool, typer.Option("--yes", help="Let --prune remove more than half of the source.")] = False,
    keep_going: Annotated[bool, typer.Option("--keep-going", help="Write the valid files though others fail.")] = False,
    adopt: Adopt = False,
    force: Annotated[bool, typer.Option("--force", help="Accept a commit older than the stored one.")] = False,
    allow_untag: AllowUntag = False,
    lock_timeout: LockTimeout = LOCK_TIMEOUT,
    format: Format = "table",
) -> None:
    """Write pipelines, or OpenLineage events, into the store."""
    with progress_notes() as progress:
        written = writing.ingest(
            paths,
            store=store,
            prune=prune,
            yes=yes,
            adopt=adopt,
            force=force,
            keep_going=keep_going,
            allow_untag=allow_untag,
            lock_timeout=lock_timeout,
            progress=progress,
            **files,
        )
    _report(written, format)


def validate(store: Store, files: FileOptions, paths: PathList, format: Format = "table") -> None:
    """Check files, with no database."""
    result = writing.validate(paths, store=store, **files)
    if format == "table":
        note_diagnostics(Diagnostic(**message) for message in result["diagnostics"])
        errors = sum(message["severity"] == "error" for message in result["diagnostics"])
        emit(f"{counted(len(result['pipelines']), 'valid pipeline')}, {counted(errors, 'error')}")
    else:
        emit_result(format, result, result["diagnostics"], list(Message.__annotations__))
    raise typer.Exit(0 if result["valid"] else 1)


def remove(
    store: Store,
    pipelines: Annotated[list[str], typer.Argument(metavar="PIPELINE...", help="Pipeline ids.")],
    allow_untag: AllowUntag = False,
    lock_timeout: LockTimeout = LOCK_TIMEOUT,
    format: Format = "table",
) -> None:
    """Delete pipelines from the store."""
    _report(writing.remove(pipelines, store=store, allow_untag=allow_untag, lock_timeout=lock_timeout), format)


def verify(
    store: Store,
    repair: Annotated[bool, typer.Option("--repair", help="Write the right values.")] = False,
    lock_timeout: LockTimeout = LOCK_TIMEOUT,
    format: Format = "table",
) -> None:
    """Compute all links and tags again, and compare them with the store."""
    result = writing.verify(store=store, repair=repair, lock_timeout=lock_timeout)
    emit_result(format, result, result["faults"], ("id", "fault"), verification_text)
    raise typer.Exit(0 if result["ok"] or result["repaired"] else 1)


def _report(written: Written, format: str) -> None:
    note_diagnostics(Diagnostic(**message) for message in written["diagnostics"])
    emit_result(format, written, written_rows(written), ("state", "id"), written_text)
    raise typer.Exit(int(any(message["severity"] == "error" for message in written["diagnostics"])))
