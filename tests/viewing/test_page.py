"""What the lineage page draws and lists, in Chromium."""

import random

import pytest

from teckel_graph.graph import is_source_group
from tests.quality.support import check, suite
from tests.support.pipelines import copy, exposure, keep, pipeline, reads, select, step, union, writes
from tests.support.random_pipelines import FILES, random_pipeline
from tests.viewing.awkward import TEXTS
from tests.viewing.graphs import graph_of

RAW = "teckel://shop.crm/raw_customers"
CRM = "postgres://crm-db.shop.example:5432/crm.public.customers"
CUSTOMERS = "s3://shop-lake/crm/customers"
REVENUE = "teckel://shop.finance/daily_revenue"
WAREHOUSE = "postgres://warehouse.shop.example:5432/analytics.finance.daily_revenue"
DASHBOARD = "teckel://shop.finance/revenue_dashboard@exposure"
CHURN = "s3://shop-ml/features/churn"


def test_it_starts_at_tables_and_exposures_and_shows_steps_on_request(shop):
    tables = shop.cards()
    assert set(tables) == {*shop.cards(".dataset"), *shop.cards(".exposure")}
    assert {(CUSTOMERS, "email", WAREHOUSE, "buyers"), (WAREHOUSE, None, DASHBOARD, None)} < shop.lines()
    assert (shop.flaws(), shop.out_of_sight()) == ([], [])

    shop.click(shop.card(WAREHOUSE).locator(".steps"))
    assert (REVENUE, "buyers", f"{REVENUE}@output", "buyers") in shop.lines()
    shop.click(".frame .fold")
    assert shop.cards() == tables
    shop.click("#unfold")
    assert {RAW, REVENUE} < set(shop.cards())
    assert shop.flaws() == []


def test_a_trace_shows_its_whole_answer_legibly_and_nothing_else(shop):
    shop.follow(at=RAW, column="email")
    tables = {CRM, CUSTOMERS, WAREHOUSE, CHURN, "s3://shop-lake/marketing/customer_360"}
    assert set(shop.cards(".dataset")) == {*tables, "s3://shop-exports/newsletter/audience"}
    assert len(shop.cards(".exposure")) == 4
    assert (shop.flaws(), shop.out_of_sight()) == ([], [])
    assert shop.scale() > 0.75
    assert shop.columns(CHURN) == ["customer_key"]
    assert "sha2(email, 256)" in shop.card(CHURN).text_content()
    assert "shop.ml/churn_features" in shop.listed("consumers")

    # A click on a card, or on a step in a list, keeps the trace.
    lines = shop.lines()
    shop.click(shop.card(WAREHOUSE).locator(".heading"))
    assert shop.lines() == lines
    assert "count(distinct email)" in shop.text("#subject")
    shop.click("#subject [data-list=subject-formulas] a")
    assert (CUSTOMERS, "email", REVENUE, "buyers") in shop.lines()
    assert shop.cards(".selected") == [CRM]


def test_a_column_that_only_steers_is_told_apart_and_can_be_left_out(shop):
    shop.click(shop.card(CRM).locator("[data-column=status]"))
    assert (CRM, "status", CUSTOMERS, None) in shop.lines()
    assert CUSTOMERS in shop.cards(".steered")
    shop.click("#steering")
    assert CUSTOMERS not in {*shop.cards(), *shop.listed("downstream")}

    shop.follow(at=RAW)
    shop.tab.fill("[data-list=columns] input", "birthday")
    shop.press("Enter")
    assert "No file names a column 'birthday'" in shop.text("[data-list=gaps]")
    shop.follow(at=REVENUE, column="birthday")
    assert "has no column" in shop.text("#panel")
    shop.follow(at="teckel://gone/away", size="many", open="nothing")
    assert "teckel://gone/away, which is not in this page" in shop.text("#panel")


def test_a_fan_out_joins_each_column_to_its_own(read, tmp_path):
    parts = (
        reads("people", "s3://x/people"),
        select("parts", "people", "id", "split(email, '@')[0] as user", "split(email, '@')[1] as domain"),
        select("out", "parts", "id", "upper(user) as greeting", "lower(domain) as company"),
        writes("out", "s3://x/out"),
    )
    reader = read(graph_of(tmp_path, pipeline("p", *parts)), "#at=teckel://ns/people&column=email")
    between = {(a, b) for card, a, _, b in reader.lines() if card in ("teckel://ns/people", "teckel://ns/parts")}
    assert between == {("email", "user"), ("email", "domain"), ("user", "greeting"), ("domain", "company")}
    reader.click("#fold")
    assert reader.lines() == {("s3://x/people", "email", "s3://x/out", name) for name in ("greeting", "company")}


