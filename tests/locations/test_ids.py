"""Every spelling of a location gives one id."""

import random

import pytest

from teckel_graph.graph import GraphSettings
from teckel_graph.locations import dataset_ids, is_unresolved, normalise, reported_ids
from teckel_graph.locations.ids import starts_of_respelt_ids

NONE = GraphSettings()
PATHS = {
    "s3://lake/t": [
        "s3a://lake/t/",
        "s3n://LAKE/t",
        "S3://lake//t",
        "s3://lake/t/dt=2026-01-01/*.parquet",
        "s3://lake/t/dt=${DAY}/*",
        "s3://key:secret@lake/x/../t",
    ],
    "s3://lake/T": ["s3://lake/T/"],
    "s3://lake/t2": [],
    "s3://lake/in/orders_*.csv": [],
    "s3://lake/env=prod/a": ["s3://lake/env=prod/a/dt=1"],
    "gs://lake/t": ["gcs://lake/t/"],
    "abfss://c@acct.dfs.core.windows.net/t": ["abfs://c@ACCT.dfs.core.windows.net/t/"],
    "hdfs://nn:8020/t": ["hdfs://NN/t/"],
    "dbfs:/mnt/t": ["dbfs:///mnt/t/"],
    "file:///data/t": ["/data/t", "file:///data/t/", "file:/data/./t", "file://localhost/data/t"],
    "file:///C:/data/t": ["c:\\data\\t", "file:///C:/data/t/"],
    "relative://acme/etl/data/t": ["data/t", "./data/t/"],
    "relative://acme/etl/../t": ["../t"],
    "odd://host/A/b": ["ODD://Host/A/b"],
    "https://api.example.com/rows?day=1": ["https://api.example.com/rows?token=x&day=1"],
    "postgres://db:5432/shop.public.t": ["postgresql://DB/shop.public.t", "jdbc:postgresql://me:pw@db/shop.public.T"],
    "mssql://db:1433/shop.dbo.t": ["sqlserver://db:1433/shop.dbo.t"],
    "kafka://a:9092/Topic": ["kafka://B:9092,a/Topic"],
    "unresolved://acme/etl/${LAKE}/t": ["${LAKE}/t/", "${LAKE}//t/dt=1"],
    "unresolved://acme/etl/s3://${Bucket}/t": ["s3a://${Bucket}/t/"],
}


@pytest.mark.parametrize(("dataset", "spellings"), PATHS.items(), ids=PATHS)
def test_paths(dataset, spellings):
    for spelling in [dataset, *spellings]:
        assert dataset_ids("parquet", spelling, {}, "acme/etl", NONE) == [dataset], spelling
    assert is_unresolved(dataset) == dataset.startswith("unresolved:")


@pytest.mark.parametrize("path", ["", "${PATH}", "s3://${BUCKET}/${KEY}", "${OUT}/dt=1", "{{secrets.path}}"])
def test_a_location_with_no_literal_part_links_to_nothing(path):
    assert dataset_ids("parquet", path, {}, "s", NONE) == []


@pytest.mark.parametrize(
    ("url", "table", "dataset"),
    [
        ("jdbc:postgresql://me:pw@DB/shop?ssl=true", "public.t", "postgres://db:5432/shop.public.t"),
        ("jdbc:postgresql://db:5432/shop", "T", "postgres://db:5432/shop.public.t"),
        ("jdbc:postgresql://z,db/shop?currentSchema=sales", "t", "postgres://db:5432/shop.sales.t"),
        ("jdbc:postgresql://[::1]/shop", '"a b"."c d"', "postgres://[::1]:5432/shop.a b.c d"),
        ("jdbc:mysql://db/shop", "t", "mysql://db:3306/shop.t"),
        ("jdbc:mariadb://db:3307/other", "`shop`.`t`", "mysql://db:3307/shop.t"),
        ("jdbc:sqlserver://db;databaseName=Shop;password=x", "t", "mssql://db:1433/shop.dbo.t"),
        ("jdbc:sqlserver://db:1433", "[shop]..[t]", "mssql://db:1433/shop.dbo.t"),
        ("jdbc:oracle:thin:me/pw@//db/svc", "HR.T", "oracle://db:1521/svc.hr.t"),
        ("jdbc:oracle:thin:@db:1521:svc", "hr.t", "oracle://db:1521/svc.hr.t"),
        (
            "jdbc:oracle:thin:@(DESCRIPTION=(ADDRESS=(HOST=db)(PORT=1521))(CONNECT_DATA=(SERVICE_NAME=svc)))",
            "hr.t",
            "oracle://db:1521/svc.hr.t",
        ),
        ("jdbc:snowflake://org-acct.snowflakecomputing.com/?db=D&schema=S", "T", "snowflake://org-acct/d.s.t"),
        ("jdbc:postgresql://db/shop", "(SELECT * FROM sales.t) AS x", "postgres://db:5432/shop.sales.t"),
        ("jdbc:postgresql://${HOST}/shop", "t", "unresolved://s/postgres://${HOST}:5432/shop.public.t"),
        ("jdbc:trino://db:8080/hive/sales", "crm.t", "trino://db:8080/hive.crm.t"),
        ("jdbc:clickhouse://db/default", "shop.t", "clickhouse://db:8123/shop.t"),
        ("${URL}", "public.t", "unresolved://s/${URL}/public.t"),
    ],
)
def test_tables(url, table, dataset):
    assert dataset_ids("jdbc", "", {"url": url, "dbtable": table}, "s", NONE) == [dataset]
    assert dataset_ids("JDBC", url, {"dbTable": table}, "s", NONE) == [dataset]
    assert normalise(dataset, "s", NONE) == dataset


