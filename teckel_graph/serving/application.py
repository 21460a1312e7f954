"""The HTTP routes. Each is a thin call of a function in `api/`."""

import asyncio
import inspect
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any, get_type_hints
from urllib.parse import parse_qs

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp
from mcp.server.transport_security import TransportSecuritySettings
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.routing import Route

from teckel_graph.api import questions, texts
from teckel_graph.api.store import Store, using
from teckel_graph.diagnostics import TeckelGraphError, UnknownTarget
from teckel_graph.results import Message
from teckel_graph.review.results import Diff
from teckel_graph.serving import access
from teckel_graph.serving.bodies import body_of
from teckel_graph.serving.commands import READING_COMMANDS, bound
from teckel_graph.serving.errors import Problem, RefusedRequest, error_response, json_response
from teckel_graph.serving.event_writer import EventWriter
from teckel_graph.serving.limits import ANSWER_BYTES
from teckel_graph.serving.page import page_routes
from teckel_graph.serving.tools import mcp_server
from teckel_graph.store import cypher

_PREFIX = "/api/v1"


def application(store: Store, tokens: access.Tokens) -> FastAPI:
    """The whole server: the page, the API, the events and MCP."""
    writer, tools = EventWriter(store), mcp_server(store)
    # AccessControl checks the Host and the Origin for every path, this one too.
    unchecked = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    tools.streamable_http_app(json_response=True, stateless_http=True, transport_security=unchecked)

    @asynccontextmanager
    async def running(_: FastAPI) -> AsyncIterator[None]:
        with writer:
            async with tools.session_manager.run():
                yield

    app = FastAPI(
        title="teckel-graph",
        version=version("teckel-graph"),
        lifespan=running,
        docs_url=None,  # Those pages load their scripts from other hosts.
        redoc_url=None,
        responses={"4XX": {"model": Problem}, 503: {"model": Problem}},
    )
    app.add_middleware(access.AccessControl, tokens=tokens)
    app.router.routes.append(Route("/mcp", StreamableHTTPASGIApp(tools.session_manager)))
    _add_errors(app)
    _add_questions(app, store)
    _add_posts(app, store, writer)
    _add_page(app, store, tokens)
    return app


def _add_errors(app: FastAPI) -> None:
    @app.exception_handler(TeckelGraphError)
    def ours(_: Request, error: TeckelGraphError) -> Response:
        return error_response(error)

    @app.exception_handler(RequestValidationError)
    def invalid(_: Request, error: RequestValidationError) -> Response:
        faults = "; ".join(f"{fault['loc'][-1]}: {fault['msg']}" for fault in error.errors())
        return error_response(RefusedRequest(400, f"A parameter is wrong. {faults}."))

    @app.exception_handler(HTTPException)
    def unrouted(_: Request, error: HTTPException) -> Response:
        response = error_response(RefusedRequest(error.status_code, f"{error.detail}. /openapi.json lists the routes."))
        response.headers.update(error.headers or {})
        return response


def _add_questions(app: FastAPI, store: Store) -> None:
    for name, function in READING_COMMANDS.items():
        route = bound(function, store, _answer)
        app.add_api_route(
            f"{_PREFIX}/{name}",
            route,
            response_model=get_type_hints(function)["return"],
            operation_id=name.replace("/", "_"),
            dependencies=[Depends(_only(inspect.signature(route).parameters))],
        )

    @app.get(f"{_PREFIX}/query", response_model=list[dict[str, Any]], operation_id="query")
    def query(name: str, request: Request) -> Response:
        """The rows of a ready query. Every parameter other than `name` is passed to that query."""
        if name not in cypher.questions():
            raise UnknownTarget("This server runs only the ready queries. They are:", cypher.questions())
        parameters = {key: value for key, value in request.query_params.items() if key != "name"}
        return _answer(questions.query(name, parameters, store=store))

    @app.get("/healthz", operation_id="healthz")
    def healthz() -> dict[str, str]:
        """Whether the server can reach its store. It needs no token."""
        try:
            with using(store) as workspace:
                workspace.database.read(lambda transaction: None)
        except TeckelGraphError:  # Its message names the database, and anyone may ask this.
            raise RefusedRequest(503, "The store cannot be reached.") from None
        return {"status": "ok"}


def _add_posts(app: FastAPI, store: Store, writer: EventWriter) -> None:
    @app.post(access.EVENTS_PATH, operation_id="lineage", openapi_extra=_body("application/json", "object"))
    async def lineage(request: Request) -> dict[str, list[Message]]:
        """Takes one OpenLineage event. It answers only once the event is committed."""
        event = await run_in_threadpool(texts.checked_event, await body_of(request), store=store)
        await asyncio.wrap_future(writer.submit(event))
        return {"diagnostics": event.warnings}

    @app.post(
        f"{_PREFIX}/diff",
        response_model=Diff,
        operation_id="diff",
        openapi_extra=_body("text/plain", "string"),
        dependencies=[Depends(_only(["pipeline"]))],
    )
    async def diff(request: Request, pipeline: str | None = None) -> Response:
        """What the Teckel file in the body would change. It writes nothing, and needs only the token for reading."""
        content = await body_of(request)
        return _answer(await run_in_threadpool(texts.diff_content, content, pipeline, store))


def _add_page(app: FastAPI, store: Store, tokens: access.Tokens) -> None:
    app.include_router(page_routes(store, _answer))

    @app.post(access.SIGN_IN_PATH, include_in_schema=False)
    async def sign_in(request: Request) -> Response:
        given = parse_qs((await body_of(request)).decode(errors="replace")).get("token", [""])[0]
        if not access.matches(given.strip(), tokens.read):
            return access.sign_in_page()
        response = RedirectResponse("./", 303)
        response.set_cookie(access.COOKIE, tokens.session, httponly=True, secure=request.url.scheme == "https")
        return response


def _answer(result: Any) -> Response:
    response = json_response(result)
    if len(response.body) > ANSWER_BYTES:
        raise RefusedRequest(422, f"The answer is larger than {ANSWER_BYTES >> 20} MiB. Narrow the question.")
    return response


def _only(names: Collection[str]) -> Callable[[Request], Awaitable[None]]:
    """A misspelt parameter must not be ignored, or the answer would be to another question."""

    async def refuse_others(request: Request) -> None:  # FastAPI would hand a plain function to another thread.
        if request.query_params.keys() - names:
            raise RefusedRequest(400, f"A parameter is unknown. This route takes: {', '.join(names) or 'none'}.")

    return refuse_others


def _body(media_type: str, json_type: str) -> dict[str, Any]:
    return {"requestBody": {"required": True, "content": {media_type: {"schema": {"type": json_type}}}}}
