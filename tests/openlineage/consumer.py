"""What a plain consumer makes of events: it checks them, and joins jobs by the names of datasets alone."""

import json
from collections import defaultdict

from jsonschema import Draft202012Validator
from referencing import Registry, Resource

from tests.support.product import ROOT


class Schemas:
    def __init__(self, shared):
        paths = [*(shared / "openlineage/schemas").rglob("*.json"), *(ROOT / "schemas/openlineage").glob("*.json")]
        documents = [json.loads(path.read_text()) for path in paths]
        self._registry = Registry().with_resources((item["$id"], Resource.from_contents(item)) for item in documents)
        assert {"uri", "uuid", "date-time"} <= Draft202012Validator.FORMAT_CHECKER.checkers.keys()

    def _validate(self, value, url):
        checker = Draft202012Validator.FORMAT_CHECKER
        Draft202012Validator({"$ref": url}, registry=self._registry, format_checker=checker).validate(value)

    def check(self, event):
        """Validates the event, and each facet by the schema that it names. Returns the facets' keys."""
        self._validate(event, event["schemaURL"])
        holders = [event["job"], event.get("run", {}), *event["inputs"], *event["outputs"]]
        facets = [
            item for holder in holders for kind in ("facets", "inputFacets") for item in holder.get(kind, {}).items()
        ]
        for key, facet in facets:
            self._validate(facet, facet["_schemaURL"])
            assert not key.startswith("teckel_") or facet["_producer"].startswith("urn:teckel-graph:")
        return {key for key, _ in facets}


def named(dataset):
    return f"{dataset['namespace']}/{dataset['name']}"


def dataset_edges(events):
    return {(named(read), named(written)) for e in events for read in e["inputs"] for written in e["outputs"]}


def column_edges(events):
    """Like Marquez, it knows only the columns that a schema facet of the same event lists."""
    edges = set()
    for event in events:
        datasets = [*event["inputs"], *event["outputs"]]
        known = {(named(d), f["name"]) for d in datasets for f in d["facets"].get("schema", {}).get("fields", ())}
        for output in event["outputs"]:
            for name, sources in output["facets"]["columnLineage"]["fields"].items():
                for source in sources["inputFields"]:
                    edge = (named(source), source["field"]), (named(output), name)
                    if known.issuperset(edge) and any(way["type"] == "DIRECT" for way in source["transformations"]):
                        edges.add(edge)
    return edges


def reached(edges, start):
    following = defaultdict(set)
    for source, target in edges:
        following[source].add(target)
    found, pending = set(), [start]
    while pending:
        fresh = following[pending.pop()] - found
        found |= fresh
        pending += fresh
    return found
