"""One table of the file, read key by key. A fault is noted and read as absent, so that one run shows them all.

Messages name keys and never quote values, which may be credentials in the wrong place.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from teckel_graph.credentials import scrub_location
from teckel_graph.diagnostics import Diagnostic, did_you_mean
from teckel_graph.settings.lines import KeyPath
from teckel_graph.settings.model import CODE

Choice = TypeVar("Choice", bound=str)


@dataclass(frozen=True, slots=True)
class Table:
    values: Mapping[str, Any]
    path: KeyPath
    file: Path
    lines: Mapping[KeyPath, int]
    errors: list[Diagnostic]

    def __contains__(self, key: str) -> bool:
        return key in self.values

    def __iter__(self) -> Iterator[str]:
        return iter(self.values)

    @property
    def line(self) -> int | None:
        return self.lines.get(self.path)

    @property
    def title(self) -> str:
        name = ".".join(part for part in self.path if isinstance(part, str))
        if not self.path:
            return "the top level"
        return f"[[{name}]]" if isinstance(self.path[-1], int) else f"[{name}]"

    def fail(self, key: str | None, problem: str, suggestion: str | None) -> None:
        """Note that `key`, or else the table, has a problem, such as "is empty"."""
        subject = self.title
        if key is not None:
            subject = f"'{scrub_location(key)}'" + (f" in {self.title}" if self.path else "")
        line = self.line if key is None else self.lines.get((*self.path, key), self.line)
        self.errors.append(Diagnostic("error", CODE, f"{subject} {problem}", str(self.file), line, suggestion))

    def allow_only(self, known: Collection[str], misplaced: Mapping[str, str]) -> None:
        """`misplaced` has the advice for keys that belong elsewhere."""
        for key in self.values:
            if key not in known:
                advice = misplaced.get(key) or did_you_mean(key, known) or f"use one of {', '.join(known)}"
                self.fail(key, "is not a known key", advice)

    def require(self, *keys: str) -> None:
        for key in keys:
            if key not in self.values:
                self.fail(None, f"has no '{key}'", f'add {key} = "..."')

    def text(self, key: str) -> str | None:
        if (value := self.values.get(key)) is None:
            return None
        if not isinstance(value, str):
            dotted = isinstance(value, dict)
            self.fail(key, "must be a string", "quote a key that holds a dot" if dotted else "write one, in quotes")
        elif not value.strip():
            self.fail(key, "is empty", "give it a value")
        else:
            return value.strip()
        return None

    def texts(self, key: str) -> tuple[str, ...]:
        """One string or a list of them."""
        value = self.values.get(key, [])
        items = value if isinstance(value, list) else [value]
        if all(isinstance(item, str) and item.strip() for item in items):
            return tuple(dict.fromkeys(item.strip() for item in items))
        advice = "quote a key that holds a dot" if isinstance(value, dict) else 'write it like ["a", "b"]'
        self.fail(key, "must be a string or a list of strings, none of them empty", advice)
        return ()

    def choice(self, key: str, choices: Collection[Choice]) -> Choice | None:
        if (value := self.values.get(key)) is None:
            return None
        if found := next((choice for choice in choices if choice == value), None):
            return found
        advice = did_you_mean(str(value), choices) or "write it in quotes and in lower case"
        self.fail(key, f"must be one of {', '.join(choices)}", advice)
        return None

    def path_of(self, key: str) -> Path | None:
        """A file, relative to the settings' own folder."""
        if not (text := self.text(key)):
            return None
        return Path.home() / text[2:] if text.startswith("~/") else self.file.parent / text

    def table(self, key: str) -> Table:
        child = replace(self, values={}, path=(*self.path, key))
        if isinstance(value := self.values.get(key, {}), dict):
            return replace(child, values=value)
        self.fail(key, "must be a table", f"write {child.title} on a line of its own, with its keys below")
        return child

    def tables(self, key: str) -> list[Table]:
        value = self.values.get(key, [])
        if isinstance(value, list) and all(isinstance(item, dict) for item in value):
            return [replace(self, values=item, path=(*self.path, key, index)) for index, item in enumerate(value)]
        self.fail(key, "must be a list of tables", f"start each with [[{key}]], in double brackets")
        return []
