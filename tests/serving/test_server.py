import asyncio
import gzip
import json
import os
import shutil
import subprocess
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import pytest
import requests
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from openlineage.client import OpenLineageClient
from openlineage.client.event_v2 import InputDataset, Job, OutputDataset, Run, RunEvent, RunState

import teckel_graph
from teckel_graph.api.store import using
from teckel_graph.diagnostics import TimeLimitExceeded
from teckel_graph.serving.commands import READING_COMMANDS
from teckel_graph.serving.limits import BODY_BYTES, TOOL_ANSWER_BYTES
from teckel_graph.serving.tools import bounded
from tests.openlineage.support import dataset, event
from tests.serving.conftest import READ_TOKEN, WRITE_TOKEN, serving
from tests.support.neo4j import address_of, private_server, run
from tests.support.pipelines import copy, save
from tests.support.product import affected, cli, snapshot
from tests.viewing.chromium import find_chromium, launched

ROUTES = [
    ("search", {"words": "revenue"}, ["search", "revenue"]),
    ("show", {"target": "raw_customers"}, ["show", "raw_customers"]),
    ("impact", {"target": "raw_customers", "column": "email"}, ["impact", "raw_customers", "--column", "email"]),
    (
        "impact",
        {"target": "audience", "upstream": True, "depth": 2},
        ["impact", "audience", "--upstream", "--depth", 2],
    ),
    ("path", {"start": "raw_customers", "end": "audience"}, ["path", "raw_customers", "audience"]),
    ("explain", {"target": "audience.segment"}, ["explain", "audience.segment"]),
    ("why", {"target": "audience", "tag": "pii"}, ["why", "audience", "pii"]),
    ("list", {"tag": "pii", "type": "dataset"}, ["list", "--tag", "pii", "--type", "dataset"]),
    ("history", {"target": "audience", "since": "2020-01"}, ["history", "audience", "--since", "2020-01"]),
    ("sources", {}, ["sources"]),
    ("check", {}, ["check"]),
    ("query", {"name": "tagged", "tag": "pii"}, ["query", "tagged", "--param", "tag=pii"]),
    ("export/json", {"namespace": "shop.crm"}, ["export", "json", "--namespace", "shop.crm"]),
    ("export/manifest", {}, ["export", "manifest"]),
]
DROPPED = "        - accepts_marketing\n"


def test_every_route_equals_its_command_and_takes_no_path_or_cypher(examples, empty_neo4j):
    assert {route for route, _, _ in ROUTES} == {*READING_COMMANDS, "query"}
    with serving(empty_neo4j, cwd=examples) as server:
        for route, parameters, command in ROUTES:
            as_json = [] if command[0] == "export" else ["--format", "json"]
            assert server.get(route, **parameters).json() == cli(*command, *as_json).json, route

        text = Path("customers.yaml").read_text().replace(DROPPED, "")
        stored = snapshot(empty_neo4j, "%")
        proposed = requests.post(f"{server.url}/api/v1/diff", text, timeout=60).json()
        Path("customers.yaml").write_text(text)
        expected = teckel_graph.diff("customers.yaml")
        assert proposed["verdict"] == "breaking" and snapshot(empty_neo4j, "%") == stored
        assert (proposed["reasons"], proposed["changes"]) == (expected["reasons"], expected["changes"])

        assert server.get("query", name="MATCH (n) RETURN n").status_code == 404
        assert server.get("query", name="store/state").status_code == 404
        assert server.get("check", paths="/").status_code == 400
        assert server.get("impact", target="raw_customers", colum="email").status_code == 400
        assert "teckel://shop.crm/raw_customers" in server.get("show", target="raw_custmers").json()["candidates"]

        # With no token, neither a foreign name for this host nor another site's page gets in.
        for headers in (
            {"Host": "other.example"},
            {"Origin": "http://other.example"},
            {"Sec-Fetch-Site": "cross-site"},
        ):
            for method, route in (("GET", "/"), ("POST", "/api/v1/lineage"), ("POST", "/mcp")):
                assert requests.request(method, server.url + route, headers=headers, timeout=60).status_code == 403


def test_another_host_needs_a_token():
    assert "TECKEL_GRAPH_TOKEN" in cli("serve", "--host", "0.0.0.0", code=2).err


