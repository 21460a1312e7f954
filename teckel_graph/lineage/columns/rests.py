"""Makes new rests: the unknown columns that a step takes from earlier ones, or computes."""

from __future__ import annotations

from collections.abc import Iterable

from teckel_graph.lineage.columns.dependence import COPIED, Dependence, through
from teckel_graph.lineage.columns.schema import Column, Feed, Rest, Schema, Sources, View, add_sources


def rest_from(feeds: Iterable[Feed], blanket: Sources | None = None) -> Rest:
    """A new rest. Feeds from rests of the same step are replaced by what feeds those, since they have no node."""
    flat: dict[object, Feed] = {}
    blanket = dict(blanket or {})

    def add(feed: Feed) -> None:
        way = (feed.view.rest, feed.view.node, feed.dependence, feed.optional)
        if twin := flat.get(way):
            feed = feed._replace(view=feed.view._replace(hidden=feed.view.hidden & twin.view.hidden))
        flat[way] = feed

    for feed in feeds:
        if feed.view.node is not None:
            add(feed)
            continue
        add_sources(blanket, feed.view.rest.blanket, feed.dependence)
        for inner in feed.view.rest.feeds:
            dependence = through(feed.dependence, inner.dependence)
            add(Feed(inner.view.hiding(feed.view.hidden), dependence, feed.optional or inner.optional))
    return Rest(tuple(flat.values()), blanket)


def feeds_from(schema: Schema, dependence: Dependence = COPIED, optional: bool = False) -> list[Feed]:
    optional = optional or len({view.rest for view in schema.views}) > 1
    return [Feed(view, dependence, optional) for view in schema.views]


def opaque(sources: Sources, columns: Iterable[Column] = ()) -> View:
    """Unknown columns beside `columns`, each of which depends on all of `sources`."""
    return View(Rest(blanket=sources), hidden=frozenset(column.key for column in columns))
