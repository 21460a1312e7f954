"""The live lineage page, and the routes that only it asks. They are no part of the API, so its schema omits them."""

from collections.abc import Callable
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from fastapi.responses import HTMLResponse

from teckel_graph.api import live_page
from teckel_graph.api.store import Store
from teckel_graph.reports import page

_MOST_IDS = 400
_Ids = Annotated[list[str], Query(default_factory=list, max_length=_MOST_IDS)]
_Revision = Annotated[int | None, Query(ge=0, lt=2**63)]


def page_routes(store: Store, answer: Callable[[Any], Response]) -> APIRouter:
    """The routes. `answer` turns a result into a response, within the server's limits."""
    routes = APIRouter(include_in_schema=False)

    @routes.get("/")
    def shell() -> Response:
        return HTMLResponse(page.live_page(), headers={"Cache-Control": "no-store", "X-Frame-Options": "DENY"})

    @routes.get("/page/overview")
    def overview(at: str | None = None) -> Response:
        return answer(live_page.overview(store, at))

    @routes.get("/page/graph")
    def graph(id: _Ids, target: str | None = None, column: str | None = None, at: str | None = None) -> Response:
        return answer(live_page.graph(store, id, target, column, at))

    @routes.get("/page/tags")
    def tags(at: str | None = None) -> Response:
        return answer(live_page.tags(store, at))

    @routes.get("/page/tagged")
    def tagged(tag: str, at: str | None = None) -> Response:
        return answer(live_page.tagged(store, tag, at))

    @routes.get("/page/changes")
    def changes(id: _Ids, revision: _Revision = None) -> Response:
        return answer(live_page.changes(store, id, revision))

    @routes.get("/page/search")
    def search(words: str, at: str | None = None) -> Response:
        return answer(live_page.search(store, words, at))

    return routes
