"""Which pipelines a set of files adds, changes and removes, and which of the files the store must refuse."""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from teckel_graph.diagnostics import Diagnostic, InvalidInput, has_errors
from teckel_graph.frontends import by_current_rules
from teckel_graph.graph import GraphSettings
from teckel_graph.lineage import RULES
from teckel_graph.lineage.datasets import datasets_of
from teckel_graph.lineage.names import declared_names, duplicate_producer_error
from teckel_graph.locations import is_unresolved
from teckel_graph.model.pipeline import Endpoint, Pipeline
from teckel_graph.store import records
from teckel_graph.store.database import Transaction
from teckel_graph.store.records import Origin
from teckel_graph.sync.catalog import PipelineCatalog
from teckel_graph.sync.input_files import InputFiles, Permissions
from teckel_graph.sync.reported_runs import settled_jobs
from teckel_graph.sync.stale_files import fingerprint, stale_files


@dataclass(slots=True)
class Selection:
    """The pipelines that a write changes.

    `changes` gives each changed pipeline's new form, or None where it goes, and `stored` the old forms.
    `declarations` are the records to store, and `refused` and `ignored` the files that are invalid or no pipelines.
    `upgraded` are the changes that come from a new release's rules, and from no file.
    """

    changes: dict[str, Pipeline | None] = field(default_factory=dict)
    stored: dict[str, Pipeline] = field(default_factory=dict)
    declarations: list[dict[str, Any]] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    refused: set[str] = field(default_factory=set)
    ignored: set[str] = field(default_factory=set)
    diagnostics: list[Diagnostic] = field(default_factory=list)
    upgraded: set[str] = field(default_factory=set)

    def remove(self, transaction: Transaction, ids: Collection[str]) -> None:
        for id_, text in records.declarations(transaction, ids).items():
            self.changes[id_], self.stored[id_] = None, Pipeline.from_json(text)

    def upgrade(self, transaction: Transaction) -> None:
        """Where earlier rules linked the store, adds the stored pipelines that today's rules make differently."""
        if transaction.state.get("rules", RULES) == RULES:
            return
        ids = {origin.id for origin in records.origins(transaction)}.difference(self.changes, self.unchanged)
        for id_, text in records.declarations(transaction, ids).items():
            old = Pipeline.from_json(text)
            if (new := by_current_rules(old)) is not old and (new_text := new.to_json()) != text:
                self.changes[id_], self.stored[id_] = new, old
                self.upgraded.add(id_)
                self.declarations.append(_record(_merged_origin(new, new_text), new, new_text))

    def settle_jobs(self, transaction: Transaction) -> None:
        """Empties the jobs that only repeat a pipeline which files define, and restores those that no longer do."""
        jobs = settled_jobs(transaction, self.changes, self.stored)
        ids = {job.id for job, _ in jobs}
        self.declarations = [row for row in self.declarations if row["id"] not in ids]
        reported = ids.intersection((*self.changes, *self.unchanged))
        self.unchanged = [id_ for id_ in self.unchanged if id_ not in ids]
        for job, old in jobs:
            text = job.to_json()
            if old and old.to_json() == text:
                self.changes.pop(job.id, None)
                self.stored.pop(job.id, None)
                self.unchanged += reported & {job.id}
                continue
            self.changes[job.id] = job
            self.stored |= {job.id: old} if old else {}
            self.declarations.append(_record(_merged_origin(job, text), job, text))


