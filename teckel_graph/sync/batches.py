"""Splits an ingest that is too large to plan in memory at once. Producers come first, so nothing is built twice."""

from __future__ import annotations

from collections import defaultdict

from teckel_graph.lineage import RULES
from teckel_graph.lineage.names import key_of, urns_read_by
from teckel_graph.lineage.order import components
from teckel_graph.model.pipeline import Pipeline
from teckel_graph.store import records, source_settings
from teckel_graph.store.database import Transaction
from teckel_graph.sync.groups import connected, packed
from teckel_graph.sync.input_files import InputFiles, Permissions
from teckel_graph.sync.proposal import require_valid
from teckel_graph.sync.selection import select
from teckel_graph.sync.sources import settings_after

BATCH_ASSETS = 30_000


def size_of(pipeline: Pipeline) -> int:
    return len(pipeline.inputs) + len(pipeline.transformations) + len(pipeline.outputs)


def split(transaction: Transaction, input_files: InputFiles, permissions: Permissions) -> list[list[str]]:
    """Batches of the changed files. All are checked together here, before the first is written."""
    if transaction.state.get("rules", RULES) != RULES:  # each batch would plan the whole store
        return [list(input_files.files)]
    settings = source_settings.union(settings_after(records.source_records(transaction), input_files))
    selection, catalog = select(transaction, input_files, permissions, settings)
    require_valid(input_files, selection, permissions)

    sizes = defaultdict[str, int](int)
    makers, wanted = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
    for pipeline in selection.changes.values():
        if pipeline and input_files.defines_pipelines(pipeline.file):
            sizes[pipeline.file] += size_of(pipeline)
            for declaration in catalog.declarations(pipeline):
                wanted[pipeline.file].update(map(key_of, urns_read_by(declaration.declared)))
                if declaration.kind == "input":
                    wanted[pipeline.file].update((declaration.key, *declaration.datasets))
                else:
                    for made in (declaration.key, *declaration.datasets):
                        makers[made].add(pipeline.file)
    reads = {file: sorted({maker for read in wanted[file] for maker in makers.get(read, ())}) for file in sizes}

    # A batch that reads an earlier one must read it back from the store, so linked files are parted only if need be.
    pieces: list[list[str]] = []
    for files in connected(reads):
        is_too_large = sum(sizes[file] for file in files) > BATCH_ASSETS
        pieces += components({file: reads[file] for file in files}) if is_too_large else [files]
    return list(packed(pieces, sizes, BATCH_ASSETS))
