"""`export openlineage`."""

from __future__ import annotations

from typing import Any, Literal, TypedDict, get_args

from teckel_graph.api.store import Store, using
from teckel_graph.diagnostics import UsageError

Naming = Literal["urn", "physical"]
EventType = Literal["START", "RUNNING", "COMPLETE", "FAIL", "ABORT"]


class OpenLineageExport(TypedDict):
    """The exported events. `sent` counts those that went to a server, and `warnings` are the OpenLineage client's."""

    events: list[dict[str, Any]]
    sent: int
    warnings: list[str]


def export_openlineage(
    *,
    namespace: str | None = None,
    pipeline: str | None = None,
    naming: Naming = "urn",
    static: bool = False,
    run_id: str | None = None,
    event_type: EventType | None = None,
    send: bool = False,
    source_schemas: bool = True,
    types: bool = True,
    store: Store | None = None,
) -> OpenLineageExport:
    """Pipelines as RunEvents, or as JobEvents if `static`. `send` follows the standard `OPENLINEAGE_*` settings."""
    _check(naming, static, run_id, event_type)
    from teckel_graph.exports.openlineage import events, sending
    from teckel_graph.exports.openlineage.store_reader import read_exported
    from teckel_graph.exports.openlineage.tables import DatasetOptions

    options = DatasetOptions(naming == "physical", source_schemas, types)
    with using(store) as workspace:
        exported = workspace.database.read_finished(
            lambda transaction: read_exported(transaction, namespace, pipeline, options.prefer_physical)
        )
    if static:
        built = events.job_events(exported, options)
    else:
        built = events.run_events(exported, options, event_type or "COMPLETE", run_id)
    # Before sending, as the client may add environment variables to an event.
    plain = list(map(events.as_json, built))
    sent, warnings = sending.send(built) if send else (0, [])
    return {"events": plain, "sent": sent, "warnings": warnings}


def _check(naming: str, static: bool, run_id: str | None, event_type: str | None) -> None:
    if naming not in get_args(Naming):
        raise UsageError("--naming is urn or physical.")
    if event_type not in (None, *get_args(EventType)):
        raise UsageError(f"--event-type is one of {', '.join(get_args(EventType))}.")
    if static and (run_id is not None or event_type):
        raise UsageError("--static describes no run, so it takes no --run-id or --event-type.")
    if run_id is not None and not run_id.strip():
        raise UsageError("--run-id is empty. Give the scheduler's id of this run.")
    if run_id is None and event_type in ("START", "RUNNING"):
        raise UsageError(f"--event-type {event_type} needs --run-id, or no later event could end the run.")
