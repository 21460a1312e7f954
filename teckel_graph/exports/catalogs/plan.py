"""What an export writes, and what a push removes.

Each entity that we put in a catalog carries a record of the pipelines that it belonged to. So a push needs no memory
of its own: it reads the records back, and sees what has left its scope since.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from teckel_graph.exports.catalogs.entities import Entities, Entity, Membership


@dataclass(frozen=True, slots=True)
class ExportFilter:
    """Which entities an export covers. `sources` are this store's, so that what another store pushed is left alone."""

    sources: frozenset[str]
    namespace: str | None = None
    pipeline: str | None = None
    target: str | None = None

    def covers(self, uses: Sequence[Membership]) -> bool:
        if not uses:  # a dataset that only the settings name
            return bool(self.sources) and self.namespace is self.pipeline is self.target is None
        return any(
            use.source in self.sources
            and self.namespace in (None, use.namespace)
            and self.pipeline in (None, use.pipeline)
            and self.target in (None, use.target)
            for use in uses
        )


class PushRecord(NamedTuple):
    """The note that a push leaves on an entity: its id, and the pipelines that it belonged to.

    `marks` are hashes of values that we wrote. They tell those from values that someone has edited since. `tables` are
    the keys of the catalog's own tables that it was linked to, which can hold no record themselves. `checks` are the
    keys of its quality checks.
    """

    id: str
    uses: list[Membership]
    marks: Sequence[str] = ()
    tables: Sequence[str] = ()
    checks: Sequence[str] = ()

    @classmethod
    def of(cls, entity: Entity, marks: Sequence[str] = ()) -> PushRecord:
        return cls(entity.id, entity.uses, marks, entity.linked_tables, [check.key for check in entity.checks])

    def text(self) -> str:
        return json.dumps({key: value for key, value in self._asdict().items() if value}, ensure_ascii=False)

    @classmethod
    def parse(cls, text: str | None) -> PushRecord | None:
        """None for what is no record of ours."""
        try:
            values = json.loads(text or "")
            uses = [Membership(*use) for use in values.get("uses", ())]
            return cls(str(values["id"]), uses, *(list(values.get(key, ())) for key in ("marks", "tables", "checks")))
        except (ValueError, TypeError, KeyError):
            return None


@dataclass(frozen=True, slots=True)
class ExportPlan:
    """The entities that an export writes and removes.

    `outside` are out of scope but upstream of those to `write`, and are only created where they are missing. `remove`
    maps the catalog's keys to our ids. `unlink` are the catalog's own tables that lose our tags and edges.
    `dropped_checks` are the checks that have gone, each with the catalog's key of the entity that had it.
    """

    entities: Entities
    write: list[Entity]
    outside: list[Entity]
    remove: dict[str, str]
    unlink: list[str]
    dropped_checks: list[tuple[str, str]]


# Makes the plan of a push, from the catalog's records and from the function that gives an entity's key there.
Planner = Callable[[Sequence[tuple[str, PushRecord]], Callable[[Entity], str]], ExportPlan]


def make_plan(
    entities: Entities,
    selection: ExportFilter,
    found: Iterable[tuple[str, PushRecord]] = (),
    key_of: Callable[[Entity], str] = lambda entity: entity.id,
) -> ExportPlan:
    """Decides what to write and remove.

    `found` are the catalog's records, each under the catalog's key, which `key_of` gives for an entity.
    """
    chosen = {id_ for id_, entity in entities.items() if selection.covers(entity.uses)}
    remove = {}
    tables = {entity.table.key: id_ for id_, entity in entities.items() if entity.table}
    once_linked: set[str] = set()
    dropped_checks = []
    for key, record in found:
        if record.id in chosen or selection.covers(record.uses):
            if entity := entities.get(record.id):
                # It may have left the scope, as a dataset does whose writer has moved, and must lose that edge.
                chosen.add(record.id)
            if entity is None or key_of(entity) != key:
                remove[key] = record.id
            once_linked.update(record.tables)
            kept = [check.key for check in entity.checks] if entity and key not in remove else []
            dropped_checks += [(key, check) for check in record.checks if check not in kept]
    chosen.update(tables[key] for key in once_linked if key in tables)
    outside = {read for id_ in chosen for read in entities[id_].reads} - chosen
    write, upstream = [entities[id_] for id_ in sorted(chosen)], [entities[id_] for id_ in sorted(outside)]
    return ExportPlan(entities, write, upstream, remove, sorted(once_linked - tables.keys()), dropped_checks)
