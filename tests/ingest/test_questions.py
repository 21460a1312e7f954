"""The files of `cypher/`, and the commands that run them, on `examples/`."""

import ast
import re

import pytest

import teckel_graph
from teckel_graph.graph.properties import Properties, Trait, having
from teckel_graph.model.operation_facts import ONLY_NAME_COLUMNS
from teckel_graph.results import ShownColumn, ShownNode
from teckel_graph.store import cypher
from teckel_graph.store.connection import Connection
from tests.quality.support import checked_pipeline
from tests.support.neo4j import run
from tests.support.pipelines import copy, save
from tests.support.product import affected, cli

CUSTOMERS = "teckel://shop.crm/raw_customers"
QUERIES = sorted(str(path.relative_to(cypher.FOLDER).with_suffix("")) for path in cypher.FOLDER.rglob("*.cypher"))
UNBOUNDED = re.compile(r"\*\d*\.\.\]|\*\]|\)[+*]\s*\(")


def _operators(plan):
    yield plan["operatorType"].partition("@")[0]
    for child in plan.get("children", ()):
        yield from _operators(child)


def test_every_unbounded_traversal_prunes(examples, empty_neo4j):
    unbounded = [name for name in QUERIES if UNBOUNDED.search((cypher.FOLDER / f"{name}.cypher").read_text())]
    assert {"downstream", "upstream", "path", "column-downstream", "column-upstream"} <= set(unbounded)
    enumerating = {}
    with Connection(empty_neo4j) as connection, connection.session() as session:
        for name in unbounded:
            operators = list(_operators(session.run(f"EXPLAIN {cypher.text(name)}").consume().plan))
            searches = [operator for operator in operators if re.search("VarLength|Shortest|Repeat|Trail", operator)]
            if not searches or any("Pruning,BFS" not in s and "Shortest" not in s for s in searches):
                enumerating[name] = searches
    assert enumerating == {}


def test_every_question_answers_when_pasted_with_its_own_parameters(examples, empty_neo4j):
    teckel_graph.ingest(save("loose.yaml", copy("loose", "teckel://nobody/table", "${SOMEWHERE}")))
    teckel_graph.ingest(save("checked.yaml", checked_pipeline()))
    for name in cypher.questions():
        parameters = re.search(r"^// :param (\{.*\})$", cypher.text(name), re.MULTILINE)
        [[values]] = run(empty_neo4j, f"RETURN {parameters[1] if parameters else '{}'}")
        assert values == cypher.examples(name)
        assert run(empty_neo4j, cypher.text(name), **values), name
        assert cypher.title(name)


def test_the_lists_of_operations_in_queries_are_those_of_the_model():
    text = "".join((cypher.FOLDER / f"{name}.cypher").read_text() for name in QUERIES)
    lists = re.findall(r"operation\b[^\n\[]* IN (\[.*?\])", text)
    assert {frozenset(ast.literal_eval(found)) for found in lists} == {ONLY_NAME_COLUMNS}


@pytest.mark.parametrize("direction", ["downstream", "upstream"])
def test_a_search_up_to_a_depth_is_the_ready_query_with_a_bound(direction):
    def statement(text):
        return [line for line in text.splitlines() if not line.startswith("//")]

    bounded = cypher.text(f"store/{direction}-within", depth=7)
    assert statement(bounded.replace("..7]", "..]")) == statement(cypher.text(direction))


@pytest.mark.parametrize("slots", [{}, {"labels": "Asset", "depth": 1}, {"labels": "A) DETACH DELETE (n"}])
def test_a_slot_takes_only_a_label_and_none_is_left_over(slots):
    with pytest.raises(ValueError, match="label"):
        cypher.text("store/nodes", **slots)


def test_a_value_written_into_a_query_stays_text(empty_neo4j):
    id_ = """$id "' \\1 {{labels}}"""
    run(empty_neo4j, "CREATE (:Dataset {id: $id})", id=id_)
    assert run(empty_neo4j, cypher.with_literals("draw-lineage", id=id_))[0][0]["id"] == id_


def test_the_result_of_show_declares_every_property_that_it_shows():
    declared = ShownNode.__annotations__.keys() | ShownColumn.__annotations__.keys()
    assert Properties.__annotations__.keys() - having(Trait.INTERNAL) - declared == {"except"}


def test_the_answers(examples):
    def column(name, key, **parameters):
        return [row[key] for row in teckel_graph.query(name, parameters)]

    assert column("affected-exposures", "name", id="raw_customers") == [
        "churn_training",
        "revenue_dashboard",
        "churn_model",
        "mailing_service",
    ]
    assert column("owners", "owner", id="web_events") == ["ML engineering", "Marketing data", "Web platform"]
    assert "s3://shop-landing/checkout/orders" in column("unwritten-datasets", "id")
    assert "s3://shop-public/regional_sales" in column("unread-datasets", "id")
    assert column("unresolved", "id") == []
    tagged = dict(zip(column("tagged", "id", tag="PII"), column("tagged", "via", tag="PII"), strict=True))
    assert tagged["postgres://crm-db.shop.example:5432/crm.public.customers"] == ["readerTags", "columnTags"]
    assert "s3://shop-ml/features/churn" not in tagged
    assert {(row["producer"][5:], row["reader"][5:]) for row in teckel_graph.query("pipeline-dependencies")} == {
        ("crm/customers", "finance/revenue"),
        ("crm/customers", "marketing/customer_360"),
        ("sales/orders", "finance/revenue"),
        ("sales/orders", "marketing/customer_360"),
        ("web/clickstream", "marketing/customer_360"),
        ("finance/revenue", "public/open_data"),
        ("marketing/customer_360", "marketing/newsletter"),
        ("marketing/customer_360", "ml/churn_features"),
    }


