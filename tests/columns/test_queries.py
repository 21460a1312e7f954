"""What Spark cannot judge: open schemas, uncertainty, and how much of a value is left."""

import pytest

from tests.columns.support import lines, names, origins, output, run, source, sql, step


def query(text, a="*", b="*"):
    return run(source("a", a), source("b", b), sql("t", text, "a", "b"))


@pytest.mark.parametrize(
    ("expression", "edges"),
    [
        ("e", ["IDENTITY"]),
        ("upper(e)", ["TRANSFORMATION"]),
        ("mask(e)", ["TRANSFORMATION"]),
        ("max(e)", ["AGGREGATION"]),
        ("collect_list(e)", ["AGGREGATION"]),
        ("percentile_disc(0.5) WITHIN GROUP (ORDER BY e)", ["AGGREGATION"]),
        ("lag(e) OVER ()", ["TRANSFORMATION"]),
        ("md5(e)", ["TRANSFORMATION masked"]),
        ("upper(SHA2(lower(e), 256))", ["TRANSFORMATION masked"]),
        ("xxhash64(e)", ["TRANSFORMATION masked"]),
        ("Scramble(e)", ["TRANSFORMATION masked"]),
        ("normalize(e)", ["TRANSFORMATION masked"]),
        ("vault.tokenize(e)", ["TRANSFORMATION masked"]),
        ("other.tokenize(e)", ["TRANSFORMATION"]),
        ("concat(md5(e), e)", ["TRANSFORMATION"]),
        ("max(md5(e))", ["AGGREGATION masked"]),
        ("sum(e)", ["AGGREGATION summarised"]),
        ("round(avg(e))", ["AGGREGATION summarised"]),
        ("stddev(e) OVER ()", ["AGGREGATION summarised"]),
        ("sum(e) + max(e)", ["AGGREGATION"]),
        ("count(e)", ["AGGREGATION counted"]),
        ("count(DISTINCT e)", ["AGGREGATION counted"]),
        ("countDistinct(e)", ["AGGREGATION counted"]),
        ("sum(e) / count(e)", ["AGGREGATION summarised"]),
        ("count(*)", []),
        ("CASE WHEN e > 1 THEN 'x' END", ["CONDITIONAL"]),
        ("if(e > 1, md5(e), NULL)", ["CONDITIONAL", "TRANSFORMATION masked"]),
        ("count(*) FILTER (WHERE e > 1)", ["CONDITIONAL"]),
        ("rank() OVER (ORDER BY e)", ["WINDOW"]),
        ("transform(array(1), E -> e + 1)", []),
        ("trunc(current_date, e)", ["TRANSFORMATION"]),
        ("date_trunc(e, now())", ["TRANSFORMATION"]),
    ],
)
def test_what_is_left_of_a_value(expression, edges):
    steps = [
        step("t", "select", {"from": "a", "columns": [f"{expression} as x"]}),
        sql("q", f"SELECT {expression} AS x FROM a", "a"),
    ]
    trace = run(source("a"), *steps, masking=["SCRAMBLE", "normalize", "vault.tokenize"])
    expected = {f"x {'uses' if edge in ('CONDITIONAL', 'WINDOW') else '<-'} a.e {edge}" for edge in edges}
    assert lines(trace, "t") == lines(trace, "q") == expected


def test_a_mask_in_a_cte_holds_in_the_result():
    trace = query("WITH c AS (SELECT md5(e) AS h, e FROM a) SELECT max(h) AS x, count(e) AS n FROM c")
    assert lines(trace, "t") == {"x <- a.e AGGREGATION masked", "n <- a.e AGGREGATION counted"}


@pytest.mark.parametrize(
    "text",
    [
        "SELEKT x FROM a",
        "SELECT x FROM a; SELECT y FROM b",
        "SELECT x FROM elsewhere",
        "SELECT * FROM IDENTIFIER('a')",
        "SELECT * FROM spread(TABLE(a))",
        "WITH RECURSIVE c AS (SELECT x FROM c UNION ALL SELECT x FROM a) SELECT x FROM c",
        "FROM a |> SET x = 1 |> SELECT a.x",
        "FROM a |> AGGREGATE count(*) GROUP BY 1",
        "SELECT x FROM a NATURAL FULL JOIN b",
    ],
)
def test_a_query_that_is_not_understood_depends_on_every_column(text):
    trace = query(text, a="x", b="y *")
    assert names(trace, "t") == ["*"]
    columns = ("a.x", "b.y", "b.*")
    assert lines(trace, "t") == {
        *(f"* <- {c} TRANSFORMATION ?" for c in columns),
        *(f"uses {c} FILTER ?" for c in columns),
    }


