"""Short ways to write quality suites, and to build the graph of files that have them."""

from pathlib import Path

from tests.support.pipelines import pipeline, reads, save, writes


def suite(target, *checks, name="rules", **more):
    return "quality", {"suite": name, "target": target, "checks": list(checks), **more}


def check(kind, column=None, **more):
    return {"type": kind, **({"column": column} if column else {}), **more}


def refers(column, asset, other, **more):
    return check("referential", column, reference={"asset": asset, "column": other}, **more)


def checked_pipeline():
    """A copy of a table with one check, for tests that need the store to hold any check."""
    checks = suite("t", check("completeness", "id"))
    return pipeline("checked", reads("t", "s3://lake/checked"), writes("t", "s3://lake/out"), checks)


def saved(folder, *documents):
    for document in documents:
        save(Path(folder) / f"{document['pipeline']['name']}.yaml", document)
    return folder


# One check of each of the specification's kinds, with the columns that it reads.
EVERY_KIND = [
    (check("schema", columns={"required": ["id"], "forbidden": ["pii_*"]}, types={"net": "double"}), ["id", "net"]),
    (check("completeness", "email", threshold=0.9, severity="warn"), ["email"]),
    (check("uniqueness", columns=["id", "day"]), ["id", "day"]),
    (check("validity", "status", acceptedValues=["paid", "open"], range={"min": 0, "strictMin": True}), ["status"]),
    (check("statistical", "net", mean={"between": [1, 5]}, quantiles={0.99: {"max": 9}}, severity="info"), ["net"]),
    (check("volume", rowCount={"min": 1}), []),
    (check("freshness", "day", maxAge="PT24H"), ["day"]),
    (refers("customer", "customers", "id"), ["customer"]),
    (check("crossColumn", condition="net <= orders.gross"), ["net", "gross"]),
    (check("custom", condition="address.zip is not null or status = 'email'"), ["address", "status"]),
]