def test_impact(examples):
    answer = cli("impact", "raw_customers", "--format", "json").json
    assert (answer["target"], answer["truncated"], answer["gaps"]) == (CUSTOMERS, False, [])
    assert answer["nodes"][0] == {
        "id": "teckel://shop.crm/open_accounts",
        "name": "open_accounts",
        "type": "transformation",
        "depth": 1,
        "pipelines": ["shop.crm/customers"],
        "tags": ["crm", "pii"],
        "owner": "CRM team",
    }
    assert [(c["pipeline"], c["owner"]) for c in answer["consumers"]] == [("shop.ml/churn_features", "ML engineering")]
    deepest = answer["nodes"][-1]["depth"]
    assert [teckel_graph.impact(CUSTOMERS, depth=d)["truncated"] for d in (deepest - 1, deepest)] == [True, False]
    assert "More lies beyond" in cli("impact", CUSTOMERS, "--depth", 2, "--format", "csv").err
    table = cli("impact", "raw_customers").out
    assert table.index("Pipeline shop.finance/revenue") < table.index("revenue_dashboard") < table.index("Datasets")


def test_targets(examples):
    table = "postgres://crm-db.shop.example:5432/crm.public.customers"
    for spelling, id_ in {
        "customers": "teckel://shop.crm/customers",
        "revenue_dashboard": "teckel://shop.finance/revenue_dashboard@exposure",
        "teckel://shop.finance/revenue_dashboard": "teckel://shop.finance/revenue_dashboard@exposure",
        "S3A://shop-lake//crm/customers/dt=1/": "s3://shop-lake/crm/customers",
        table.replace(":5432", ""): table,
    }.items():
        assert teckel_graph.show(spelling)["id"] == id_
    assert CUSTOMERS in cli("impact", "raw_custmers", code=1).err
    assert teckel_graph.show("shop.crm/customers")["schedule"] == "0 2 * * *"
    assert "is a pipeline" in cli("query", "downstream", "--param", "id=shop.crm/customers", code=1).err


def test_path(examples):
    route = teckel_graph.path("churn_model", "web_events")
    assert (route["reversed"], route["path"][0]["name"], route["path"][-1]["name"]) == (
        True,
        "web_events",
        "churn_model",
    )
    assert "No data flows" in cli("path", "web_events", "revenue_dashboard").out
    assert [node["id"] for node in teckel_graph.path(CUSTOMERS, CUSTOMERS)["path"]] == [CUSTOMERS]


def test_list(examples):
    rows = teckel_graph.list_nodes(tag="PII", pipeline="shop.marketing/newsletter", type="column")
    assert {row["name"] for row in rows} == {"email", "full_name"}
    assert {row["name"] for row in teckel_graph.list_nodes(owner="cfo-office@shop.example")} == {"revenue_dashboard"}
    assert "column" in {row["type"] for row in teckel_graph.list_nodes(tag="pii")}
    assert cli("list", "--tag", "absent").err == "Nothing matches.\n"


def test_query(examples):
    assert cli(
        "query", "RETURN $n + 1 AS n, $s AS s", "--param", "n=2", "--param", "s=a=b", "--format", "json"
    ).json == [{"n": 3, "s": "a=b"}]
    for write in (
        "MATCH (n) DETACH DELETE n",
        "CREATE INDEX FOR (n:X) ON (n.y)",
        "CREATE USER x SET PASSWORD 'abcdefghi'",
    ):
        assert "E-X-QUERY" in cli("query", write, code=1).err
    assert "Invalid input" in cli("query", "MATCH (n RETURN n", code=1).err
    assert "by zero" in cli("query", "MATCH (n:Dataset) RETURN 1 / (size(n.id) * 0)", code=1).err
    assert "parameter" in cli("query", "RETURN $missing", code=1).err
    assert "downstream" in cli("query", "downstrem", code=1).err
    assert "--param id=" in cli("query", "downstream", code=2).err
    assert affected(CUSTOMERS) == {row["id"] for row in teckel_graph.query("downstream", {"id": CUSTOMERS})}


@pytest.mark.parametrize("command", [["list"], ["sources"], ["verify"], ["history"], ["query", "unresolved"]])
def test_reading_an_empty_store_writes_nothing(empty_neo4j, command):
    cli(*command)
    assert run(empty_neo4j, "MATCH (n) RETURN count(n)") == [[0]]
    assert "The store is empty" in cli("impact", "anything", code=1).err


def test_a_relationship_has_its_ends_though_they_come_in_later_rows(examples):
    rows = teckel_graph.query("MATCH (a:Exposure {name: 'churn_model'})-[r]->(b) UNWIND [r, a, b] AS x RETURN x")
    assert (rows[0]["x"]["from"], rows[0]["x"]["to"]) == (rows[1]["x"]["id"], rows[2]["x"]["id"])