def test_a_name_that_only_another_reader_has_is_followed_through_copies(read, tmp_path):
    naming = pipeline("n", reads("raw", "s3://a/raw"), select("out", "raw", "email"), writes("out", "s3://a/out"))
    graph = graph_of(tmp_path, naming, copy("first", "s3://a/raw", "s3://a/1"), copy("next", "s3://a/1", "s3://a/2"))
    reader = read(graph, "#at=s3://a/2&column=EMAIL")
    assert reader.lines() == {("s3://a/raw", "email", "s3://a/1", "email"), ("s3://a/1", "email", "s3://a/2", "email")}


def test_columns_that_may_each_come_from_any_other_are_joined_through_their_source_group(read, tmp_path):
    names = [f"c{number}" for number in range(10)]
    parts = (
        reads("raw", "s3://a/raw", columns=[{"name": name} for name in names]),
        step("made", "custom", {"from": "raw", "component": "x"}),
        select("out", "made", *names),
        writes("out", "s3://a/out"),
    )
    graph = graph_of(tmp_path, pipeline("p", *parts))
    assert any(map(is_source_group, graph))
    reader = read(graph, "#at=s3://a/raw&column=c3&open=&values=only")
    assert reader.lines() == {("s3://a/raw", "c3", "s3://a/out", name) for name in names}
    assert {row["certain"] for row in reader.rows("downstream") if row["id"] == "s3://a/out"} == {"false"}


def test_the_details_have_types_formulas_owners_and_the_exposures_beside_a_table(shop):
    shop.click(shop.card(WAREHOUSE).locator(".heading"))
    assert shop.cards(".selected") == [WAREHOUSE]
    for detail in ("Finance analytics", "revenue.yaml:", "aggregated"):
        assert detail in shop.text("#panel dl")
    for detail in ("bigint", "count(distinct email)"):
        assert detail in shop.text("[data-list=columns] [data-column=buyers]").lower()
    assert shop.listed("beside") == {DASHBOARD}
    assert DASHBOARD in shop.cards()
    assert CHURN not in shop.cards()


def test_checks_are_drawn_and_listed(read, tmp_path):
    checks = suite("out", check("completeness", "email"), check("uniqueness", columns=["id"]))
    parts = reads("raw", "s3://a/raw"), select("out", "raw", "id", "email", "age"), writes("out", "s3://a/out"), checks
    reader = read(graph_of(tmp_path, pipeline("p", *parts)))
    card = reader.card("s3://a/out")
    assert card.locator(".checks").text_content() == "✓ 2"
    assert card.locator(".row:has(.checked) .name").all_text_contents() == ["id", "email"]
    reader.follow(at="s3://a/out")
    assert len(reader.listed("own-checks")) == 2
    reader.follow(at="s3://a/raw", column="email")
    assert reader.listed("checks") == {"ns/p@check/rules/completeness(email)"}


def test_a_tag_lists_exposures_first_and_leaves_a_selection_whole(shop):
    shop.click("#tag")
    shop.click("#tags >> text=pii")
    lists = shop.tab.eval_on_selector_all("[data-list]", "all => all.map(list => list.dataset.list)")
    assert lists[:3] == ["exposures-application", "exposures-pipeline", "tables"]
    assert {row["id"]: row["columns"] for row in shop.rows("tables")}[CUSTOMERS] == "email, full_name"
    assert set(shop.cards(".tag-removed")) == shop.listed("removed") == {REVENUE, "teckel://shop.ml/churn_features"}
    assert (CRM, "email", CUSTOMERS, "email") in shop.lines()

    shop.follow(at=REVENUE, tag="pii")
    assert {CRM, "s3://shop-lake/sales/orders", "s3://shop-public/regional_sales"} < set(shop.cards())
    assert CUSTOMERS in shop.cards(".tag-inherited")