KAFKA = "kafka.bootstrap.servers"


@pytest.mark.parametrize(
    ("format", "path", "options", "datasets"),
    [
        ("kafka", None, {KAFKA: "k:9092", "subscribe": "a,b"}, ["kafka://k:9092/a", "kafka://k:9092/b"]),
        ("kafka", None, {KAFKA: "z:9092, SSL://K", "topic": "a"}, ["kafka://k:9092/a", "kafka://z:9092/a"]),
        ("kafka", "a", {KAFKA: "k"}, ["kafka://k:9092/a"]),
        ("kafka", None, {KAFKA: "k", "subscribePattern": "a.*"}, []),
        (
            "jdbc",
            "",
            {"url": "jdbc:mysql://db/shop", "query": "WITH c AS (SELECT * FROM a) SELECT * FROM c JOIN crm.b"},
            ["mysql://db:3306/crm.b", "mysql://db:3306/shop.a"],
        ),
        ("jdbc", "", {"url": "jdbc:mysql://db/shop", "query": "CALL refresh("}, []),
        ("jdbc", "t", {"url": "jdbc:mysql://db/shop"}, ["mysql://db:3306/shop.t"]),
        (
            "snowflake",
            None,
            {"sfURL": "org-acct.snowflakecomputing.com", "sfDatabase": "D", "dbtable": "T"},
            ["snowflake://org-acct/d.public.t"],
        ),
        ("bigquery", "p:d.t", {}, ["bigquery://p.d.t"]),
        ("bigquery", None, {"table": "t", "dataset": "d", "project": "p"}, ["bigquery://p.d.t"]),
        ("csv", "s3://lake/{a,b}/dt={1,2}", {}, ["s3://lake/a", "s3://lake/b"]),
        ("csv", "s3://lake/a,gs://lake/b,c", {}, ["gs://lake/b,c", "s3://lake/a"]),
        ("csv", "/" + "{a,b}" * 40, {}, ["file:///" + "{a,b}" * 40]),
        ("csv", "s3://lake/a", {"url": "jdbc:mysql://db/shop"}, ["s3://lake/a"]),
        ("cassandra", None, {"keyspace": "shop", "table": "t"}, ["table://shop.t"]),
        ("mongodb", None, {"uri": "mongodb://db/shop", "collection": "fs.files"}, ["mongodb://db:27017/shop.fs.files"]),
        ("iceberg", "Sales.Orders", {}, ["table://sales.orders"]),
        ("unheard-of", None, {"path": "s3a://lake/t"}, ["s3://lake/t"]),
    ],
)
def test_other_stores(format, path, options, datasets):
    assert dataset_ids(format, path, options, "s", NONE) == datasets


def test_a_relative_path_links_only_within_its_source_unless_it_has_a_base():
    settings = GraphSettings(bases={"a": "s3a://lake/root/"})
    assert [normalise("./t/", source, settings) for source in "abc"] == [
        "s3://lake/root/t",
        "relative://b/t",
        "relative://c/t",
    ]
    assert normalise("/t", "a", settings) == "file:///t"


@pytest.mark.parametrize(
    ("location", "dataset"),
    [
        ("dbfs:/mnt/lake/t/dt=1", "s3://lake/t"),
        ("dbfs:/mnt/lake2/t", "dbfs:/mnt/lake2/t"),
        ("dbfs:/mnt/lake/old/t", "gs://old/t"),
        ("/dbfs/mnt/lake/t", "s3://lake/t"),
        ("postgres://replica/shop.public.t", "postgres://db:5432/shop.public.t"),
        ("s3://x/t", "s3://x/t"),
        ("s3://y/t", "s3://x/t"),
    ],
)
def test_aliases_match_whole_segments_longest_first_and_may_chain_or_loop(location, dataset):
    aliases = {"dbfs:/mnt/lake": "s3a://lake/", "dbfs:/mnt/lake/old": "gs://old", "/dbfs": "dbfs:/"}
    aliases |= {"jdbc:postgresql://replica": "postgres://db", "s3://x": "s3://y", "s3://y": "s3://x"}
    assert normalise(location, "s", GraphSettings(aliases=aliases)) == dataset


def test_every_location_that_other_aliases_move_is_found_by_its_old_id():
    rng = random.Random(0)
    prefixes = ["s3://a", "s3://a/x", "s3a://b/", "s3://b/x/d=1", "/mnt", "/", "data", "${LAKE}", "table://db"]
    prefixes += [
        "hive://m:9083/db",
        "postgres://h/db",
        "postgres://g:5432",
        "arn:aws:glue:r:1",
        "abfss://c@s.dfs.core.w",
    ]
    locations = [prefix + rest for prefix in prefixes for rest in ("", "/x", "/x/t", ".t", "/db.t", "/${T}", "/d=1")]
    locations += ["hive://other:9083/db.t", "wasbs://c@s.blob.core.w/t"]
    searched = 0
    for _ in range(150):
        aliases = dict(rng.sample(prefixes, 2) for _ in range(3))
        old, new = (GraphSettings(aliases=dict(rng.sample([*aliases.items()], len(aliases) - 1))) for _ in range(2))
        if "" not in (starts := starts_of_respelt_ids(old, new, "shop")):
            searched += 1
            for location in locations:
                before, after = (reported_ids([location], "shop", settings) for settings in (old, new))
                assert before == after or any(id_.startswith(tuple(starts)) for id_ in before), (location, old, new)
    assert searched > 50
