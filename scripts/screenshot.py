"""Remakes docs/lineage.png from examples/. It needs the test extra, and Chromium on PATH:

python -m scripts.screenshot
"""

from __future__ import annotations

import sys
import tempfile
from pathlib import Path

from teckel_graph.reports.page import page
from tests.viewing.chromium import Reader, find_chromium, launched
from tests.viewing.graphs import graph_of_folder

ROOT = Path(__file__).resolve().parents[1]
CHOICE = "#at=teckel://shop.finance/daily_revenue&tag=pii"


def main() -> None:
    executable = find_chromium() or sys.exit("Chromium is not on PATH. Install it, and run this again.")
    with tempfile.TemporaryDirectory() as folder, launched(executable) as chromium:
        file = Path(folder, "lineage.html")
        file.write_bytes(page(graph_of_folder(ROOT / "examples")).encode())
        reader = Reader(chromium.new_context(viewport={"width": 1600, "height": 460}), file, CHOICE)
        reader.tab.screenshot(path=ROOT / "docs" / "lineage.png")


if __name__ == "__main__":
    main()