def select(
    transaction: Transaction,
    input_files: InputFiles,
    permissions: Permissions,
    settings: GraphSettings,
    batch: Collection[str] | None = None,
) -> tuple[Selection, PipelineCatalog]:
    """The changes that the files bring, less the refused files'. A `batch` of them removes nothing."""
    stale, held = stale_files(transaction, input_files, input_files.files if batch is None else batch)
    diagnostics = [item for key in stale for item in input_files.parsed(key).diagnostics]
    refused = {key for key in stale if has_errors(input_files.parsed(key).diagnostics)}
    offered = [pipeline for key in stale for pipeline in input_files.parsed(key).pipelines]
    holders = {origin.id: origin for origin in held}
    holders |= {o.id: o for o in records.origins_by_id(transaction, {p.id for p in offered} - holders.keys())}
    defined = [pipeline for pipeline in offered if input_files.defines_pipelines(pipeline.file)]
    errors = [*_taken_ids(input_files, defined, holders, permissions), *_emptied(input_files, stale, held, permissions)]
    while True:
        diagnostics += errors
        refused.update(error.file for error in errors if error.file)
        valid = [key for key in stale if key not in refused]
        selection = _compare(transaction, input_files, valid, holders)
        if batch is None:
            _add_removals(transaction, input_files, selection, set(valid), held, permissions)
        selection.upgrade(transaction)
        selection.settle_jobs(transaction)
        catalog = PipelineCatalog(transaction, selection.changes, selection.stored, settings)
        # Leaving a file out keeps its old form, which may in turn be another's rival.
        if not (errors := [*_lost_locations(selection, settings), *_duplicate_producers(selection, catalog)]):
            break
        if refused.issuperset(error.file for error in errors):
            raise InvalidInput([*diagnostics, *errors])
    stale_keys = set(stale)
    selection.unchanged += (o.id for o in held if o.file not in stale_keys and o.id not in selection.changes)
    selection.refused = refused
    selection.ignored = {key for key in stale if input_files.parsed(key).skipped}
    selection.diagnostics[:0] = diagnostics
    return selection, catalog


def _error(pipeline: Pipeline, code: str, text: str, remedy: str, line: int | None = None) -> Diagnostic:
    return Diagnostic("error", code, text, pipeline.file, line or pipeline.line, remedy)


def _taken_ids(
    input_files: InputFiles, offered: list[Pipeline], holders: Mapping[str, Origin], permissions: Permissions
) -> Iterator[Diagnostic]:
    files_by_id = defaultdict(list)
    for pipeline in offered:
        files_by_id[pipeline.id].append(pipeline.file)
    for pipeline in offered:
        holder = holders.get(pipeline.id)
        others = [file for file in files_by_id[pipeline.id] if file != pipeline.file]
        if holder and holder.source != pipeline.source:
            if not permissions.adopt:
                text = f"the pipeline {pipeline.id} belongs to the source {holder.source} ({holder.file})"
                yield _error(pipeline, "E-X-PIPELINE-ID", text, "rename it, or pass --adopt if it has moved here")
                continue
        elif holder and holder.file == pipeline.file:
            continue
        elif holder and input_files.may_declare(holder.file, pipeline.id):
            others = [holder.file]
        if others:
            text = f"the pipeline {pipeline.id} is also declared in {others[0]}"
            yield _error(pipeline, "E-X-PIPELINE-ID", text, "give one of them another pipeline.name or namespace")


def _emptied(
    input_files: InputFiles, keys: list[str], held: list[Origin], permissions: Permissions
) -> Iterator[Diagnostic]:
    """Refuses files that no longer hold any pipeline, as a failed build step may have left them empty."""
    if permissions.prune:
        return
    skipped = {key for key in keys if input_files.parsed(key).skipped}
    for origin in held:
        if origin.file in skipped:
            text = f"the file held the pipeline {origin.id}, and now holds none"
            yield Diagnostic("error", "E-X-EMPTIED", text, origin.file, 1, "restore it, or pass --prune to retire it")


def _compare(
    transaction: Transaction, input_files: InputFiles, keys: list[str], holders: Mapping[str, Origin]
) -> Selection:
    """Merges what the files say of each pipeline with what is stored, and notes which pipelines that changes."""
    parsed: dict[str, list[Pipeline]] = defaultdict(list)
    for key in keys:
        for pipeline in input_files.parsed(key).pipelines:
            parsed[pipeline.id].append(pipeline)
    stored = records.declarations(transaction, [id_ for id_ in parsed if id_ in holders])
    selection = Selection()
    for id_, versions in parsed.items():
        file, old_text = input_files.files[versions[0].file], stored.get(id_)
        # What earlier rules made of a file is no ground to build on.
        is_usable = old_text and (file.front_end.ACCUMULATES or holders[id_].fingerprint.startswith(f"{RULES}:"))
        pipeline = file.front_end.merge(old_text if is_usable else None, versions)
        text = pipeline.to_json()
        for gap in pipeline.gaps[len(versions[0].gaps) :]:  # Parsing has told of the others.
            remedy = "check its syntax, or move the part that is particular to the warehouse into a step of its own"
            selection.diagnostics.append(Diagnostic("warning", "E-X-SQL", gap.message, file.key, gap.line, remedy))
        if text == old_text:
            selection.unchanged.append(id_)
        else:
            selection.changes[id_] = pipeline
            if old_text:
                selection.stored[id_] = Pipeline.from_json(old_text)
        if file.front_end.ACCUMULATES:
            origin = _merged_origin(pipeline, text)
        else:
            documents = len(input_files.parsed(file.key).pipelines)
            origin = Origin(id_, pipeline.source, pipeline.file, fingerprint(input_files, file.key), documents)
        if text != old_text:
            selection.declarations.append(_record(origin, pipeline, text))
        elif holders[id_] != origin:
            selection.declarations.append(origin._asdict())
    return selection


