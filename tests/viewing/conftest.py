import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest

from tests.support.product import ROOT
from tests.viewing.chromium import find_chromium, launched
from tests.viewing.graphs import graph_of_folder, page_of
from tests.viewing.reader import Reader

MERMAID = "mermaid@13.0.0"


def require(found, reason):
    """Skips the test if a tool was not found."""
    if not found:
        pytest.skip(reason)
    return found


# Playwright runs an event loop while it is up, which the tests of other folders should not meet.
@pytest.fixture(scope="package")
def chromium():
    with launched(require(find_chromium(), "Chromium is not on PATH")) as browser:
        yield browser


@pytest.fixture
def context(chromium):
    made = chromium.new_context(viewport={"width": 1440, "height": 860})
    yield made
    made.close()


@pytest.fixture
def read(context, tmp_path):
    """Opens a page, given its address, file or graph. The test fails if it logs anything, or asks another place."""
    readers = []

    def open_page(source, fragment=""):
        if isinstance(source, dict):
            source = page_of(source, tmp_path / f"page{len(readers)}.html")
        readers.append(Reader(context, source.as_uri() if isinstance(source, Path) else source, fragment))
        return readers[-1]

    yield open_page
    assert [fault for reader in readers for fault in reader.faults] == []


@pytest.fixture(scope="package")
def shop_file(tmp_path_factory):
    return page_of(graph_of_folder(ROOT / "examples"), tmp_path_factory.mktemp("page") / "shop.html")


@pytest.fixture
def shop(read, shop_file):
    """A reader of the example company's page."""
    return read(shop_file)


@pytest.fixture(scope="package")
def graphviz():
    return require(shutil.which("dot"), "Graphviz's dot is not on PATH")


@pytest.fixture(scope="package")
def mermaid_script(tmp_path_factory):
    npm, folder = (
        require(shutil.which("npm"), "npm, which fetches Mermaid, is not on PATH"),
        tmp_path_factory.mktemp("npm"),
    )
    command = [npm, "pack", "--silent", "--prefer-offline", "--no-update-notifier", "--fetch-retries=0", MERMAID]
    require(subprocess.run(command, cwd=folder, capture_output=True).returncode == 0, f"npm cannot fetch {MERMAID}")
    with tarfile.open(next(folder.glob("*.tgz"))) as archive:
        return archive.extractfile("package/dist/mermaid.min.js").read().decode()
