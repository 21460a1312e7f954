"""The system's Chromium, cut off from every other host."""

import shutil
from contextlib import contextmanager
from urllib.parse import urlsplit

_OFFLINE = [
    "--disable-background-networking",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]


def find_chromium() -> str | None:
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


@contextmanager
def launched(executable):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=_OFFLINE)


def confine(context, url):
    """Lets pages reach the host of this address alone."""
    context.route(lambda other: urlsplit(other).netloc != urlsplit(url).netloc, lambda route: route.abort())
