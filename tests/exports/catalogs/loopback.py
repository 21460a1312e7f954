"""What the stand-ins for catalogs share: HTTP on loopback, a credential, and faults on demand."""

import json
import re
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qs, unquote, urlsplit

TOKEN = "tok-5e1f0a9c"


class Refusal(Exception):
    def __init__(self, status, message):
        self.status, self.message = status, message


class Call(NamedTuple):
    method: str
    path: str
    query: dict
    body: object
    headers: dict


class Picture(NamedTuple):
    """What a user of a catalog sees of our entities, by our ids. Edges run the way that data flows."""

    tags: dict
    owners: dict
    edges: set
    column_tags: dict
    column_edges: set


def route(method, pattern):
    def mark(function):
        function.route = method, re.compile(pattern)
        return function

    return mark


class Loopback:
    """`fault` sees each call first, and may answer it with (status, headers, text)."""

    accepted = (f"Bearer {TOKEN}",)

    def __init__(self):
        self.calls = []
        self.fault = lambda call: None
        self._routes = [getattr(self, name) for name, value in vars(type(self)).items() if hasattr(value, "route")]

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _handler(self))
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._server.shutdown()
        self._server.server_close()

    def error_body(self, refusal):
        return {"code": refusal.status, "message": refusal.message}

    def answer(self, call):
        self.calls.append(call)
        if fault := self.fault(call):
            return fault
        try:
            if call.headers.get("Authorization") not in self.accepted:
                raise Refusal(401, "Not authorized")
            for function in self._routes:
                if function.route[0] == call.method and (match := function.route[1].fullmatch(call.path)):
                    result = function(
                        call._replace(body=json.loads(json.dumps(call.body))), *map(unquote, match.groups())
                    )
                    return (204, {}, "") if result is None else (200, {}, json.dumps(result))
            raise Refusal(404, "No such resource")
        except Refusal as refusal:
            return refusal.status, {}, json.dumps(self.error_body(refusal))


def _handler(catalog):
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def respond(self):
            url, data = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
            query = {key: values if key == "guid" else values[0] for key, values in parse_qs(url.query).items()}
            status, headers, text = catalog.answer(
                Call(self.command, url.path, query, json.loads(data or "null"), dict(self.headers))
            )
            with suppress(ConnectionError):  # the client may have timed out
                self.send_response(status)
                for name, value in {"Content-Length": len(text.encode()), **headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(text.encode())

        do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = respond

        def log_message(self, *arguments):
            pass

    return Handler
