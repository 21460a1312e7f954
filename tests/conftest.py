from pathlib import Path

import pytest

pytest_plugins = ["tests.support.neo4j", "tests.support.product"]


@pytest.fixture(scope="session")
def shared():
    """The folder of other people's files (Teckel's corpus, OpenLineage's schemas), which lies beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the folder of reference files, ../shared, is absent")
    return folder
