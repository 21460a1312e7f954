"""Finds what a change of the settings reaches first. `plan.py` follows it from there, as it does an edited file."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass

from teckel_graph.graph import GraphSettings
from teckel_graph.lineage.datasets import DeclaredDatasetTags
from teckel_graph.lineage.names import declared_names
from teckel_graph.lineage.tables import tables_by_dataset
from teckel_graph.locations import normalise_pattern
from teckel_graph.locations.ids import starts_of_respelt_ids
from teckel_graph.model.pipeline import Pipeline
from teckel_graph.sql import built_in_functions
from teckel_graph.store import neighbours, records
from teckel_graph.store.transaction import Transaction
from teckel_graph.sync.catalog import PipelineCatalog, contested_keys


@dataclass(frozen=True, slots=True)
class SettingsReach:
    """The stored pipelines and the datasets to build again."""

    pipelines: set[str]
    datasets: set[str]


def reach_of_settings(catalog: PipelineCatalog, old: GraphSettings, sources: Collection[str]) -> SettingsReach:
    """What differs between the `old` settings and the catalog's."""
    transaction, new = catalog.transaction, catalog.settings
    datasets = _retagged_datasets(transaction, old, new)
    # Readers are built even if the dataset seems to keep its tags, as a cycle through it could be keeping them alive.
    pipelines = neighbours.reading_pipelines(transaction, datasets)
    pipelines |= _calling_pipelines(transaction, old.masking_functions ^ new.masking_functions)

    keys: set[str] = set()
    for id_, text in records.each_declaration(transaction, _possibly_moved(transaction, old, new, sources)):
        pipeline = Pipeline.from_json(text)
        moved = contested_keys(declared_names(pipeline, old), declared_names(pipeline, new))
        if moved or tables_by_dataset(pipeline, old) != tables_by_dataset(pipeline, new):
            pipelines.add(id_)
            keys |= moved
    return SettingsReach(pipelines | catalog.users_of_keys(keys), datasets)


def _retagged_datasets(transaction: Transaction, old: GraphSettings, new: GraphSettings) -> set[str]:
    """The datasets to which, or to whose columns, the two settings give different tags."""
    before, after = DeclaredDatasetTags(old), DeclaredDatasetTags(new)
    starts = {pattern.partition("*")[0].rstrip("/") for pattern, _ in _patterns(old) ^ _patterns(new)}
    matched = {id_ for id_ in neighbours.datasets_starting(transaction, starts) if before.of(id_) != after.of(id_)}
    return matched | {
        id_
        for id_ in before.named.keys() | after.named.keys()
        if before.named.get(id_) != after.named.get(id_) or before.columns.get(id_) != after.columns.get(id_)
    }


def _patterns(settings: GraphSettings) -> set[tuple[str, tuple[str, ...]]]:
    tagged = settings.dataset_tags.items()
    return {(normalise_pattern(location, "", settings), tags) for location, tags in tagged if "*" in location}


def _calling_pipelines(transaction: Transaction, functions: Collection[str]) -> set[str]:
    """The pipelines that may call one of these functions, as they have its name in their text."""
    if not functions:
        return set()
    names = {function.rpartition(".")[2] for function in functions}
    # SQL has other ways to write some of its own functions, such as `::` for `cast`.
    is_spelt_out = all(re.fullmatch(r"\w+", name, re.ASCII) and name not in built_in_functions() for name in names)
    return records.containing(transaction, names if is_spelt_out else [""])


def _possibly_moved(
    transaction: Transaction, old: GraphSettings, new: GraphSettings, sources: Collection[str]
) -> set[str]:
    """The pipelines in which a location may come to mean another dataset."""
    found: set[str] = set()
    starts: set[str] = set()
    for source in sources:
        if old.bases.get(source) != new.bases.get(source):
            found.update(origin.id for origin in records.origins(transaction, source))
        else:
            starts |= starts_of_respelt_ids(old, new, source)
    if "" in starts:  # Some pipelines have no dataset by which to find them.
        return {origin.id for origin in records.origins(transaction)}
    return found | neighbours.using_pipelines(transaction, neighbours.datasets_starting(transaction, starts))
