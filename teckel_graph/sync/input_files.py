"""The files that one command was given: found, fingerprinted, and parsed when they are first needed."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from teckel_graph import frontends
from teckel_graph.diagnostics import Diagnostic, InvalidInput, has_errors
from teckel_graph.frontends import Discovery, LoadOptions, Parsed, Source, SourceFile, git
from teckel_graph.frontends.source import LOCAL
from teckel_graph.settings import FILE_NAME, Settings


@dataclass(frozen=True, slots=True)
class Permissions:
    """What the user has allowed a write to do."""

    prune: bool = False
    yes: bool = False
    adopt: bool = False
    force: bool = False
    keep_going: bool = False
    allow_untag: bool = False


class InputFiles:
    """The files of one command, by their keys: their paths from the source's root.

    `contents` are read in place of files, which need not exist: posted events, or a pipeline's proposed text.
    """

    def __init__(
        self,
        paths: Sequence[str | Path],
        settings: Settings,
        options: LoadOptions,
        source: str | Source | None,
        prune: bool,
        contents: Mapping[Path, bytes] = {},
    ) -> None:
        self.settings, self.options = settings, options
        self.is_text_only = bool(contents) and not paths
        self._found = _discover(paths, settings, options, prune)
        self._found.files += contents
        self.diagnostics = self._found.diagnostics
        if prune and not self._found.folders:
            text = "--prune removes nothing here, as it looks only under folders, and none was given"
            self.diagnostics.append(Diagnostic("warning", "E-X-PRUNE", text, suggestion="name the folder"))
        self.folder = _first_folder(self._found)
        self.source = source if isinstance(source, Source) else _find_source(self._found, self.folder, source, settings)
        if not self._found.files and self.source.name == LOCAL and _include_settings(paths, settings):
            text = "these settings replace those of the source local, and its next ingest will replace them"
            remedy = 'give them a source of their own, as with source = "stewards"'
            self.diagnostics.append(Diagnostic("warning", "E-X-SETTINGS", text, str(settings.file), None, remedy))
        self._parsed: dict[str, Parsed] = {}
        files = (self._read(path, contents.get(path)) for path in self._found.files)
        self.files = {file.key: file for file in files}

    def _read(self, path: Path, content: bytes | None) -> SourceFile:
        file = frontends.read(path, self.source, self.options, content)
        if not file.front_end.ACCUMULATES:
            return file
        # It must be parsed in any case, and logs of events are too large to hold all at once.
        self._parsed[file.key] = frontends.parse(file, self.source, self.options)
        return replace(file, layers=())

    def require_files(self) -> None:
        """A mistyped path is worth no connection, and no download of a server."""
        if has_errors(self.diagnostics) and not self.files:
            raise InvalidInput(self.diagnostics)

    def parsed(self, key: str) -> Parsed:
        """What a file of the source declares, whether it was given or not."""
        if key not in self._parsed:
            file = self.files.get(key) or frontends.read(self.source.path(key), self.source, self.options)
            self._parsed[key] = frontends.parse(file, self.source, self.options)
        return self._parsed[key]

    def set_parsed(self, key: str, parsed: Parsed) -> None:
        """Takes what was parsed elsewhere for the content of a file, as the server does with posted events."""
        self._parsed[key] = parsed

    def defines_pipelines(self, key: str) -> bool:
        """Whether this is a given file that defines its pipelines, and does not only report on them."""
        return key in self.files and not self.files[key].front_end.ACCUMULATES

    def holds(self, key: str) -> bool:
        return key in self.files

    def exists(self, key: str) -> bool:
        return key in self.files or (not self.is_text_only and os.path.lexists(self.source.path(key)))

    def may_declare(self, key: str, pipeline: str) -> bool:
        if not self.exists(key):
            return False
        parsed = self.parsed(key)
        return has_errors(parsed.diagnostics) or any(found.id == pipeline for found in parsed.pipelines)

    def is_gone(self, key: str) -> bool:
        """Whether a file lay under a given folder, and is no longer there. A named manifest is only not built yet."""
        is_missing = key.startswith(self._prefixes) and not self.exists(key)
        return is_missing and not self.options.dbt_project(self.source.path(key))

    def as_typed(self, diagnostic: Diagnostic) -> Diagnostic:
        """The diagnostic with the file's path as the user gave it, which their editor can open."""
        key = diagnostic.file or ""
        return replace(diagnostic, file=str(self.files[key].path)) if self.defines_pipelines(key) else diagnostic

    @cached_property
    def _prefixes(self) -> tuple[str, ...]:
        if has_errors(self.diagnostics):  # a folder that cannot be read looks empty
            return ()
        keys = map(self.source.key, self._found.folders)
        return tuple("" if key == "." else f"{key.rstrip('/')}/" for key in keys)


def _discover(paths: Sequence[str | Path], settings: Settings, options: LoadOptions, prune: bool) -> Discovery:
    """Finds the files. The folder of the settings needs no pipeline, as a steward's may hold only tags."""
    only_settings_will_do = _include_settings(paths, settings)
    paths = [path for path in paths if not _is_same(path, settings.file)]
    if not paths:
        return Discovery()
    found = frontends.discover(paths, options, may_be_empty=prune or only_settings_will_do)
    if not found.files and only_settings_will_do:
        found.diagnostics = [item for item in found.diagnostics if item.severity != "warning"]
        text = "there is no pipeline file, so only the settings count"
        found.diagnostics.append(Diagnostic("note", "E-X-SETTINGS", text, str(settings.file)))
    elif not found.files:
        for file in filter(Path.is_file, (folder / FILE_NAME for folder in found.folders)):
            text, remedy = "these settings are not the ones in use", f"run the command there, or pass --config {file}"
            found.diagnostics.append(Diagnostic("warning", "E-X-SETTINGS", text, str(file), None, remedy))
    return found


def _include_settings(paths: Sequence[str | Path], settings: Settings) -> bool:
    """Whether one of the paths is the settings' file, or its folder."""
    return any(_is_same(path, own) for path in paths for own in (settings.file, settings.root))


def _is_same(path: str | Path, other: Path | None) -> bool:
    return other is not None and os.path.realpath(os.path.expanduser(path)) == os.path.realpath(other)


def _first_folder(found: Discovery) -> Path:
    folders = [*found.folders, *(file.parent for file in found.files)]
    return folders[0] if folders else Path.cwd()


def _find_source(found: Discovery, folder: Path, name: str | None, settings: Settings) -> Source:
    if settings.source and settings.root and not name:
        return frontends.find_source(settings.root, settings.source, settings.root)
    if not name or git.top_level(folder):
        return frontends.find_source(folder, name, settings.root)
    # The root must not depend on which files were given, or two files could get one key.
    root = (settings.root or Path.cwd()).resolve()
    source = frontends.find_source(folder, name, root)
    given = (*found.folders, *found.files)
    return source if all(path.resolve().is_relative_to(root) for path in given) else replace(source, root=None)
