"""The pipelines of a store as they will be after a change. Stored ones are read only when they are needed."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from teckel_graph.graph import EdgeProperties, GraphSettings, is_urn
from teckel_graph.lineage.check_columns import referred_urns
from teckel_graph.lineage.names import NameDeclaration, NameIndex, declared_names, key_of, urns_read_by
from teckel_graph.model.pipeline import Pipeline
from teckel_graph.store import neighbours, records
from teckel_graph.store.transaction import Transaction


class PipelineCatalog:
    """Gives any pipeline, and the names that it declares, as it will be after a change.

    `changes` gives each changed pipeline's new form, or None where it goes. `stored` holds the old forms.
    `shares` holds the properties of the `DECLARES` edges that were seen, by (pipeline, node).
    """

    def __init__(
        self,
        transaction: Transaction,
        changes: Mapping[str, Pipeline | None],
        stored: Mapping[str, Pipeline],
        settings: GraphSettings,
    ) -> None:
        self.transaction = transaction
        self.settings = settings
        self.changed = set(changes)
        self.is_empty = not transaction.state.get("revision")
        self.shares: dict[tuple[str, str], EdgeProperties] = {}
        self._stored = stored
        self._pipelines = dict(changes)
        self._declarations: dict[str, list[NameDeclaration]] = {}
        self._declared_by: dict[str, set[str]] = {}

    def pipelines(self, ids: Collection[str]) -> list[Pipeline]:
        wanted = [id_ for id_ in ids if id_ not in self._pipelines]
        for id_, text in records.declarations(self.transaction, wanted).items():
            self._pipelines[id_] = Pipeline.from_json(text)
        return [pipeline for id_ in sorted(ids) if (pipeline := self._pipelines.get(id_))]

    def declarations(self, pipeline: Pipeline) -> list[NameDeclaration]:
        if pipeline.id not in self._declarations:
            self._declarations[pipeline.id] = declared_names(pipeline, self.settings)
        return self._declarations[pipeline.id]

    def relinked(self) -> set[str]:
        """The pipelines that declare or read a name whose declarations change, so that their ids or edges may."""
        if self.is_empty:
            return set()
        contested: set[str] = set()
        for id_ in self.changed:
            old, new = self._stored.get(id_), self._pipelines[id_]
            before, after = declared_names(old, self.settings) if old else [], self.declarations(new) if new else []
            contested |= contested_keys(before, after)
        return self.users_of_keys(contested)

    def users_of_keys(self, keys: Iterable[str]) -> set[str]:
        """The stored pipelines that declare or read these keys."""
        return self._find_declaring_pipelines(keys, with_readers=True)

    def names_for(self, pipelines: Iterable[Pipeline]) -> NameIndex:
        """All declarations of the keys that these pipelines declare or read."""
        pipelines = list(pipelines)
        own = [declaration for pipeline in pipelines for declaration in self.declarations(pipeline)]
        keys = {declaration.key for declaration in own}
        keys.update(key_of(read) for declaration in own for read in urns_read_by(declaration.declared))
        keys.update(key_of(urn) for pipeline in pipelines for urn in referred_urns(pipeline))
        inside = {declaration.pipeline.id for declaration in own}
        others = self._outside_declarations(keys, inside)
        # An input that is named as a step reads that step's outputs, which may lie under other keys.
        writers = {writer.key for declaration in others for writer in declaration.writers}
        return NameIndex([*own, *others, *self._outside_declarations(writers - keys, inside)])

    def _outside_declarations(self, keys: set[str], inside: set[str]) -> list[NameDeclaration]:
        self._find_declaring_pipelines(keys - self._declared_by.keys(), with_readers=False)
        outside = {id_ for key in keys for id_ in self._declared_by.get(key, ())} - inside
        return [
            declaration
            for pipeline in self.pipelines(outside)
            for declaration in self.declarations(pipeline)
            if declaration.key in keys
        ]

    def _find_declaring_pipelines(self, keys: Iterable[str], with_readers: bool) -> set[str]:
        """The stored pipelines that declare these keys, or `with_readers` read them. Only URNs can be shared."""
        urns = list(filter(is_urn, keys))
        if self.is_empty or not urns:
            return set()
        self._declared_by.update({urn: set() for urn in urns})
        found: set[str] = set()
        for node in neighbours.nodes_under(self.transaction, urns, with_readers):
            for pipeline, share in node.declared_by:
                self._declared_by[node.urn].add(pipeline)
                self.shares[pipeline, node.id] = share
                found.add(pipeline)
            found.update(node.readers)
        return found


def contested_keys(before: list[NameDeclaration], after: list[NameDeclaration]) -> set[str]:
    """The keys under which other pipelines would see two forms of a pipeline differ."""
    if not (before and after):
        return {declaration.key for declaration in (*before, *after)}
    had, has = _signatures(before), _signatures(after)
    return {key for key in had.keys() | has.keys() if had.get(key) != has.get(key)}


def _signatures(declarations: list[NameDeclaration]) -> dict[str, list[Any]]:
    signatures: dict[str, list[Any]] = {}
    for declaration in declarations:
        signatures.setdefault(declaration.key, []).append(declaration.signature())
    return signatures
