"""A store of every released format opens whole. A line of `N.jsonl` is a node or an edge."""

import json
from pathlib import Path

import pytest

import teckel_graph
from teckel_graph.store.connection import Connection
from teckel_graph.store.database import FORMAT
from tests.support.pipelines import copy, save
from tests.support.product import affected, tags


def load(address, format):
    keys = []
    with Connection(address) as connection, connection.session() as session, session.begin_transaction() as work:
        for line in Path(__file__).with_name(f"{format}.jsonl").read_text(encoding="utf-8").splitlines():
            match json.loads(line):
                case [labels, properties]:
                    query = f"CREATE (n:{':'.join(labels)} $properties) RETURN elementId(n)"
                    keys += work.run(query, properties=properties).value()
                case [start, kind, end, properties]:
                    query = f"MATCH (a), (b) WHERE elementId(a) = $a AND elementId(b) = $b CREATE (a)-[:{kind} $p]->(b)"
                    work.run(query, a=keys[start], b=keys[end], p=properties)
        work.run("MATCH (change:TeckelChange) SET change.time = datetime(change.time)")


@pytest.mark.parametrize("format", range(1, FORMAT + 1))
def test_a_released_store_is_read_and_written(empty_neo4j, format):
    load(empty_neo4j, format)
    reach = {"s3://shop-lake/reported", "teckel://shop.finance/revenue_dashboard@exposure"}
    assert reach <= affected("raw_customers") & affected("raw_customers", column="email")
    assert teckel_graph.history("s3://shop-lake/reported")["entries"][0]["added"] == ["crm", "pii"]

    teckel_graph.ingest(save("new.yaml", copy("new", "s3://shop-lake/reported", "/new")))
    assert (tags("/new"), reach <= affected("raw_customers")) == (["crm", "pii"], True)
    result = teckel_graph.verify()
    assert (result["pipelines"], result["faults"]) == (5, [])
    with pytest.raises(teckel_graph.InvalidInput, match="protected tag"):
        teckel_graph.remove("shop.crm/customers")
