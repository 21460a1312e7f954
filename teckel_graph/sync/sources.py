"""A source's sync: who makes it, the settings that it brings, its record, and the refusal to go back behind it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import cast

from teckel_graph.diagnostics import Diagnostic, InvalidInput
from teckel_graph.frontends import git
from teckel_graph.graph import GraphSettings, merged_column_tags
from teckel_graph.locations import normalise_pattern
from teckel_graph.store import records, source_settings
from teckel_graph.store.records import SourceRecord
from teckel_graph.store.source_settings import BySource, SourceSettings
from teckel_graph.store.transaction import Transaction
from teckel_graph.sync.input_files import InputFiles


@dataclass(frozen=True, slots=True)
class Author:
    """Who or what makes a change. `command` is ingest, remove or verify, and `user` the one who runs it.

    An ingest from a git repository also has the `commit`, with that commit's own `author` and `subject`.
    """

    command: str
    user: str
    source: str | None = None
    commit: str | None = None
    author: str | None = None
    subject: str | None = None


def author_of(command: str, folder: Path, source: str | None = None) -> Author:
    user, head = git.current_user(folder), git.head_commit(folder) if source else None
    author, subject = git.author_and_subject(folder, head) if head else (None, None)
    return Author(command, user, source, head, author, subject)


def settings_after(sources: dict[str, SourceRecord], input_files: InputFiles) -> BySource:
    """Every source's settings, once those that came with these files have replaced their source's."""
    settings, source = input_files.settings, input_files.source.name
    if input_files.is_text_only:  # No settings came with it.
        return {source: SourceSettings()} | source_settings.stored_settings(sources)
    # A relative location means nothing outside its source.
    base = GraphSettings(bases={source: settings.base} if settings.base else {})
    dataset_tags = defaultdict[str, set[str]](set)
    for location, tags in settings.dataset_tags.items():
        dataset_tags[normalise_pattern(location, source, base)].update(tags)
    column_tags = merged_column_tags(
        (normalise_pattern(location, source, base), columns) for location, columns in settings.column_tags.items()
    )
    own = {
        "aliases": dict(settings.aliases),
        "base": settings.base,
        "masking_functions": sorted(settings.masking_functions),
        "dataset_tags": {location: sorted(tags) for location, tags in dataset_tags.items()},
        "column_tags": {
            location: {name: list(tags) for name, tags in columns.items()} for location, columns in column_tags.items()
        },
        "protected_tags": sorted(settings.protected_tags),
    }
    kept = cast(SourceSettings, {key: value for key, value in own.items() if value})
    return source_settings.stored_settings(sources) | {source: kept}


def refuse_older_commit(input_files: InputFiles, author: Author, sources: Mapping[str, SourceRecord]) -> None:
    record = sources.get(input_files.source.name, {})
    stored = record.get("commit")
    if not (stored and author.commit) or stored == author.commit:
        return
    is_older = git.is_ancestor(input_files.folder, author.commit, stored)
    if is_older is None and input_files.source.root:
        # A job that is run again has never fetched what came after it, so only the dates can tell.
        is_older = (git.commit_time(input_files.folder, author.commit) or 0) < (record.get("committedAt") or 0)
    if is_older:
        text = f"commit {author.commit[:12]} is older than {stored[:12]}, at which {author.source} last synced"
        raise InvalidInput([Diagnostic("error", "E-X-COMMIT", text, suggestion="pull first, or pass --force")])


def record_sync(
    transaction: Transaction,
    input_files: InputFiles,
    author: Author,
    sources: dict[str, SourceRecord],
    *,
    refused: Collection[str] = (),
    ignored: Collection[str] = (),
    is_last: bool = True,
    changed: bool = False,
) -> None:
    """Records an ingest, or one batch of it, which `changed` the store or not. It is `unfinished` until its last.

    `refused` and `ignored` are its files that are invalid, or hold no pipeline.
    """
    source = input_files.source.name
    earlier = sources.get(source, {})

    def with_unread(found: Collection[str], recorded: Collection[str]) -> list[str]:
        """Adds the files that this ingest was not given."""
        return sorted({*found, *(key for key in recorded if not input_files.holds(key) and input_files.exists(key))})

    record: SourceRecord = {
        "settings": source_settings.to_json(settings_after(sources, input_files)[source]),
        "syncedAt": datetime.now(UTC).isoformat(timespec="milliseconds"),
        "unfinished": None if is_last else True,
        "user": author.user,
        "skippedFiles": with_unread(refused, earlier.get("skippedFiles", ())),
        "ignoredFiles": with_unread(ignored, earlier.get("ignoredFiles", ())),
    }
    if author.commit != earlier.get("commit"):
        committed_at = git.commit_time(input_files.folder, author.commit) if author.commit else None
        record |= {"commit": author.commit, "committedAt": committed_at}
    records.put_source(transaction, source, record, changed or bool(earlier.get("unfinished")))