@pytest.mark.parametrize(
    ("method", "route", "token", "status"),
    [
        ("GET", "/healthz", None, 200),
        ("GET", "/", None, 401),
        ("GET", "/openapi.json", None, 401),
        ("GET", "/api/v1/sources", "wrong-\xe9", 401),
        ("GET", "/api/v1/sources", WRITE_TOKEN, 401),
        ("GET", "/api/v1/sources", READ_TOKEN, 200),
        ("POST", "/mcp", None, 401),
        ("POST", "/api/v1/diff", None, 401),
        ("POST", "/api/v1/lineage", READ_TOKEN, 401),
        ("POST", "/api/v1/lineage", WRITE_TOKEN, 400),
    ],
)
def test_each_token_allows_only_its_own_work(server, method, route, token, status):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    assert requests.request(method, server.url + route, headers=headers, timeout=60).status_code == status


def test_a_proposed_text_cannot_read_the_servers_environment(server, empty_neo4j):
    text = json.dumps(copy("p", "s3://lake/${INNOCENT_NAME}", "s3://lake/out"))
    answer = requests.post(f"{server.url}/api/v1/diff", text, headers=server.headers, timeout=60)
    assert answer.ok and "INNOCENT_NAME" in answer.text and "kept-on-the-server" not in answer.text


def test_a_body_past_the_limit_is_refused(server):
    headers = {"Authorization": f"Bearer {WRITE_TOKEN}", "Content-Encoding": "gzip"}
    for body, status in ((gzip.compress(b" " * (BODY_BYTES + 1)), 413), (b"no gzip", 400)):
        assert requests.post(f"{server.url}/api/v1/lineage", body, headers=headers, timeout=60).status_code == status


def test_a_question_past_its_time_limit_is_refused(empty_neo4j):
    slow = "UNWIND range(1, 100000) AS a UNWIND range(1, 100000) AS b RETURN sum(a * b % 7)"
    with teckel_graph.open_store() as store, using(store) as workspace, pytest.raises(TimeLimitExceeded):
        workspace.database.read_timeout = 0.2
        teckel_graph.query(slow, store=store)


@pytest.mark.parametrize("compression", [None, "gzip"])
def test_the_openlineage_client_posts_to_it(server, empty_neo4j, monkeypatch, compression):
    monkeypatch.setenv("OPENLINEAGE_URL", server.url)
    monkeypatch.setenv("OPENLINEAGE_API_KEY", WRITE_TOKEN)
    if compression:
        settings = {"TYPE": "http", "URL": server.url, "COMPRESSION": compression}
        for key, value in (settings | {"AUTH__TYPE": "api_key", "AUTH__APIKEY": WRITE_TOKEN}).items():
            monkeypatch.setenv(f"OPENLINEAGE__TRANSPORT__{key}", value)
    client = OpenLineageClient()
    assert bool(client.transport.config.compression) == bool(compression)
    tables = {"inputs": [InputDataset("s3://lake", "a")], "outputs": [OutputDataset("s3://lake", "b")]}
    run_and_job = {"run": Run(str(uuid.uuid4())), "job": Job("etl", "copy")}
    client.emit(RunEvent(eventType=RunState.COMPLETE, eventTime="2026-01-01T00:00:00Z", **run_and_job, **tables))
    teckel_graph.ingest(save("p.yaml", copy("p", "s3://lake/b", "s3://lake/c")))
    assert "s3://lake/c" in {node["id"] for node in server.get("impact", target="s3://lake/a").json()["nodes"]}


def test_events_share_commits_fail_alone_and_survive_a_kill(empty_neo4j):
    Path("teckel-graph.toml").write_text('protected_tags = ["pii"]\n')
    teckel_graph.ingest(save("p.yaml", copy("p", "/raw", "s3://lake/a", tags=["pii"])))
    events = [event(["a"], [f"t{number}"], name=f"job{number}") for number in range(16)]
    events[3] = events[3] | {"eventTime": "never"}
    events[5] = event(["clean"], ["guarded"], name="old", run=2, minute=1)  # It would take pii from that table.
    with serving(empty_neo4j) as server:
        assert server.post_event(event(["a"], [dataset("guarded")], name="old")).ok
        with ThreadPoolExecutor(len(events)) as pool:
            answers = list(pool.map(server.post_event, events))
        server.process.kill()
    refused = {
        number: answer.json()["diagnostics"][0]["code"] for number, answer in enumerate(answers) if not answer.ok
    }
    assert refused == {3: "E-X-EVENT", 5: "E-X-UNTAG"}
    assert {f"s3://lake/t{number}" for number in range(16) if number not in refused} <= affected("/raw")
    assert run(empty_neo4j, "MATCH (store:TeckelStore) RETURN store.revision")[0][0] < 2 + 14


