"""Where the settings map a location to a catalog's own tables, those get our tags and lineage, and lose nothing."""

import json
from pathlib import Path

import pytest

import teckel_graph
from teckel_graph.exports.catalogs import atlas, datahub, openmetadata
from teckel_graph.exports.catalogs.tables import table_keys
from teckel_graph.settings import load_settings
from tests.exports.catalogs.datahub import DataHub
from tests.exports.catalogs.openmetadata import OpenMetadata
from tests.support.pipelines import copy, save
from tests.support.product import cli

SETTINGS = """
[catalogs.datahub.locations]
"table://" = { platform = "hive" }
"hive://store:9083" = { platform = "hive" }
[catalogs.openmetadata.locations]
"table://" = { service = "hive" }
"hive://store:9083" = { service = "hive" }
[catalogs.atlas.locations]
"table://" = { cluster = "main" }
"hive://store:9083" = { cluster = "main" }
"""
KEYS = {
    "datahub": "urn:li:dataset:(urn:li:dataPlatform:hive,crm.people,PROD)",
    "openmetadata": "hive.default.crm.people",
    "atlas": "hive_table:crm.people@main",
}
COLUMNS = [{"name": "email", "tags": ["pii"]}, {"name": "not_crawled"}]
WRITER = "teckel://ns/p_out@output"
UNTOUCHED = {"": {"curated"}, "email": {"curated"}, "theirs": {"curated"}}
TAGGED = UNTOUCHED | {"": {"curated", "pii"}, "email": {"curated", "pii"}}


def ingest(table="hive://store:9083/crm.people"):
    """A writer and a reader of one table, under two of its names."""
    Path("teckel-graph.toml").write_text(SETTINGS)
    save("p.yaml", copy("p", "s3://lake/raw", table, columns=COLUMNS))
    save("q.yaml", copy("q", table.replace("hive://store:9083", "table:/"), "s3://lake/end", "other"))
    teckel_graph.ingest(".")


def test_a_push_adds_to_the_catalogs_table_and_takes_back_only_its_own(empty_neo4j, target, catalog, push):
    catalog.crawl(KEYS[target], ["Email", "theirs"])
    _, _, theirs = catalog.crawled(KEYS[target])
    ingest()
    for _ in range(2):
        assert push()["missing"] == {}
        assert catalog.crawled(KEYS[target]) == (TAGGED, {(WRITER, ""), (WRITER, "email")}, theirs)
    assert "table://crm.people" not in catalog.picture().tags
    ingest("s3://lake/elsewhere")
    push()
    assert catalog.crawled(KEYS[target]) == (UNTOUCHED, set(), theirs)


def test_a_table_that_the_catalog_lacks_stays_a_copy_until_it_is_there(empty_neo4j, target, catalog, push):
    ingest("table://crm.people")
    assert KEYS[target] in cli("export", target, "--url", catalog.url).err
    assert catalog.picture().tags["table://crm.people"] == {"pii"}
    catalog.crawl(KEYS[target], ["email", "theirs"])
    assert push(pipeline="ns/p")["missing"] == {}
    assert "table://crm.people" not in catalog.picture().tags
    assert catalog.crawled(KEYS[target])[0] == TAGGED
    Path("teckel-graph.toml").write_text("")
    push()
    assert catalog.crawled(KEYS[target])[:2] == (UNTOUCHED, set())


@pytest.mark.parametrize("target", ["openmetadata", "atlas"])
def test_a_file_adds_to_the_catalogs_table(empty_neo4j, target, catalog):
    catalog.crawl(KEYS[target], ["email", "not_crawled"])
    _, _, theirs = catalog.crawled(KEYS[target])
    ingest()
    catalog.load(teckel_graph.export_for(target))
    tags, edges, own = catalog.crawled(KEYS[target])
    assert (tags[""], own) == ({"curated", "pii"}, theirs)
    assert edges == {(WRITER, ""), (WRITER, "email"), (WRITER, "not_crawled")}


def test_the_file_for_datahub_only_patches_its_table(empty_neo4j):
    ingest()
    proposals = [item for item in teckel_graph.export_for("datahub") if item["entityUrn"] == KEYS["datahub"]]
    assert {item["changeType"] for item in proposals} == {"PATCH"}
    patches = {item["aspectName"]: json.loads(item["aspect"]["value"]) for item in proposals}
    assert [change["path"] for change in patches.pop("globalTags")["patch"]] == ["/tags//urn:li:tag:pii"]
    paths = {name: [change["path"] for change in patch] for name, patch in patches.items()}
    assert paths["editableSchemaMetadata"] == ["/editableSchemaFieldInfo/email/globalTags/tags/urn:li:tag:pii"]
    writer = "urn:li:dataset:(urn:li:dataPlatform:teckel,teckel:~1~1ns~1p_out@output,PROD)"
    assert paths["upstreamLineage"][0] == f"/upstreams/{writer}"


def test_a_column_edge_from_the_catalogs_table_is_replaced_by_each_push(empty_neo4j):
    ingest()
    with DataHub() as catalog:
        catalog.crawl(KEYS["datahub"], ["email"])
        for _ in range(2):
            teckel_graph.push_to("datahub", catalog.url)
        lineage = catalog.aspects["urn:li:dataset:(urn:li:dataPlatform:teckel,teckel://other/q_in,PROD)"]
        [edge] = lineage["upstreamLineage"]["fineGrainedLineages"]
        assert edge["upstreams"] == [f"urn:li:schemaField:({KEYS['datahub']},[version=2.0].[type=string].email)"]


