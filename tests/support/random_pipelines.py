"""Random pipelines that share datasets, names and namespaces, so that sets of them have diamonds and cycles."""

import copy
import random

from tests.support.pipelines import exposure, join, pipeline, reads, select, step, union, writes
from tests.support.tables import table

FILES = 6
TAGS = ("pii", "red", "blue")
COLUMNS = ("a", "b", "c", "d")
_RARE_COLUMNS = ("a", "e", "f", "g", "h", "i", "j", "k", "E", "F")
DATASETS = tuple(f"s3://lake/t{number}" for number in range(7))
_NAMESPACES = ("one", "one", "two", None, "one", "two")


def random_pipeline(rng, number, joins=True):
    """The document of file `number`. No two files compute one URN, and with `joins` off every column is certain."""
    names = rng.sample(["src", "raw", f"own{number}", _step_name(rng, number)], rng.randint(1, 2))
    parts = [_input(rng, name, number) for name in names]
    for index in range(rng.randint(1, 3)):
        parts.append(_step(rng, f"s{number}_{index}", names, number, joins))
        names.append(f"s{number}_{index}")
    written = list(dict.fromkeys([names[-1], rng.choice(names)][: rng.randint(1, 2)]))
    parts += (writes(name, _location(rng), **_some_tags(rng, 0.1)) for name in written)
    if rng.random() < 0.4:
        parts.append(exposure(rng.choice(["board", "report"]), rng.choice(written), **_some_tags(rng, 0.2)))
    return _with_checks(pipeline(f"p{number}", *parts, namespace=_NAMESPACES[number]), number, COLUMNS)


def edited(rng, document, number, joins=True):
    """A small change, which tests the least that must be built again, or a whole new document."""
    if rng.random() < 0.4:
        return random_pipeline(rng, number, joins)
    document = copy.deepcopy(document)
    item = rng.choice([*document["input"], *document["transformation"], *document["output"]])
    kind = rng.choice(["tags", "tags", "place", "place", "description"])
    if kind == "tags":
        item["tags"] = [] if item.get("tags") else [rng.choice(TAGS)]
        item.pop("columns", None)
    elif kind == "description":
        item["description"] = f"text {rng.random()}"
    elif "path" in item:
        item["path"] = _location(rng)
    else:
        item["removeTags"] = [] if item.get("removeTags") else [rng.choice(TAGS)]
    return document


def random_open_pipeline(rng, number, declared):
    """The document of file `number`, which mostly passes columns on without naming them, and spells them both ways.

    With `declared`, some inputs list columns, and some files declare a table (see `tables.py`).
    """
    names = rng.sample(["src", "raw", f"own{number}"], rng.choice([1, 1, 2]))
    parts = [_input(rng, name, number) for name in names]
    for _, item in parts:
        if not declared or rng.random() < 0.5:
            item.pop("columns", None)
    for index in range(rng.randint(1, 2)):
        parts.append(_open_step(rng, f"s{number}_{index}", names, number))
        names.append(f"s{number}_{index}")
    parts += (writes(name, rng.choice(DATASETS)) for name in {names[-1]: 0, rng.choice(names[-2:]): 0})
    columns = [{"name": name, **_some_tags(rng, 0.3)} for name in rng.sample(_RARE_COLUMNS[:4], 2)]
    tables = [table(rng.choice(DATASETS), *columns, complete=rng.random() < 0.5, **_some_tags(rng, 0.3))]
    meta = {"tables": tables} if declared and rng.random() < 0.3 else None
    return _with_checks(pipeline(f"p{number}", *parts, namespace=_NAMESPACES[number], meta=meta), number, _RARE_COLUMNS)


def opaque_pipeline(rng):
    """A document whose named columns may each come from any other, as it has a custom step and a positional union."""
    tagged = [{"name": name, **_some_tags(rng, 0.6)} for name in ("a", "g")]
    parts = [
        reads("got", rng.choice(DATASETS), columns=tagged),
        step("kept", "limit", {"from": "got", "count": 1}),
        step("made", "custom", {"from": "got", "component": "x"}, **_some_tags(rng, 0.5, "removeTags")),
        step("both", "union", {"sources": ["kept", "made"]}),
        select("chosen", "both", "a", "b", "md5(g) as h", "if(i > 0, j, k) as k"),
        *(writes(name, rng.choice(DATASETS)) for name in ("made", "chosen")),
    ]
    return pipeline("opaque", *parts)


