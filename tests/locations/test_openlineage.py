"""Dataset ids as OpenLineage names them."""

import pytest

from teckel_graph.locations import from_openlineage, to_openlineage

AZURE = "abfss://container@account.dfs.core.windows.net"


@pytest.mark.parametrize(
    ("dataset", "namespace", "name"),
    [
        ("s3://bucket/a/B", "s3://bucket", "a/B"),
        ("s3://bucket", "s3://bucket", "/"),
        ("gs://bucket/a", "gs://bucket", "a"),
        (f"{AZURE}/a", AZURE, "a"),
        ("hdfs://host:8020/a", "hdfs://host:8020", "/a"),
        ("file:///data/a", "file", "/data/a"),
        ("postgres://host:5432/db.s.t", "postgres://host:5432", "db.s.t"),
        ("mysql://host:3306/db.t", "mysql://host:3306", "db.t"),
        ("mssql://host:1433/db.s.t", "mssql://host:1433", "db.s.t"),
        ("oracle://host:1521/svc.s.t", "oracle://host:1521", "svc.s.t"),
        ("snowflake://org-account/db.s.t", "snowflake://org-account", "DB.S.T"),
        ("bigquery://p.d.T", "bigquery", "p.d.T"),
        ("kafka://host:9092/topic", "kafka://host:9092", "topic"),
        ("relative://acme/etl/t", "relative://acme", "etl/t"),
        ("openlineage://my%2Fjobs/a/dt=1", "my/jobs", "a/dt=1"),
    ],
)
def test_both_ways(dataset, namespace, name):
    assert to_openlineage(dataset) == (namespace, name)
    assert from_openlineage(namespace, name) == dataset


@pytest.mark.parametrize(
    ("namespace", "name", "dataset"),
    [
        ("s3a://bucket", "/a/dt=1/", "s3://bucket/a"),
        ("s3n://bucket/", "a", "s3://bucket/a"),
        ("sqlserver://host:1433", "db.s.t", "mssql://host:1433/db.s.t"),
        ("postgres://me:pw@HOST", "db.s.t", "postgres://host:5432/db.s.t"),
        ("file", "s3://bucket/a", "s3://bucket/a"),
    ],
)
def test_other_spellings_that_producers_send(namespace, name, dataset):
    assert from_openlineage(namespace, name) == dataset
