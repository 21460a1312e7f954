"""OpenMetadata: tables, dashboards and pipelines of three services of our own."""

from teckel_graph.exports.catalogs.openmetadata.bodies import document
from teckel_graph.exports.catalogs.openmetadata.pushing import API, push

__all__ = ["API", "document", "push"]
