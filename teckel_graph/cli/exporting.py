"""`export json`, `manifest`, `datahub`, `openmetadata`, `atlas` and `catalog`."""

import os
import secrets
from pathlib import Path
from typing import Annotated

import typer

from teckel_graph.cli.output import emit
from teckel_graph.diagnostics import TeckelGraphError
from teckel_graph.reports.text import printable

Namespace = Annotated[str | None, typer.Option(metavar="NAME", help="Only the pipelines of this namespace.")]
Pipeline = Annotated[str | None, typer.Option(metavar="ID", help="Only this pipeline.")]
Output = Annotated[Path | None, typer.Option(metavar="FILE", help="Write to a file, not to standard output.")]


def deliver(text: str, output: Path | None) -> None:
    """Prints `text` and a line end, or puts them in a file. A reader sees the old file or the new one, whole."""
    if output is None:
        emit(text)
        return
    content = (printable(text) + "\n").encode()
    try:
        if output.exists() and not output.is_file():  # a pipe or a device must not be replaced
            output.write_bytes(content)
        else:
            _replace(Path(os.path.realpath(output)), content)
    except OSError as error:
        raise TeckelGraphError(f"Cannot write {output}: {error.strerror}. Give --output another file.") from None


def _replace(file: Path, content: bytes) -> None:
    draft = file.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("xb") as stream:
            if file.exists():
                draft.chmod(file.stat().st_mode)
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
