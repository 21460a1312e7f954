"""Short ways to write Teckel files."""

from pathlib import Path

import yaml


def pipeline(name, *parts, namespace="ns", **metadata):
    """A document from parts that the functions below make. `name` and `namespace` may be None."""
    header = {key: value for key, value in {"name": name, "namespace": namespace, **metadata}.items() if value}
    document = {"version": "3.0"} | ({"pipeline": header} if header else {})
    for section, item in parts:
        document.setdefault(section, []).append(item)
    return document


def reads(name, path, **more):
    return "input", {"name": name, "format": "parquet", "path": path, **more}


def step(name, operation, body, **more):
    return "transformation", {"name": name, operation: body, **more}


def keep(name, source, **more):
    """A step that passes every column through."""
    return step(name, "where", {"from": source, "filter": "1 = 1"}, **more)


def select(name, source, *columns, **more):
    return step(name, "select", {"from": source, "columns": list(columns)}, **more)


def union(name, *sources, **more):
    return step(name, "union", {"sources": list(sources), "byName": True, "allowMissingColumns": True}, **more)


def join(name, left, right, on="1 = 1", **more):
    return step(name, "join", {"left": left, "right": [{"name": right, "type": "inner", "on": [on]}]}, **more)


def writes(name, path, **more):
    return "output", {"name": name, "format": "parquet", "path": path, **more}


def exposure(name, *depends_on, **more):
    return "exposures", {"name": name, "type": "dashboard", "depends_on": list(depends_on), **more}


def copy(name, source, target, namespace="ns", **input_keys):
    """The pipeline `name`, which copies a location to another through `<name>_in` and `<name>_out`."""
    parts = reads(f"{name}_in", source, **input_keys), keep(f"{name}_out", f"{name}_in"), writes(f"{name}_out", target)
    return pipeline(name, *parts, namespace=namespace)


def save(path, *documents):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    text = yaml.dump_all(documents, Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True)
    path.write_text(text, encoding="utf-8")
    return path
