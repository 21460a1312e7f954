"""Serves the store over HTTP and MCP (`docs/serving.md`). The heavy libraries are imported only when it starts."""

from __future__ import annotations

import os
from collections.abc import Callable

from teckel_graph.api.store import Store, using
from teckel_graph.serving.limits import QUESTION_SECONDS


def serve(
    *, store: Store | None = None, host: str = "127.0.0.1", port: int = 8787, on_ready: Callable[[str], None] = print
) -> None:
    """Serves the lineage page, the HTTP API and MCP until it is interrupted. `on_ready` is given the address."""
    import socket

    import uvicorn

    from teckel_graph.diagnostics import UsageError
    from teckel_graph.serving.access import Tokens
    from teckel_graph.serving.application import application

    tokens = Tokens.from_environment(os.environ, host)
    with using(store) as workspace:
        workspace.database.read_timeout = QUESTION_SECONDS
        try:
            listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        except (OSError, OverflowError) as error:
            raise UsageError(f"Cannot listen on {host}:{port}: {error}. Choose another --host or --port.") from None
        # asyncio sets this only on sockets of its own. Without it, each answer's body is held back for 40 ms.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        # An access log would show whatever a client wrongly puts into a URL, such as a token.
        config = uvicorn.Config(application(Store(workspace), tokens), log_level="warning", access_log=False)
        with listener:
            on_ready(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/")
            uvicorn.Server(config).run([listener])


def serve_mcp(*, store: Store | None = None) -> None:
    """Answers an MCP client on the standard streams, until the client closes them."""
    from teckel_graph.serving.tools import mcp_server

    with using(store) as workspace:
        workspace.database.read_timeout = QUESTION_SECONDS
        mcp_server(Store(workspace)).run("stdio")
