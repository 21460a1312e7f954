"""Compares the process time of tracing with that of PyYAML's C loader: `python -m tests.columns.benchmark`.

Each pipeline has 25 assets and names and constants of its own, so no expression is met twice. Both sides run without
the garbage collector. The loader has parsed the `sql` queries before tracing starts, as in an ingest.
"""

import gc
import random
import sys
import tempfile
import time
from pathlib import Path

import yaml

from teckel_graph.lineage.columns import trace_columns
from tests.columns.support import load, steps_of

_VALUES = [
    "{a} * {n}",
    "round({a} / nullif({b}, 0), {n})",
    "upper(trim({a}))",
    "sha2(concat({a}, '{n}'), 256)",
    "coalesce({a}, {b}, {n})",
    "case when {a} > {n} then 'high' else {b} end",
    "cast({a} as decimal(18, 2)) + {n}",
]
_CONDITIONS = ["{a} > {n}", "{a} = 'v{n}' AND {b} IS NOT NULL", "{a} IN ('x', 'v{n}') OR {b} BETWEEN 1 AND {n}"]


def document(number):
    rng = random.Random(number)
    columns = ["id", *(f"c{number}_{i}" for i in range(11))]

    def text(templates):
        a, b = rng.sample(columns[1:7], 2)
        return rng.choice(templates).format(a=a, b=b, n=rng.randrange(10_000))

    inputs, steps, ends = [], [], []

    def add(kind, **operation):
        steps.append({"name": f"s{len(steps)}", kind: operation})
        return steps[-1]["name"]

    def then(source, kind, **operation):
        return add(kind, **{"from": source}, **operation)

    for pair in range(2):
        left, right = f"left{pair}", f"right{pair}"
        inputs += [{"name": name, "format": "parquet", "path": f"s3://lake/{number}/{name}"} for name in (left, right)]
        inputs[-2]["columns"] = [{"name": name} for name in columns]
        last = kept = then(left, "where", filter=text(_CONDITIONS))
        last = add("join", left=last, right=[{"name": right, "type": "left", "on": [f"{kept}.id = {right}.k{number}"]}])
        last = then(last, "addColumns", columns=[{"name": f"x{i}", "expression": text(_VALUES)} for i in range(2)])
        last = wide = then(last, "select", columns=[*columns[:7], "x0", "x1", f"{text(_VALUES)} as y"])
        ends.append(wide)
        last = then(last, "where", filter=text(_CONDITIONS))
        last = then(last, "group", by=columns[1:3], agg=[f"sum({columns[3]}) as total", "count(*) as n"])
        last = then(last, "renameColumns", mappings={"n": "rows"})
        ends.append(then(last, "orderBy", columns=["total"]))
    both = add("union", sources=ends[::2])
    query = f"SELECT id, {text(_VALUES)} AS z FROM {both} WHERE {text(_CONDITIONS)}"
    written = [ends[1], ends[3], add("sql", views=[both], query=query)]
    outputs = [{"name": name, "format": "parquet", "path": f"s3://lake/{number}/{name}"} for name in written]
    metadata = {"name": f"p{number}", "namespace": f"n{number}"}
    return {"version": "3.0", "pipeline": metadata, "input": inputs, "transformation": steps, "output": outputs}


def seconds(function, items):
    gc.collect()
    gc.disable()
    start = time.process_time()
    results = [function(item) for item in items]
    elapsed = time.process_time() - start
    gc.enable()
    assert len(results) == len(items)
    return elapsed


def estate(count):
    """The texts of `count` pipelines, and the steps of each."""
    texts = [yaml.dump(document(number), Dumper=yaml.CSafeDumper, sort_keys=False) for number in range(count)]
    pipelines = []
    with tempfile.TemporaryDirectory() as folder:
        for number, text in enumerate(texts):
            path = Path(folder, f"p{number}.yaml")
            path.write_text(text)
            (pipeline,) = load(path)
            pipelines.append(steps_of(pipeline))
    return texts, pipelines


def main(count):
    texts, pipelines = estate(count)
    loading = seconds(lambda text: yaml.load(text, yaml.CSafeLoader), texts)
    tracing = seconds(lambda steps: trace_columns(steps, frozenset(), "p.yaml"), pipelines)
    print(f"{count} pipelines: loading {loading:.2f} s, tracing {tracing:.2f} s, ratio {tracing / loading:.2f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