@pytest.mark.slow
def test_it_needs_no_restart_when_neo4j_has_one(tmp_path):
    neo4j = private_server(tmp_path / "neo4j")
    try:
        with serving(address_of(neo4j.start())) as server:
            assert server.post_event(event(["a"], ["b"], name="first")).ok
            neo4j.stop()
            assert server.get("sources").status_code == 503
            assert server.post_event(event(["b"], ["lost"], name="refused")).status_code == 503
            neo4j.start()
            assert server.post_event(event(["b"], ["c"], name="second")).ok
            reached = server.get("impact", target="s3://lake/a").json()["nodes"]
            assert {node["id"] for node in reached if node["type"] == "dataset"} == {"s3://lake/b", "s3://lake/c"}
    finally:
        neo4j.stop()


def test_a_real_mcp_client_calls_each_tool(server, examples):
    calls = {
        "search": ({"words": "revenue"}, "matches"),
        "show": ({"target": "raw_customers"}, "columns"),
        "impact": ({"target": "raw_customers", "column": "email"}, "nodes"),
        "explain": ({"target": "audience", "column": "segment"}, "steps"),
        "why": ({"target": "audience", "tag": "pii"}, "origins"),
        "history": ({"target": "audience", "since": "7d"}, "entries"),
        "diff": ({"text": Path("customers.yaml").read_text().replace(DROPPED, "")}, "reasons"),
    }

    async def talk(transport):
        async with Client(transport) as client:
            tools = (await client.list_tools()).tools
            assert {tool.name: tool.annotations.read_only_hint for tool in tools} == dict.fromkeys(calls, True)
            for name, (arguments, key) in calls.items():
                result = await client.call_tool(name, arguments)
                assert not result.is_error and json.loads(result.content[0].text)[key], (name, result)
            failed = await client.call_tool("show", {"target": "raw_custmers"})
            assert failed.is_error and "teckel://shop.crm/raw_customers" in failed.content[0].text

    async def over_http():
        async with httpx2.AsyncClient(headers=server.headers, timeout=60) as http:
            await talk(streamable_http_client(f"{server.url}/mcp", http_client=http))

    asyncio.run(over_http())
    asyncio.run(
        talk(StdioServerParameters(command=sys.executable, args=["-m", "teckel_graph", "mcp"], env=dict(os.environ)))
    )


def test_a_tools_answer_is_bounded_and_says_what_was_cut():
    text = bounded({"nodes": [{"id": "x" * 900}] * 5000, "gaps": [{"nodes": list(range(300))}]})
    answer = json.loads(text)
    assert len(text) <= TOOL_ANSWER_BYTES and answer["nodes"] and answer["gaps"]
    assert answer["cut"] == {"nodes": 5000, "gaps.nodes": 300}


def test_schemathesis_finds_no_server_error(server, examples):
    command = [shutil.which("schemathesis", path=Path(sys.executable).parent), "run", f"{server.url}/openapi.json"]
    command += ["--header", f"Authorization: Bearer {READ_TOKEN}", "--checks", "not_a_server_error"]
    command += ["--phases", "fuzzing", "--max-examples", "8", "--seed", "1"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


@pytest.mark.skipif(not find_chromium(), reason="Chromium is not on PATH")
def test_the_page_signs_in_once_and_keeps_the_link(server, examples):
    with launched(find_chromium()) as browser:
        page = browser.new_page()
        page.goto(f"{server.url}/#tag=pii")
        page.fill("#token", READ_TOKEN)
        page.keyboard.press("Enter")
        page.wait_for_selector("text=mailing_service", state="attached")
        assert page.url == f"{server.url}/#tag=pii"
        assert page.reload().status == 200
        assert READ_TOKEN not in str(page.context.cookies())
