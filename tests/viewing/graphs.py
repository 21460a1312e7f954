"""Graphs that are built in memory, which spares a test of the page a server."""

import random

from teckel_graph import frontends
from teckel_graph.graph import Graph, GraphSettings
from teckel_graph.lineage.build import build
from teckel_graph.reports.page import file_page, snapshot
from teckel_graph.store.viewing import whole_part
from tests.support.pipelines import exposure, join, keep, pipeline, reads, save, select, step, writes

_DOMAINS = ("sales", "crm", "finance", "web", "supply", "support", "growth", "risk")
_SUBJECTS = ("orders", "customers", "invoices", "sessions", "shipments", "tickets", "campaigns", "refunds", "stock")
_FORMS = ("daily", "cleaned", "enriched", "snapshot", "by_region", "history", "features")
_DEPTH = 30


def graph_of_folder(folder) -> Graph:
    source, options = frontends.Source("shop", folder), frontends.LoadOptions(use_environment=False)
    parsed = [frontends.parse(frontends.read(path, source, options), source, options) for path in folder.glob("*.yaml")]
    assert all(file.pipelines for file in parsed), [file.diagnostics for file in parsed if not file.pipelines]
    return build([each for file in parsed for each in file.pipelines], GraphSettings())


def page_of(graph, file):
    file.write_bytes(file_page(snapshot(whole_part(graph))).encode())
    return file


def graph_of(folder, *documents):
    for number, document in enumerate(documents):
        save(folder / f"{number}.yaml", document)
    return graph_of_folder(folder)


def large_estate(count, steps=19):
    """Pipelines in chains 30 deep. 40% of their inputs are others' outputs, and three tables have very many readers."""
    rng = random.Random(6)
    return [_pipeline(rng, number, steps) for number in range(count)]


def name_of(number):
    return f"{_SUBJECTS[number % len(_SUBJECTS)]}_{_FORMS[number % len(_FORMS)]}_{number}"


def _table(number):
    return f"s3://lake/{_DOMAINS[number // _DEPTH % len(_DOMAINS)]}/{name_of(number)}"


def _pipeline(rng, number, steps):
    places = [f"s3://landing/{name_of(number)}/part{index}" for index in range(4)]
    if number % _DEPTH:
        places[0] = _table(number - 1)
    if number > 3 and rng.random() < 0.65:
        # Never from deeper in a chain than this pipeline is, so that no way is longer than a chain.
        earlier = [other for other in range(number - 1) if other % _DEPTH < number % _DEPTH]
        places[1] = _table(rng.randrange(3) if rng.random() < 0.8 or not earlier else rng.choice(earlier))
    secret = {"tags": ["pii"], "columns": [{"name": "email", "tags": ["pii"]}]} if number % 45 == 0 else {}
    parts = [reads(f"source_{number}_{i}", place, **(secret if i == 0 else {})) for i, place in enumerate(places)]
    last, *others = (part["name"] for _, part in parts)
    for index in range(steps):
        name = f"step_{number}_{index}"
        if others and (index % 5 == 1 or steps - index <= len(others)):
            other = others.pop(0)
            parts.append(join(name, last, other, f"{last}.id = {other}.ref"))
        elif index % 3 == 0:
            parts.append(step(name, "addColumns", {"from": last, "columns": [{"name": "score", "expression": "id"}]}))
        else:
            parts.append(keep(name, last))
        last = name
    removal = {"removeTags": ["pii"]} if number % 11 == 10 else {}
    parts.append(select(name_of(number), last, "id", "ref", "md5(email) as email" if removal else "email", **removal))
    parts.append(writes(name_of(number), _table(number)))
    if number % 10 == 9:
        parts.append(exposure(f"{name_of(number)}_board", name_of(number)))
    domain = _DOMAINS[number // _DEPTH % len(_DOMAINS)]
    return pipeline(name_of(number), *parts, namespace=domain, owner={"name": f"{domain} data"})