def test_a_removal_never_hides_what_still_has_the_tag(read, tmp_path):
    def removing(name, *parts):
        source = reads("raw", f"s3://in/{name}", tags=["PII"], columns=[{"name": "email", "tags": ["pii"]}])
        return pipeline(name, source, *parts, writes("out", f"s3://out/{name}"), namespace=name)

    hashed = select("hashed", "raw", "md5(email) as email", removeTags=["PII", "pii"])
    graph = graph_of(
        tmp_path,
        removing("board", hashed, keep("out", "hashed"), keep("open", "raw"), exposure("agents", "open")),
        removing("arm", hashed, union("out", "hashed", "raw")),
        removing("copied", select("out", "raw", "email", removeTags=["PII"])),
    )
    reader = read(graph, "#tag=Pii")
    assert set(reader.cards(".tag-removed")) == {"teckel://board/hashed", "teckel://arm/hashed"}
    assert set(reader.cards(".tag-inherited")) == {"teckel://board/agents@exposure", "s3://out/arm"}
    assert (reader.cards(".tag-unsafe"), reader.cards(".tag-columns")) == (["teckel://copied/out"], ["s3://out/copied"])


def test_markup_stays_text(read, tmp_path):
    documents = [
        pipeline(
            text,
            reads("raw", f"s3://lake/{number}", description=text, tags=[text], columns=[{"name": text}]),
            writes("raw", f"s3://lake/out{number}"),
            exposure("board", "raw", url="javascript:alert(1)" if number else "https://bi.shop.example/a"),
            namespace=f"n{number}",
            owner={"name": text},
        )
        for number, text in enumerate(text.replace("$", "$$") for text in TEXTS)  # `$$` is Teckel's `$`
    ]
    reader = read(graph_of(tmp_path, *documents))
    texts_of = "all => all.map(each => each.textContent)"
    for number, text in enumerate(TEXTS):
        reader.follow(at=f"teckel://n{number}/raw", column=text, tag=text)
        places = "#panel h2, #panel dd:first-of-type, .row.start .name, .frame .name"
        assert reader.tab.eval_on_selector_all(places, texts_of) == [text] * 4
    assert reader.search(TEXTS[1])
    assert reader.tab.locator("img, body script").count() == 3
    reader.follow(at="teckel://n1/board@exposure")
    assert "javascript:alert(1)" in reader.text("#panel")
    assert reader.tab.locator("a:not([href^='#'])").count() == 0
    reader.follow(at="teckel://n0/board@exposure")
    assert reader.tab.get_attribute("a:not([href^='#'])", "href") == "https://bi.shop.example/a"

    # A command prints this pipeline's id with its slashes unescaped.
    assert reader.search(f"n0/{TEXTS[0]}")[0] == f"pipeline · n0/{TEXTS[0]}"


def test_an_empty_store_says_so_and_the_licences_are_there(read):
    reader = read({})
    reader.click("#fit")
    reader.click("#unfold")
    assert "The store is empty" in reader.text("#panel")
    for part in ("Chris Pettitt", "Michael Bostock", "Permission is hereby granted", "Redistributions of source code"):
        assert part in reader.text("footer pre")


@pytest.mark.parametrize("seed", range(2))
def test_nothing_overlaps_among_cycles_and_shared_nodes(read, tmp_path, seed):
    rng = random.Random(seed)
    graph = graph_of(tmp_path, *(random_pipeline(rng, number) for number in range(FILES)))
    reader = read(graph)
    assert reader.flaws() == []
    reader.click("#unfold")
    assert reader.flaws() == []
    assert set(reader.cards()) == {id_ for id_, node in graph.items() if node.label in ("Asset", "Dataset", "Exposure")}


def test_a_long_pipeline_shows_the_steps_around_the_selection(read, tmp_path):
    steps = [step(f"s{n + 1}", "limit", {"from": f"s{n}", "count": 1}) for n in range(200)]
    graph = graph_of(tmp_path, pipeline("long", reads("s0", "s3://a/in"), *steps, writes("s200", "s3://a/out")))
    reader = read(graph, "#at=teckel://ns/s100")
    assert {"teckel://ns/s80", "teckel://ns/s120"} < set(reader.cards())
    assert "teckel://ns/s100" not in reader.out_of_sight()
    assert "60 of 204" in reader.text("#notice")
    assert len(reader.rows("upstream")) == 101