def _with_checks(document, number, columns):
    """Gives some documents a quality suite and foreign keys, which may name other files' assets."""
    rng = random.Random(repr(document))
    assets = [*document["input"], *document["transformation"]]

    def asset(chance_of_urn):
        return _urn(rng, number) if rng.random() < chance_of_urn else rng.choice(assets)["name"]

    if rng.random() < 0.5:
        first, second, third = rng.sample(columns, 3)
        checks = [
            {"type": "completeness", "column": first, "severity": rng.choice(["error", "warn"])},
            {"type": "referential", "column": second, "reference": {"asset": asset(0.7), "column": third}},
            {"type": "schema", "columns": {"forbidden": [third]}},
        ]
        document["quality"] = [{"suite": "rules", "target": asset(0.2), "checks": rng.sample(checks, 2)}]
    for column in (column for item in assets for column in item.get("columns", ())):
        if rng.random() < 0.3:
            column["constraints"] = [f"foreign_key({asset(0.5)}.{rng.choice(columns)})"]
    return document


def _open_step(rng, name, names, number):
    source = _urn(rng, number) if rng.random() < 0.15 else names[-1]
    first, second = rng.sample(_RARE_COLUMNS, 2)
    if (other := rng.choice(names)) != source and rng.random() < 0.8:
        positional = step(name, "union", {"sources": [source, other]})
        joined = join(name, source, other, f"{other}.{first} = 1")
        return rng.choice([union(name, source, other), positional, joined, joined])
    kind, body = rng.choice(
        [
            ("limit", {"count": 1}),
            ("limit", {"count": 1}),
            ("where", {"filter": f"{first} > 0"}),
            ("dropColumns", {"columns": [first]}),
            ("addColumns", {"columns": [{"name": first, "expression": f"md5({second})"}]}),
            ("select", {"columns": [first, f"upper({second}) as made{number}"]}),
            rng.choice([("distinct", {}), ("custom", {"component": "x"}), ("fillNa", {"value": 0})]),
        ]
    )
    return step(name, kind, {"from": source, **body}, **_some_tags(rng, 0.1, "removeTags"))


def _location(rng):
    dataset = rng.choice(DATASETS)
    return rng.choice([dataset, dataset.replace("s3:", "s3a:") + "/", f"{dataset}/dt=1/*.parquet"])


def _some_tags(rng, chance, key="tags"):
    return {key: rng.sample(TAGS, rng.randint(1, 2))} if rng.random() < chance else {}


def _step_name(rng, own):
    return f"s{rng.choice([number for number in range(FILES) if number != own])}_{rng.randrange(2)}"


def _urn(rng, own):
    other = rng.choice([number for number in range(FILES) if number != own and _NAMESPACES[number]])
    return f"teckel://{_NAMESPACES[other]}/{rng.choice([f's{other}_0', f's{other}_1', f'own{other}'])}"


def _input(rng, name, number):
    more = _some_tags(rng, 0.4)
    if rng.random() < 0.5:
        more["columns"] = [{"name": column, **_some_tags(rng, 0.5)} for column in rng.sample(COLUMNS, 2)]
    if rng.random() < 0.15 and not (upstream := _urn(rng, number)).endswith(f"/{name}"):
        more["meta"] = {"upstream": upstream}
    return reads(name, DATASETS[0] if name == "src" and rng.random() < 0.6 else _location(rng), **more)


def _step(rng, name, names, number, joins):
    source = _urn(rng, number) if rng.random() < 0.1 else names[-1] if rng.random() < 0.6 else rng.choice(names)
    other = rng.choice(names)
    more = _some_tags(rng, 0.15) | _some_tags(rng, 0.25, "removeTags")
    first, second, third = rng.sample(COLUMNS, 3)
    kinds = ["where", "where", "select", "addColumns", "dropColumns", "group"]
    kind = rng.choice(kinds + (["union", "join" if joins else "union"] * 2 if other != source else []))
    if kind == "union":
        return union(name, source, other, **more)
    if kind == "join":
        return join(name, source, other, f"{other}.{first} = {second}", **more)
    if kind == "select":
        return select(name, source, first, f"{rng.choice(['upper', 'md5'])}({second}) as {third}", **more)
    body = {
        "where": {"filter": f"{first} > 0"},
        "addColumns": {"columns": [{"name": first, "expression": f"{second} + {third}"}]},
        "dropColumns": {"columns": [first]},
        "group": {"by": [first], "agg": [f"{rng.choice(['sum', 'max', 'count'])}({second}) as {third}"]},
    }[kind]
    return step(name, kind, {"from": source, **body}, **more)