def test_datahubs_environment_comes_from_the_settings(empty_neo4j):
    ingest()
    with DataHub() as catalog:
        teckel_graph.push_to("datahub", catalog.url)
        Path("teckel-graph.toml").write_text('catalogs.datahub.environment = "DEV"')
        assert teckel_graph.push_to("datahub", catalog.url)["removed"] == []
        present = [urn for urn, own in catalog.aspects.items() if own.get("status") == {"removed": False}]
        assert {urn.rpartition(",")[2] for urn in present} == {"DEV)"}


def test_an_openmetadata_name_has_no_slash_and_shows_the_text(empty_neo4j):
    teckel_graph.ingest(save("p.yaml", copy("p", "s3://lake/crm/people", "s3://lake/b", tags=["eu/gdpr"])))
    with OpenMetadata() as catalog:
        teckel_graph.push_to("openmetadata", catalog.url)
        assert not [name for _, name in catalog.names if "/" in name]
        assert catalog.find("s3://lake/crm/people")["displayName"] == "crm/people"


def key_of(catalog, dataset, settings):
    Path("teckel-graph.toml").write_text(f"[catalogs.{catalog}.locations]\n{settings}")
    module = {"datahub": datahub, "openmetadata": openmetadata, "atlas": atlas}[catalog]
    return table_keys([dataset], load_settings(None, Path.cwd()).catalog(catalog), module.table_key).get(dataset)


@pytest.mark.parametrize(
    ("dataset", "settings", "key"),
    [
        ("s3://lake/crm/t", '"s3a://lake/" = { platform = "s3" }', "s3,lake/crm/t,PROD"),
        ("s3://lake/crm/t", '"s3://lake/cr" = { platform = "s3" }', None),
        ("s3://lake/crm/t", '"s3://lake/crm" = { platform = "glue", name = "crm." }', "glue,crm.t,PROD"),
        ("s3://lake/a,b", '"s3://" = { platform = "x" }\n"s3://lake" = { platform = "s3" }', "s3,lake/a%2Cb,PROD"),
        ("postgres://h:5432/d.s.t", '"postgres://h" = { platform = "pg", instance = "eu" }', "pg,eu.d.s.t,PROD"),
        ("snowflake://o-a/d.s.t", '"snowflake://o-a" = { platform = "sf", environment = "QA" }', "sf,d.s.t,QA"),
        ("bigquery://p.d.T", '"bigquery://p" = { platform = "bigquery" }', "bigquery,p.d.T,PROD"),
        ("kafka://k:9092/Clicks", '"kafka://k" = { platform = "kafka" }', "kafka,Clicks,PROD"),
    ],
)
def test_datahubs_names(dataset, settings, key):
    assert key_of("datahub", dataset, settings) == (key and f"urn:li:dataset:(urn:li:dataPlatform:{key})")


@pytest.mark.parametrize(
    ("catalog", "dataset", "settings", "key"),
    [
        ("openmetadata", "postgres://h:5432/d.s.t", '"postgres://h" = { service = "a.b" }', '"a.b".d.s.t'),
        ("openmetadata", "mysql://h:3306/s.t", '"mysql://h" = { service = "m", database = "d" }', "m.d.s.t"),
        ("openmetadata", "snowflake://o-a/d.s.t", '"snowflake://" = { service = "sf" }', "sf.D.S.T"),
        ("openmetadata", "s3://lake/t", '"s3://lake" = { service = "glue", name = "d.s." }', "glue.d.s.t"),
        ("atlas", "kafka://k:9092/Clicks", '"kafka://" = { cluster = "c" }', "kafka_topic:clicks@c"),
        ("atlas", "hdfs://nn:8020/a/B", '"hdfs://nn" = { cluster = "c" }', "hdfs_path:hdfs://nn:8020/a/B@c"),
        ("atlas", "s3://lake/a/b", '"s3://" = { cluster = "c" }', "aws_s3_v2_directory:s3a://lake/a/b/@c"),
        ("atlas", "mysql://h:3306/s.t", '"mysql://" = { cluster = "c", type = "rdbms_table" }', "rdbms_table:s.t@c"),
    ],
)
def test_other_catalogs_names(catalog, dataset, settings, key):
    assert key_of(catalog, dataset, settings) == key


def test_a_folder_is_no_openmetadata_table():
    with pytest.raises(teckel_graph.UsageError, match="s3://lake/t"):
        key_of("openmetadata", "s3://lake/t", '"s3://lake" = { service = "lake" }')


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ('[catalogs.datahub]\nenvironment = "prod"', "PROD"),
        ('[catalogs.atlas]\nenvironment = "PROD"', "locations"),
        ("[catalogs]\ndatahubb = {}", "datahub"),
        ('[catalogs.atlas.locations]\n"table://" = { cluster = "c", nmae = "x" }', "name"),
        ('[catalogs.atlas.locations]\n"table://" = { name = "x" }', "cluster"),
        ('[catalogs.atlas.locations]\n"table://" = "main"', "a line of its own"),
    ],
)
def test_a_wrong_setting_is_named_with_its_line(settings, words):
    Path("teckel-graph.toml").write_text(settings)
    with pytest.raises(teckel_graph.InvalidInput) as raised:
        load_settings(None, Path.cwd())
    [error] = raised.value.diagnostics
    assert (error.code, error.line) == ("E-X-SETTINGS", 2)
    assert words in error.suggestion
