"""Short ways to set up a folder of pipelines, which is the working directory."""

from pathlib import Path

import teckel_graph
from tests.support.pipelines import save

PII_COLUMNS = [{"name": "id"}, {"name": "email", "tags": ["pii"]}]


def files(*documents, settings=None):
    for document in documents:
        save(f"{document['pipeline']['name']}.yaml", document)
    if settings is not None:
        Path("teckel-graph.toml").write_text(settings, encoding="utf-8")


def stored(*documents, settings=None):
    files(*documents, settings=settings)
    teckel_graph.ingest(".")


def line_of(file, text):
    return next(number for number, line in enumerate(Path(file).read_text().splitlines(), 1) if text in line)


def urn(name):
    return f"teckel://ns/{name}"
