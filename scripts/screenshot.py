"""Remakes docs/lineage.png from examples/. It needs the test extra, and Chromium on PATH:

python -m scripts.screenshot
"""

from __future__ import annotations

import sys
import tempfile
from pathlib import Path

from tests.viewing.chromium import find_chromium, launched
from tests.viewing.graphs import graph_of_folder, page_of
from tests.viewing.reader import Reader

ROOT = Path(__file__).resolve().parents[1]
CHOICE = "#at=s3://shop-lake/crm/customers&column=email"


def main() -> None:
    executable = find_chromium() or sys.exit("Chromium is not on PATH. Install it, and run this again.")
    with tempfile.TemporaryDirectory() as folder, launched(executable) as chromium:
        file = page_of(graph_of_folder(ROOT / "examples"), Path(folder, "lineage.html"))
        reader = Reader(chromium.new_context(viewport={"width": 1600, "height": 740}), file.as_uri(), CHOICE)
        reader.tab.screenshot(path=ROOT / "docs" / "lineage.png")


if __name__ == "__main__":
    main()
