"""What all models share."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import ClassVar, TypeVar

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

_Rule = TypeVar("_Rule")


class Model(BaseModel):
    """The base of every model. Fields have Teckel's names in YAML and JSON.

    `extras` gives the type of each key that lineage does not read. Such keys are kept as they are written, and in
    the file's order. `shorthand` is the key that a bare text in place of the mapping stands for.

    Empty lists and mappings come from a `default_factory`, as pydantic would deep-copy a plain default, slowly.
    """

    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True, extra="allow", defer_build=True)
    extras: ClassVar[Mapping[str, object]] = {}
    shorthand: ClassVar[str | None] = None


class Computation(Model):
    """What a step does: a Teckel `Operation`, a `Query` or `ReportedLineage`.

    `key` names its kind. The graph has it as the step's `operation` property.
    """

    key: ClassVar[str]

    def references(self) -> list[tuple[str, str]]:
        """The (field, asset name or URN) of everything that it reads, in order."""
        raise NotImplementedError


class RuleTable(dict[type[Computation], _Rule]):
    """One function for each kind of computation."""

    def register(self, *kinds: type[Computation]) -> Callable[[_Rule], _Rule]:
        """Makes the decorated function the rule of these kinds."""

        def add(function: _Rule) -> _Rule:
            self.update(dict.fromkeys(kinds, function))
            return function

        return add
