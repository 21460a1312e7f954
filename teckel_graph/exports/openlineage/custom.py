"""Our own facets. Their JSON Schemas are in `schemas/openlineage/`, and a change to one is a new version."""

from __future__ import annotations

from importlib.metadata import version
from typing import Any

import attr
from openlineage.client.generated.base import DatasetFacet, InputDatasetFacet, JobFacet

PRODUCER = f"urn:teckel-graph:{version('teckel-graph')}"


def _schema_url(facet: str) -> str:
    return f"urn:teckel-graph:openlineage:1-0-0:{facet}"


@attr.define
class TeckelPipelineJobFacet(JobFacet):
    id: str
    source: str
    file: str
    version: str | None

    @staticmethod
    def _get_schema() -> str:
        return _schema_url("TeckelPipelineJobFacet")


@attr.define
class TeckelTransformationsJobFacet(JobFacet):
    transformations: list[dict[str, Any]]

    @staticmethod
    def _get_schema() -> str:
        return _schema_url("TeckelTransformationsJobFacet")


@attr.define
class TeckelTagsDatasetFacet(DatasetFacet):
    tags: list[str]
    columns: dict[str, list[str]]

    @staticmethod
    def _get_schema() -> str:
        return _schema_url("TeckelTagsDatasetFacet")


@attr.define
class TeckelAssetsInputDatasetFacet(InputDatasetFacet):
    assets: list[dict[str, Any]]

    @staticmethod
    def _get_schema() -> str:
        return _schema_url("TeckelAssetsInputDatasetFacet")
