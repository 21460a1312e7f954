"""Checks exports with the catalogs' own software, which it installs into a venv of its own. Not part of the suite:

pytest tests/exports/catalogs/real_clients.py
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from platformdirs import user_cache_path

import teckel_graph
from teckel_graph.graph import short_hash
from tests.exports.catalogs.datahub import picture_of
from tests.exports.catalogs.support import (
    STAND_INS,
    assert_shows_the_columns,
    assert_shows_the_store,
    awkward_pipelines,
)
from tests.quality.support import checked_pipeline
from tests.support.pipelines import save

# Only the models of openmetadata-ingestion are needed, and they need little of what it requires.
_INSTALLS = (
    ("acryl-datahub[duckdb]==1.7.0.19", "pyapacheatlas==0.16.0", "email-validator"),
    ("--no-deps", "openmetadata-ingestion==2.0.7.0"),
)


@pytest.fixture(scope="session")
def judge():
    venv = user_cache_path("teckel-graph", appauthor=False) / f"catalog-clients-{short_hash(str(_INSTALLS))}"
    python = venv / ("Scripts" if os.name == "nt" else "bin") / "python"
    if not (venv / "installed").exists():
        subprocess.run([sys.executable, "-m", "venv", "--clear", venv], check=True)
        for packages in _INSTALLS:
            subprocess.run([python, "-m", "pip", "install", "--quiet", "--no-compile", *packages], check=True)
        (venv / "installed").touch()

    def ask(target, **material):
        environment = os.environ | {"DATAHUB_TELEMETRY_ENABLED": "false", "HOME": os.getcwd()}
        command = [python, "-P", Path(__file__).with_name("judges.py"), target]
        done = subprocess.run(command, input=json.dumps(material), env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return json.loads(Path("verdict.json").read_text())

    return ask


def two_pushes(target):
    """The calls of a push of the examples and of awkward text, and of another after a removal; and the file."""
    teckel_graph.ingest(save("odd.yaml", *awkward_pipelines()))
    teckel_graph.ingest(save("checked.yaml", checked_pipeline()))
    document = teckel_graph.export_for(target)
    with STAND_INS[target]() as catalog:
        teckel_graph.push_to(target, catalog.url)
        teckel_graph.remove(["shop.crm/customers", "shop.finance/revenue"], allow_untag=True)
        teckel_graph.push_to(target, catalog.url)
    return document, [call._asdict() for call in catalog.calls if call.body]


def test_the_datahub_file_reads_back_equal_from_datahub_lite(examples, empty_neo4j, judge):
    picture = picture_of(judge("datahub", document=teckel_graph.export_for("datahub"), proposals=[]))
    assert_shows_the_store(picture, empty_neo4j)
    assert_shows_the_columns(picture, empty_neo4j)


def test_datahub_takes_awkward_text_and_what_is_pushed(examples, judge):
    document, calls = two_pushes("datahub")
    proposals = [proposal for call in calls if call["path"] == "/aspects" for proposal in call["body"]["proposals"]]
    with STAND_INS["datahub"]() as catalog:
        catalog.load(document)
    assert picture_of(judge("datahub", document=document, proposals=proposals)) == catalog.picture()


def test_patches_for_datahubs_own_tables_are_those_of_its_patch_builder(examples, judge):
    Path("teckel-graph.toml").write_text('catalogs.datahub.locations."s3://" = { platform = "s3" }')
    pairs = judge("datahub_patches", document=teckel_graph.export_for("datahub"))
    assert {ours[0] for ours, _ in pairs} == {"globalTags", "upstreamLineage", "editableSchemaMetadata"}
    for ours, built in pairs:
        assert ours == built


def test_openmetadata_requests_fit_its_models(examples, judge):
    document, calls = two_pushes("openmetadata")
    requests = document["requests"] + [call for call in calls if call["method"] == "PUT"]
    wrong = {"path": "/api/v1/tables", "body": {"name": "t", "databaseSchema": "s", "columns": [{"name": "c"}]}}
    (first, _), *others = judge("openmetadata", requests=[wrong, *requests])
    assert (first, others) == (0, [])


def test_atlas_requests_fit_their_types(examples, judge):
    document, calls = two_pushes("atlas")
    types = document["requests"][0]["body"]
    bulks = (call["body"] for call in document["requests"] + calls if call["path"].endswith("entity/bulk"))
    wrong = {
        "guid": "wrong",
        "typeName": "teckel_asset",
        "attributes": {"name": "a", "qualifiedName": "a", "colour": 1},
    }
    assert judge(
        "atlas", types=types, entities=[wrong, *(entity for bulk in bulks for entity in bulk["entities"])]
    ) == ["wrong"]
