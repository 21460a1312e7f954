"""Functions that take and give text in place of files, for a server. None of them reads or writes the disk."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from teckel_graph.api.governance import review_files
from teckel_graph.api.store import LOCK_TIMEOUT, Store, Workspace, using
from teckel_graph.diagnostics import Diagnostic, InvalidInput, UnknownTarget, has_errors
from teckel_graph.frontends import LoadOptions, Parsed, Source
from teckel_graph.frontends.source import LOCAL
from teckel_graph.model.pipeline import Pipeline
from teckel_graph.results import Message, Written
from teckel_graph.review.diff import diff
from teckel_graph.review.results import Diff
from teckel_graph.store import records
from teckel_graph.sync import ingest
from teckel_graph.sync.input_files import InputFiles, Permissions
from teckel_graph.sync.messages import messages

EVENT_SOURCE = "openlineage"
_EVENT_FILE = "posted.jsonl"
_PROPOSED_SOURCE, _PROPOSED_FILE = "proposed", "proposed.yaml"
_NOWHERE = Path(os.devnull)  # No file or git repository lies under it.


class PostedEvent(NamedTuple):
    """One valid OpenLineage event: the `jobs` that it reports on, its `warnings`, and its `size` in bytes."""

    jobs: list[Pipeline]
    warnings: list[Message]
    size: int


def checked_event(body: bytes, *, store: Store) -> PostedEvent:
    """Reads one OpenLineage event. An invalid one raises `InvalidInput`."""
    try:
        event = json.loads(body)
        line = json.dumps(event).encode()
    except (ValueError, RecursionError):
        event = None
    if not isinstance(event, dict):
        text = "the body is not one JSON object"
        raise InvalidInput([Diagnostic("error", "E-X-EVENT", text, suggestion="post one OpenLineage event")])
    with using(store) as workspace:
        parsed = _as_file(workspace, line, EVENT_SOURCE, _EVENT_FILE).parsed(_EVENT_FILE)
    if has_errors(parsed.diagnostics) or not parsed.pipelines:
        raise InvalidInput(parsed.diagnostics)
    return PostedEvent(parsed.pipelines, messages(parsed.diagnostics), len(line))


def ingest_events(events: Sequence[PostedEvent], *, store: Store) -> Written:
    """Writes events in one commit, under the source `openlineage`."""
    with using(store) as workspace:
        files = _as_file(workspace, b"", EVENT_SOURCE, _EVENT_FILE)
        files.set_parsed(_EVENT_FILE, Parsed([job for event in events for job in event.jobs], []))
        return ingest.ingest(workspace.database, files, Permissions(), LOCK_TIMEOUT, lambda *_: None)


def diff_text(text: str, *, store: Store, pipeline: str | None = None) -> Diff:
    """What would break, and which data would change, if this were the whole text of a Teckel file.

    The text replaces the file of the pipeline that it names. Give the id of that `pipeline` if the text renames it, or
    has no name and namespace.
    """
    return diff_content(text.encode(errors="replace"), pipeline, store)


def diff_content(content: bytes, pipeline: str | None, store: Store) -> Diff:
    """As `diff_text`, for a file's bytes."""
    with using(store) as workspace:
        files = _as_file(workspace, content, _PROPOSED_SOURCE, _PROPOSED_FILE)
        parsed = files.parsed(_PROPOSED_FILE)
        if not parsed.pipelines:
            raise InvalidInput(parsed.diagnostics)
        ids = [pipeline] if pipeline else [found.id for found in parsed.pipelines]
        if origins := workspace.database.read(lambda transaction: records.origins_by_id(transaction, ids)):
            files = _as_file(workspace, content, origins[0].source, origins[0].file)
        elif pipeline:
            raise UnknownTarget("No pipeline has that id. Leave it out for a new pipeline, or find it with search.")
        source, settings = files.source.name, workspace.settings
        return review_files(workspace, files, False, False, lambda tx, change: diff(tx, change, source, settings))


def _as_file(workspace: Workspace, content: bytes, source_name: str, key: str) -> InputFiles:
    source = Source(source_name, None if source_name == LOCAL else _NOWHERE)
    # The server's own environment holds secrets, and a text could name any of its variables.
    options = LoadOptions(variables=workspace.settings.variables, use_environment=False)
    return InputFiles([], workspace.settings, options, source, False, {source.path(key): content})
