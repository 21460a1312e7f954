import pytest

from teckel_graph.settings import load_settings


@pytest.fixture
def load(tmp_path):
    """Reads a text as the working directory's settings."""

    def load(text):
        (tmp_path / "teckel-graph.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_settings(None, tmp_path)

    return load
