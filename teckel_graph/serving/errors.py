"""Errors as the server sends them: a status, and JSON with a message."""

from __future__ import annotations

import json
from typing import Any, NotRequired

from starlette.responses import Response
from typing_extensions import TypedDict

from teckel_graph.diagnostics import (
    DatabaseUnavailable,
    InvalidInput,
    TeckelGraphError,
    TimeLimitExceeded,
    UnknownTarget,
)
from teckel_graph.results import Message
from teckel_graph.sync.messages import messages


class Problem(TypedDict):
    """Why a request failed. An unknown target has `candidates`, and invalid input has `diagnostics`."""

    error: str
    candidates: NotRequired[list[str]]
    diagnostics: NotRequired[list[Message]]


class RefusedRequest(TeckelGraphError):
    """A request that the server will not answer, with the HTTP status that says why."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def json_response(value: Any, status: int = 200) -> Response:
    return Response(json.dumps(value, separators=(",", ":")), status, media_type="application/json")


def error_response(error: TeckelGraphError) -> Response:
    problem: Problem = {"error": str(error)}
    match error:
        case RefusedRequest():
            status = error.status
        case UnknownTarget():
            status, problem["candidates"] = 404, error.candidates
        case InvalidInput():
            status, problem["diagnostics"] = 400, messages(error.diagnostics)
        case TimeLimitExceeded():
            status = 422
        case DatabaseUnavailable():
            status = 503
        case _:
            status = 400
    response = json_response(problem, status)
    if status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response
