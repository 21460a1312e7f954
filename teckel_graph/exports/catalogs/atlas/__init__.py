"""Apache Atlas: entities and classifications of types of our own."""

from teckel_graph.exports.catalogs.atlas.bodies import document
from teckel_graph.exports.catalogs.atlas.pushing import API, push

__all__ = ["API", "document", "push"]
