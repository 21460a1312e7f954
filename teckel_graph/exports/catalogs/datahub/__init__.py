"""DataHub: datasets, dashboards and data flows of a platform of our own, `teckel`."""

from teckel_graph.exports.catalogs.datahub.aspects import document
from teckel_graph.exports.catalogs.datahub.pushing import API, push

__all__ = ["API", "document", "push"]
