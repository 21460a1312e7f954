"""The command line: arguments, printing and exit codes. The work is in `teckel_graph.api`."""

from __future__ import annotations

import errno
import os
import sys
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from importlib import import_module
from typing import Annotated, NoReturn

import typer

from teckel_graph.cli.collector import seldom_collecting
from teckel_graph.cli.options import STORE_FLAGS, with_shared_options
from teckel_graph.cli.output import heartbeat, note, note_diagnostics
from teckel_graph.diagnostics import InvalidInput, TeckelGraphError

# Each command's function, as module:name. Only the one that runs is imported and built, which keeps start-up short.
COMMANDS = {
    "ingest": "writing:ingest",
    "validate": "writing:validate",
    "remove": "writing:remove",
    "impact": "questions:impact",
    "path": "questions:path",
    "show": "questions:show",
    "explain": "questions:explain",
    "search": "questions:search",
    "list": "questions:list_nodes",
    "query": "questions:query",
    "why": "governance:why",
    "check": "governance:check",
    "diff": "governance:diff",
    "history": "history:history",
    "sources": "questions:sources",
    "verify": "writing:verify",
    "export openlineage": "openlineage:openlineage",
    "view": "viewing:view",
    "serve": "serving:serve",
    "mcp": "serving:mcp",
    "export json": "exporting:lineage_json",
    "export manifest": "exporting:manifest",
    "export datahub": "exporting:datahub",
    "export openmetadata": "exporting:openmetadata",
    "export atlas": "exporting:atlas",
    "export catalog": "exporting:catalog",
    "db start": "db:start",
    "db stop": "db:stop",
    "db status": "db:status",
    "db browser": "viewing:browser",
    "db backup": "db:backup",
    "db restore": "db:restore",
    "db repair": "db:repair",
}
_GROUPS = {"db": "Run the managed local Neo4j.", "export": "Write lineage for other tools, or send it to them."}
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_EXIT_NO_ROOM = 4
_EXIT_CLOSED_PIPE = 141  # what a shell reports for any program that SIGPIPE ends


def main(arguments: Sequence[str] | None = None) -> None:
    """Runs one command, and always ends in `SystemExit`."""
    words = _store_flags_last(sys.argv[1:] if arguments is None else list(arguments))
    chosen = [name for name in COMMANDS if name.split() == words[: len(name.split())]]
    # An ingest shows its own progress, and a server is meant to go on.
    is_quiet = chosen in (["ingest"], ["serve"], ["mcp"])
    try:
        with seldom_collecting(adaptive=chosen == ["ingest"]), nullcontext() if is_quiet else heartbeat():
            application(chosen or list(COMMANDS))(words, prog_name="teckel-graph")
    except InvalidInput as error:
        with suppress(OSError):  # the exit code must tell of the error, even where nobody reads the message
            note_diagnostics(error.diagnostics)
        sys.exit(error.exit_code)
    except TeckelGraphError as error:
        with suppress(OSError):
            note(str(error))
        sys.exit(error.exit_code)
    except SystemExit as ending:
        # As after `| head`. Typer turns that into 1, which is our code for findings.
        if isinstance(ending.__context__, BrokenPipeError):
            _exit_without_output(_EXIT_CLOSED_PIPE)
        raise
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        with suppress(OSError):
            note(f"Cannot write the output: {error.strerror}. It is incomplete, so free some space and run this again.")
        _exit_without_output(_EXIT_NO_ROOM)


def _exit_without_output(code: int) -> NoReturn:
    """Exits without what is still buffered, which Python would try to write again, and fail on."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for stream in (sys.stdout, sys.stderr):
        os.dup2(nowhere, stream.fileno())
    sys.exit(code)


def application(names: Sequence[str]) -> typer.Typer:
    app = _group("A lineage store for Teckel pipelines, on Neo4j. Start with: teckel-graph ingest FOLDER")
    app.callback()(_root)
    groups = {"": app}
    for name in names:
        group, _, word = name.rpartition(" ")
        if group not in groups:
            groups[group] = _group(_GROUPS[group])
            app.add_typer(groups[group], name=group)
        module, _, function = COMMANDS[name].partition(":")
        groups[group].command(word)(with_shared_options(getattr(import_module(f"{__name__}.{module}"), function)))
    return app


def _group(summary: str) -> typer.Typer:
    return typer.Typer(
        help=summary,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
    )


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"teckel-graph {version('teckel-graph')}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    pass


def _store_flags_last(words: list[str]) -> list[str]:
    """`--env prod ingest x` is `ingest --env prod x`."""
    start = 0
    while start < len(words) and words[start].partition("=")[0] in STORE_FLAGS:
        start += 1 if "=" in words[start] else 2
    end = start + (2 if words[start : start + 1] and words[start] in _GROUPS else 1)
    return [*words[start:end], *words[:start], *words[end:]]