@pytest.mark.parametrize("expression", ["x +* 1", "${value} + 1", "IDENTIFIER('x')", "interval + 1", "f(?)"])
def test_an_expression_that_is_not_understood_depends_on_every_column(expression):
    select = step("t", "select", {"from": "a", "columns": [f"{expression} as z"]})
    trace = run(source("a", "x *"), select, step("w", "where", {"from": "a", "filter": expression}))
    assert lines(trace, "t") == {"z <- a.x TRANSFORMATION ?", "z <- a.* TRANSFORMATION ?"}
    assert lines(trace, "w") == {"uses a.x FILTER ?", "uses a.* FILTER ?"}


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        ("SELECT 1 AS z FROM a ORDER BY ${key}", {"uses a.x SORT ?", "uses a.y SORT ?"}),
        ("SELECT TRANSFORM(x) USING 'cat' AS (p) FROM a", {"* <- a.x TRANSFORMATION"}),
        ("SELECT * REPLACE (inline(x)) FROM a", {"* <- a.x TRANSFORMATION ?", "* <- a.y TRANSFORMATION ?"}),
        ("SELECT * ILIKE '%x' FROM a", {"* <- a.x TRANSFORMATION ?", "* <- a.y TRANSFORMATION ?"}),
        ("SELECT x.* FROM a", {"* <- a.x TRANSFORMATION"}),
        ("SELECT inline(y) FROM a", {"* <- a.y TRANSFORMATION"}),
    ],
)
def test_unknown_parts_of_a_query(text, edges):
    assert lines(query(text, a="x y"), "t") == edges


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        ("SELECT x AS z FROM a, b", {"z <- a.x IDENTITY ?", "z <- b.x IDENTITY ?"}),
        ("SELECT x AS z FROM a JOIN b ON a.k = b.x", {"z <- b.x IDENTITY", "uses a.k JOIN", "uses b.x JOIN"}),
        ("SELECT x AS z FROM a, (SELECT upper(y) AS x FROM b)", {"z <- b.y TRANSFORMATION"}),
        ("SELECT 1 AS z FROM a WHERE k IN (SELECT j FROM b)", {"uses a.k FILTER", "uses b.j FILTER"}),
        ("SELECT 1 AS z FROM a WHERE EXISTS (SELECT 1 FROM b WHERE k)", {"uses a.k FILTER ?", "uses b.k FILTER ?"}),
        ("SELECT z FROM a, LATERAL (SELECT k AS z FROM b)", {"z <- a.k IDENTITY ?", "z <- b.k IDENTITY ?"}),
        ("SELECT z FROM (SELECT * FROM a) d(z)", {"z <- a.* IDENTITY ?"}),
    ],
)
def test_names_over_open_schemas(text, edges):
    assert lines(query(text), "t") == edges


@pytest.mark.parametrize(
    ("columns", "expected", "gained"), [("p q *", {"a.p", "a.q"}, []), ("p *", {"a.p", "a.q", "a.x"}, ["q", "x?"])]
)
def test_a_lateral_alias_is_sure_if_the_input_lists_what_it_is_made_of(columns, expected, gained):
    trace = query("SELECT p * q AS x, x + 1 AS y FROM a", a=columns)
    assert origins(trace, "t", "y") == expected
    assert [name for name in names(trace, "a") if name not in columns.split()] == gained
    assert trace.trusted_aliases == ({} if gained else {"t": ["x"]})


def test_a_name_inside_an_aggregate_is_no_alias():
    trace = query("SELECT sum(p) AS x, max(x) AS y FROM a", a="p *")
    assert lines(trace, "t") == {"x <- a.p AGGREGATION summarised", "y <- a.x AGGREGATION"}


@pytest.mark.parametrize("columns", ["*", "n k *", "n k"])
def test_a_self_join_names_a_column_by_its_side(columns):
    text = "SELECT l.n, r.n FROM a l JOIN a r ON l.k = r.n"
    trace = run(source("a", columns), sql("t", text, "a"), output("o", "t"))
    assert lines(trace, "o") == {f"{name} <- a.n IDENTITY" for name in ("l.n", "r.n", "n")}


@pytest.mark.parametrize(("columns", "expected"), [("k localtime", {"a.localtime"}), ("k", set())])
def test_localtime_is_a_column_only_where_there_is_one(columns, expected):
    trace = run(
        source("a", [*columns.split(), "*"] if expected else columns), sql("t", "SELECT localtime x FROM a", "a")
    )
    assert (origins(trace, "t", "x"), trace.diagnostics) == (expected, [])


def test_a_recursive_cte_over_a_star():
    trace = query("WITH RECURSIVE c AS (SELECT *, 0 AS d FROM a UNION ALL SELECT b.*, d + 1 FROM b, c) SELECT e FROM c")
    assert origins(trace, "t", "e") >= {"a.e", "b.*"}


def test_a_struct_of_an_earlier_step_has_its_fields_from_the_whole_column():
    first = step("s", "select", {"from": "a", "columns": ["struct(x, y) as pair"]})
    trace = run(source("a"), first, step("t", "select", {"from": "s", "columns": ["pair.*"]}))
    assert lines(trace, "t") == {"x <- s.pair TRANSFORMATION", "y <- s.pair TRANSFORMATION"}


def test_a_star_carries_columns_that_the_query_never_names():
    trace = query("WITH c AS (SELECT * EXCEPT (ssn) FROM a) SELECT c.*, b.n FROM c JOIN b USING (id)")
    assert origins(trace, "t", "email") == {"a.email"}
    assert origins(trace, "t", "ssn") == set()


def test_chained_ctes_one_named_like_an_asset():
    trace = query("WITH b AS (SELECT e AS x FROM a), c AS (SELECT upper(x) AS y FROM b) SELECT y FROM c")
    assert lines(trace, "t") == {"y <- a.e TRANSFORMATION"}
    assert names(trace, "b") == ["*"]


def test_an_asset_with_a_hyphen():
    steps = [
        sql("t", "SELECT raw-orders.n AS m FROM raw-orders", "raw-orders"),
        step("w", "where", {"from": "raw-orders", "filter": "raw-orders.n > 1"}),
    ]
    trace = run(source("raw-orders"), *steps)
    assert lines(trace, "t") == {"m <- raw-orders.n IDENTITY"}
    assert lines(trace, "w") == {"uses raw-orders.n FILTER"}
