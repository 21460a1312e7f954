import pytest

import teckel_graph
from teckel_graph.store import column_impact, impact
from tests.quality.support import check, suite
from tests.support.neo4j import run
from tests.support.pipelines import copy, exposure, keep, pipeline, reads, save, select, writes
from tests.support.proxy import delaying_proxy


def _chain(name, length):
    steps = [
        (keep if n % 2 else select)(f"{name}{n + 1}", f"{name}{n}", *(() if n % 2 else ("x + 1 as x",)))
        for n in range(length)
    ]
    return pipeline(name, reads(f"{name}0", "/a", tags=["pii"]), *steps, writes(f"{name}{length}", f"/{name}"))


def test_round_trips_do_not_grow_with_the_assets(empty_neo4j):
    teckel_graph.ingest(save("first.yaml", _chain("first", 2)))
    counts = {}
    with delaying_proxy(int(empty_neo4j.uri.rpartition(":")[2]), delay=0.02) as proxy:
        for size, pipelines, length in (("small", 1, 4), ("large", 40, 50)):
            for number in range(pipelines):
                save(f"{size}/{number}.yaml", _chain(f"{size}_{number}_", length))
            for command, work in {
                "ingest": lambda store, size=size: teckel_graph.ingest(size, store=store),
                "impact": lambda store: teckel_graph.impact("/a", store=store),
            }.items():
                proxy.reset()
                with teckel_graph.open_store(f"bolt://127.0.0.1:{proxy.port}", password=empty_neo4j.password) as store:
                    work(store)
                counts[command, size] = proxy.round_trips
    # A large message may be answered in part before it is all sent.
    assert counts["ingest", "large"] <= counts["ingest", "small"] + 3 < 60
    assert counts["impact", "large"] <= counts["impact", "small"] + 1 < 10


def test_a_small_impact_takes_five_round_trips_with_the_login(empty_neo4j):
    parts = reads("raw", "s3://lake/raw"), select("t", "raw", "x"), writes("t", "s3://lake/t"), exposure("board", "t")
    teckel_graph.ingest(save("p.yaml", pipeline("p", *parts, suite("t", check("completeness", "x")))))
    with delaying_proxy(int(empty_neo4j.uri.rpartition(":")[2]), delay=0.02) as proxy:
        for target, options, most in [
            ("raw", {}, 5),
            ("s3://lake/raw", {"depth": 3}, 5),
            ("s3://lake/t", {"upstream": True}, 5),
            ("raw", {"column": "x"}, 5),
            ("s3://lake/raw", {"column": "x", "values_only": True}, 4),
        ]:
            proxy.reset()
            with teckel_graph.open_store(f"bolt://127.0.0.1:{proxy.port}", password=empty_neo4j.password) as store:
                assert len(teckel_graph.impact(target, store=store, **options)["checks"]) == 1
            assert proxy.round_trips <= most, (target, options)


@pytest.mark.parametrize(
    ("column", "module", "after_the_search"), [(None, impact, "find_gaps"), ("x", column_impact, "checks_on_column")]
)
def test_an_impact_that_a_commit_overlaps_is_asked_again(empty_neo4j, monkeypatch, column, module, after_the_search):
    teckel_graph.ingest(save("p.yaml", copy("p", "/a", "/b")))
    pending, original = [save("q.yaml", copy("q", "/b", "/c"))], getattr(module, after_the_search)

    def commit_meanwhile(*arguments):
        while pending:
            teckel_graph.ingest(pending.pop())
        return original(*arguments)

    monkeypatch.setattr(module, after_the_search, commit_meanwhile)
    assert teckel_graph.impact("p_in", column=column)["nodes"][-1]["id"] == "file:///c"


def test_the_mark_of_a_dead_writer_holds_up_nobody(empty_neo4j):
    teckel_graph.ingest(save("p.yaml", copy("p", "/a", "/b")))
    answer = teckel_graph.impact("p_in")
    run(empty_neo4j, "CREATE (:TeckelCommit {id: 'dead'})")
    assert teckel_graph.impact("p_in") == answer
    teckel_graph.ingest("p.yaml")
    assert run(empty_neo4j, "MATCH (mark:TeckelCommit) RETURN mark") == []
