"""The first picture of the live lineage page, which must cost the same in a large store as in the usual one."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import NamedTuple
from urllib.request import ProxyHandler, build_opener

from benchmarks.figures import Figure
from benchmarks.timing import medians
from tests.viewing.chromium import find_chromium, launched
from tests.viewing.reader import Reader

_BOUND = 1.25


class FirstPicture(NamedTuple):
    """The `seconds` until Chromium has drawn it, and the time and size of the server's answers for it."""

    seconds: float
    server_seconds: float
    kilobytes: float


def first_picture(url: str) -> FirstPicture:
    """Opens the page of a running `serve`, and then repeats the requests that it made. It changes nothing."""
    executable = find_chromium() or sys.exit("Chromium is not on PATH. Install it, and run this again.")
    with launched(executable) as chromium:
        context = chromium.new_context(viewport={"width": 1440, "height": 860})
        reader = Reader(context, url)
        if reader.faults or not reader.lines():
            raise SystemExit(f"The page drew no lineage. {reader.faults}")
        requests = list(reader.requests)

        def reload() -> None:
            reader.tab.reload()
            reader.settle()

        [seconds] = medians(reload)

    opener = build_opener(ProxyHandler({}))

    def fetch() -> int:
        return sum(len(opener.open(request).read()) for request in requests)

    [server_seconds] = medians(fetch, repeats=21, warm_ups=10)
    return FirstPicture(seconds, server_seconds, fetch() / 1000)


def beside_usual(large: FirstPicture, usual: FirstPicture) -> Iterator[Figure]:
    yield Figure("The live page's first picture in the large store, beside usual", large.seconds, usual.seconds, _BOUND)
    yield Figure("The server's answers for it", large.server_seconds, usual.server_seconds, _BOUND)
    yield Figure("The size of those answers", large.kilobytes, usual.kilobytes, _BOUND, "kB")
