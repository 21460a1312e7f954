"""What all models share."""

from __future__ import annotations

from typing import ClassVar

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel


class Model(BaseModel):
    """Fields have Teckel's names in YAML and JSON. Keys that lineage does not read are kept, as extras.

    Empty lists and mappings come from a `default_factory`, as pydantic would deep-copy a plain default, slowly.
    """

    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True, extra="allow", defer_build=True)


class Operation(Model):
    """What a transformation does. `key` is its key in specification 3.0."""

    key: ClassVar[str]

    def references(self) -> list[tuple[str, str]]:
        """The (field, asset name or URN) of everything that it reads, in order."""
        raise NotImplementedError
