"""Messages about users' files, and the errors that end a command."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

Severity = Literal["error", "warning", "note"]


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """One message about a place in a file. `code` is the specification's, or ours if it starts with `E-X-`."""

    severity: Severity
    code: str
    message: str
    file: str | None = None
    line: int | None = None
    suggestion: str | None = None

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part)
        text = f"{self.severity} {self.code}: {self.message}"
        if self.suggestion:
            text += f" ({self.suggestion})"
        return f"{place}: {text}" if place else text


@dataclass(frozen=True, slots=True, kw_only=True)
class MissingColumn(Diagnostic):
    """The warning E-COL-001: the asset with the id `asset` reads a `column` that is not there."""

    asset: str = field(compare=False)
    column: str = field(compare=False)


class TeckelGraphError(Exception):
    """The base of every error that teckel-graph raises on purpose. Its text names the cause and the remedy."""

    exit_code = 1


class InvalidInput(TeckelGraphError):
    """Files or settings are wrong, or the store refuses them. Nothing was written."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = list(diagnostics)
        super().__init__("\n".join(map(str, self.diagnostics)))


class UnknownTarget(TeckelGraphError):
    """A name matches no node, or several. `candidates` are the ids that may have been meant."""

    def __init__(self, message: str, candidates: Iterable[str] = ()) -> None:
        self.message, self.candidates = message, list(candidates)
        super().__init__("\n  ".join([message, *self.candidates]))


class UsageError(TeckelGraphError):
    """Arguments contradict each other or are out of range."""

    exit_code = 2


class DatabaseUnavailable(TeckelGraphError):
    """Neo4j cannot be started, reached or used."""

    exit_code = 3


class TimeLimitExceeded(DatabaseUnavailable):
    """A question took longer than the time that it was given."""


class UnfinishedWrite(DatabaseUnavailable):
    """The store is between two commits of one write, and the work needs all of it."""


def has_errors(diagnostics: Iterable[Diagnostic]) -> bool:
    return any(diagnostic.severity == "error" for diagnostic in diagnostics)


def nearest(word: str, choices: Iterable[str], count: int = 1, cutoff: float = 0.6) -> list[str]:
    """Returns the choices that `word` may be a misspelling of, ignoring case, best first."""
    import difflib

    by_folded = {choice.casefold(): choice for choice in sorted(choices)}
    return [by_folded[match] for match in difflib.get_close_matches(word.casefold(), by_folded, count, cutoff)]


def did_you_mean(word: str, choices: Iterable[str]) -> str | None:
    matches = nearest(word, choices)
    return f"did you mean '{matches[0]}'?" if matches else None
