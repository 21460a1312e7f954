"""Diagnostics as a result lists them."""

from __future__ import annotations

from collections.abc import Collection

from teckel_graph.diagnostics import Diagnostic
from teckel_graph.results import Message


def messages(diagnostics: Collection[Diagnostic]) -> list[Message]:
    return [
        Message(severity=d.severity, code=d.code, message=d.message, file=d.file, line=d.line, suggestion=d.suggestion)
        for d in dict.fromkeys(diagnostics)
    ]
