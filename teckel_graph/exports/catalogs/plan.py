"""What an export writes, and what a push removes.

Each entity that we put in a catalog carries a record of the pipelines that it belonged to. So a push needs no memory
of its own: it reads the records back, and sees what has left its scope since.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from teckel_graph.exports.catalogs.entities import Entities, Entity, Use


@dataclass(frozen=True, slots=True)
class Selection:
    """An export's scope. `sources` are those that the store has synced: what another store pushed is not ours."""

    sources: frozenset[str]
    namespace: str | None = None
    pipeline: str | None = None
    target: str | None = None

    def covers(self, uses: Sequence[Use]) -> bool:
        if not uses:  # a dataset that only the settings name
            return bool(self.sources) and self.namespace is self.pipeline is self.target is None
        return any(
            use.source in self.sources
            and self.namespace in (None, use.namespace)
            and self.pipeline in (None, use.pipeline)
            and self.target in (None, use.target)
            for use in uses
        )


class Record(NamedTuple):
    """`marks` tell values that we wrote from those that someone has edited, where a catalog keeps both in one field."""

    id: str
    uses: list[Use]
    marks: Sequence[str] = ()

    def text(self) -> str:
        return json.dumps({key: value for key, value in self._asdict().items() if value}, ensure_ascii=False)

    @classmethod
    def parse(cls, text: str | None) -> Record | None:
        """None for what is no record of ours."""
        try:
            values = json.loads(text or "")
            return cls(str(values["id"]), [Use(*use) for use in values.get("uses", ())], list(values.get("marks", ())))
        except (ValueError, TypeError, KeyError):
            return None


@dataclass(frozen=True, slots=True)
class Plan:
    """`outside` are read by those to `write`, and are only created where missing. `remove` maps keys to ids."""

    entities: Entities
    write: list[Entity]
    outside: list[Entity]
    remove: dict[str, str]


def make_plan(
    entities: Entities,
    selection: Selection,
    found: Iterable[tuple[str, Record]] = (),
    key_of: Callable[[Entity], str] = lambda entity: entity.id,
) -> Plan:
    """`found` are the catalog's records, each under the catalog's key, which `key_of` gives for an entity."""
    chosen = {id_ for id_, entity in entities.items() if selection.covers(entity.uses)}
    remove = {}
    for key, record in found:
        if record.id in chosen or selection.covers(record.uses):
            if entity := entities.get(record.id):
                # It may have left the scope, as a dataset does whose writer has moved, and must lose that edge.
                chosen.add(record.id)
            if entity is None or key_of(entity) != key:
                remove[key] = record.id
    outside = {read for id_ in chosen for read in entities[id_].reads} - chosen
    return Plan(entities, [entities[id_] for id_ in sorted(chosen)], [entities[id_] for id_ in sorted(outside)], remove)