def _merged_origin(pipeline: Pipeline, text: str) -> Origin:
    """No one file holds all of a merged pipeline, so its fingerprint is that of its own JSON."""
    return Origin(pipeline.id, pipeline.source, pipeline.file, hashlib.sha256(text.encode()).hexdigest(), 1)


def _record(origin: Origin, pipeline: Pipeline, text: str) -> dict[str, Any]:
    return origin._asdict() | {"json": text, "spellings": declared_tags(pipeline), "runOf": pipeline.run_of}


def declared_tags(pipeline: Pipeline) -> list[str]:
    declared = (*pipeline.inputs, *pipeline.transformations, *pipeline.outputs, *pipeline.exposures, *pipeline.tables)
    tags = {tag for item in declared for tag in item.tags}
    return sorted(tags.union(tag for item in declared for column in item.columns for tag in column.tags))


def _add_removals(
    transaction: Transaction,
    input_files: InputFiles,
    selection: Selection,
    replaced: Collection[str],
    held: list[Origin],
    permissions: Permissions,
) -> None:
    kept = {*selection.changes, *selection.unchanged}
    gone = [origin.id for origin in held if origin.file in replaced and origin.id not in kept]
    if permissions.prune:
        source = input_files.source.name
        own = records.origins(transaction, source)
        pruned = [origin.id for origin in own if origin.id not in kept and input_files.is_gone(origin.file)]
        if 2 * len(pruned) > len(own) and not permissions.yes:
            text = f"--prune would remove {len(pruned)} of the {len(own)} pipelines of the source {source}"
            raise InvalidInput([Diagnostic("error", "E-X-PRUNE", text, suggestion="pass --yes if that is meant")])
        gone += pruned
    selection.remove(transaction, gone)


def _lost_locations(selection: Selection, settings: GraphSettings) -> Iterator[Diagnostic]:
    """Refuses a location that has become unresolved, as a forgotten variable would cut a stored link."""
    for id_, old in selection.stored.items():
        if (new := selection.changes[id_]) is None or new.reported_at:
            continue
        resolved, unresolved = {}, []
        for endpoint in (*old.inputs, *old.outputs):
            if _is_unresolved(endpoint, old, settings):
                unresolved.append((endpoint.name, endpoint.path, endpoint.options))
            elif datasets := datasets_of(endpoint, old, settings):
                resolved[type(endpoint), endpoint.name] = datasets[0]
        for endpoint in (*new.inputs, *new.outputs):
            was = resolved.get((type(endpoint), endpoint.name))
            is_new = (endpoint.name, endpoint.path, endpoint.options) not in unresolved
            if was and is_new and _is_unresolved(endpoint, new, settings):
                text = f"the location of '{endpoint.name}' has an unresolved variable, and would replace {was}"
                yield _error(new, "E-VAR-001", text, "give its value with --var NAME=VALUE", endpoint.line)


def _is_unresolved(endpoint: Endpoint, pipeline: Pipeline, settings: GraphSettings) -> bool:
    written = [endpoint.path or "", *map(str, endpoint.options.values())]
    return any(map(is_unresolved, datasets_of(endpoint, pipeline, settings) or written))


def _duplicate_producers(selection: Selection, catalog: PipelineCatalog) -> Iterator[Diagnostic]:
    """Refuses pipelines that compute the same URN. The newcomer is at fault, or both are if both are new."""
    for declarations in catalog.names_for(filter(None, selection.changes.values())).duplicate_producers():
        for declaration in declarations:
            old = selection.stored.get(declaration.pipeline.id)
            had_it = old and any(c.computes and c.key == declaration.key for c in declared_names(old, catalog.settings))
            if declaration.pipeline.id in selection.changes and not had_it:
                yield duplicate_producer_error(
                    declaration, next(other for other in declarations if other is not declaration)
                )
