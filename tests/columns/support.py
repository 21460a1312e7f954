"""Builds small pipelines for column tracing, and shows a trace as lines of text.

An input is given as its column names, with `*` at the end if its schema is open. A line is one of:

    id = a.id                           the column only passes through
    total <- a.amount AGGREGATION ...   a DERIVED_FROM edge, with its flow, `byName`, and `?` if uncertain
    size uses a.amount CONDITIONAL      a USES edge from a column
    uses a.status FILTER                a USES edge from the asset
"""

from importlib import import_module
from pathlib import Path

import yaml

from teckel_graph import frontends
from teckel_graph.graph import DERIVED_FROM, UNKNOWN_COLUMNS, USES, column_id, is_urn, owner_of, unknown_columns_id
from teckel_graph.lineage.columns import trace_columns
from teckel_graph.lineage.columns.interface import AssetColumn, StepToTrace
from teckel_graph.model.pipeline import Input, Output, Transformation

FIXTURES = Path(__file__).parent / "fixtures"
# Only a step can close a schema, so a closed input is an open one of this suffix, and a `select`.
RAW = "_raw"


def fixture(name):
    # Teckel's `on` is no boolean, and the fixtures need no other type than text.
    return yaml.load((FIXTURES / name).read_text(), yaml.BaseLoader)


def source(name, columns="*", types=None):
    names = columns.split() if isinstance(columns, str) else list(columns)
    if "*" not in names:
        declared = [column.strip("`") for column in names]
        return [
            *source(name + RAW, [*declared, "*"], types),
            *step(name, "select", {"from": name + RAW, "columns": names}),
        ]
    known = tuple(AssetColumn(c, column_id(name, c), data_type=(types or {}).get(c)) for c in names if c != "*")
    return [StepToTrace(name, name, Input(name=name), known=known, unknown_id=unknown_columns_id(name))]


def step(name, kind, operation, external=None, **declared):
    model = Transformation(name=name, kind=kind, operation=operation, **declared)
    local = {asset: asset for _, asset in model.operation.references() if asset not in (external or {})}
    return [StepToTrace(asset, asset, model, local, external or {}) for asset in model.asset_names]


def output(name, written, external=None, **declared):
    local = {} if external else {written: written}
    return [StepToTrace(name, name, Output(name=name, from_=written, **declared), local, external or {})]


def sql(name, query, *views, dialect="spark"):
    return step(name, "sql", {"query": query, "views": list(views), "dialect": dialect})


def load(path, **options):
    source, options = frontends.Source("local", None), frontends.LoadOptions(use_environment=False, **options)
    return frontends.parse(frontends.read(path, source, options), source, options).pipelines


def steps_of(pipeline):
    """A loaded pipeline on its own: its URNs are unresolved, and nothing feeds its inputs."""
    steps = [one for item in pipeline.inputs for one in source(item.name, [*(c.name for c in item.columns), "*"])]
    for model in pipeline.transformations:
        local = {asset: asset for _, asset in model.operation.references() if not is_urn(asset)}
        steps += [StepToTrace(asset, asset, model, local) for asset in model.asset_names]
    for number, model in enumerate(pipeline.outputs):
        local = {} if is_urn(model.written) else {model.written: model.written}
        steps.append(StepToTrace(f"{model.name}@output{number}", model.name, model, local))
    return steps


def run(*groups, masking=()):
    trace = trace_columns([one for group in groups for one in group], frozenset(masking), "p.yaml")
    check_invariants(trace)
    return trace


def operation_of(case):
    """A fixture's one key that is an operation's, and its fields."""
    (kind,) = set(case) - {"inputs", "columns", "edges"}
    return kind, {"query": case[kind], "views": list(case["inputs"])} if kind == "sql" else case[kind]


def run_case(case):
    return run(*(source(*item) for item in case["inputs"].items()), step("t", *operation_of(case)))


def check_invariants(trace):
    listed = {column.id: column.name for schema in trace.schemas.values() for column in schema.columns}
    unknowns = {unknown.id for schema in trace.schemas.values() for unknown in schema.unknowns}
    for schema in trace.schemas.values():
        names = [column.name.lower() for column in schema.columns]
        assert len(names) == len(set(names)), names
        for unknown in schema.unknowns:
            if unknown.id in trace.nodes:
                assert trace.nodes[unknown.id].properties["except"] == sorted(unknown.excepted)
    for edges in (*(node.edges for node in trace.nodes.values()), *trace.uses.values()):
        pairs = [(edge.target, edge.properties["kind"] if edge.type == USES else "") for edge in edges]
        assert len(pairs) == len(set(pairs))
        for edge in edges:
            if owner_of(edge.target) in trace.schemas or not edge.target:
                assert edge.target in listed or edge.target in unknowns or edge.target in trace.nodes, edge
            if edge.properties.get("byName"):
                assert edge.target_label == UNKNOWN_COLUMNS


def short(identifier):
    asset, _, name = identifier.rpartition("#")
    name = "*" if name.startswith("@unknown") else name.partition("@read")[0] + "@read" * ("@read" in name)
    return f"{asset.removesuffix(RAW)}.{name}"


def _edge(edge):
    properties = edge.properties
    words = ["<-" if edge.type == DERIVED_FROM else "uses", short(edge.target), properties["kind"]]
    words += [properties.get("flow"), properties.get("byName") and "byName", not properties["certain"] and "?"]
    return " ".join(filter(None, words))


def names(trace, asset):
    schema = trace.schemas[asset]
    return [column.name + "?" * column.assumed for column in schema.columns] + ["*"] * bool(schema.unknowns)


def formulas(trace, asset):
    """The formula of each column that the asset computes."""
    nodes = [node.properties for node in trace.nodes.values() if owner_of(node.id) == asset]
    return {properties["name"]: properties["expression"] for properties in nodes if "expression" in properties}


def lines(trace, asset, passing=False):
    found = {_edge(edge) for edge in trace.uses.get(asset, ())}
    for node in trace.nodes.values():
        if owner_of(node.id) == asset:
            name = node.properties["name"] + "@read" * ("@read" in node.id)
            found.update(f"{name} {_edge(edge)}" for edge in node.edges)
    if passing:
        found.update(f"{c.name} = {short(c.id)}" for c in trace.schemas[asset].columns if owner_of(c.id) != asset)
    return found


def origins(trace, asset, name, counts=False):
    """The inputs' columns that a name at `asset` may take values from, following names as the store does.

    `a.*` is any unknown column of `a`. Counts end the walk, as they stop tags, unless `counts` are followed too.
    """
    schema, key = trace.schemas[asset], name.lower()
    starts = [(column.id, None) for column in schema.columns if f".{column.name.lower()}".endswith(f".{key}")]
    exact = [(column.id, None) for column in schema.columns if column.name.lower() == key]
    starts = (exact or starts) + [(unknown.id, key) for unknown in schema.unknowns]
    return _walk(trace, starts, lambda e: e.type == DERIVED_FROM and (counts or e.properties.get("flow") != "counted"))


def indirect_sources(trace):
    """The inputs' columns that any step or column uses without taking their values."""
    edges = [edge for edges in (*trace.uses.values(), *(n.edges for n in trace.nodes.values())) for edge in edges]
    return _walk(trace, [(edge.target, None) for edge in edges if edge.type == USES], lambda _: True)


def _walk(trace, pending, follows):
    excepted = {unknown.id: unknown.excepted for schema in trace.schemas.values() for unknown in schema.unknowns}
    seen, found = set(), set()
    while pending:
        identifier, wanted = place = pending.pop()
        if place in seen or wanted in excepted.get(identifier, ()):
            continue
        seen.add(place)
        node = trace.nodes.get(identifier)
        if node is None:
            found.add(short(identifier).replace(".*", f".{wanted or '*'}"))
            continue
        carried = wanted if node.label == UNKNOWN_COLUMNS else node.properties["name"].lower()
        pending += [(e.target, carried if e.properties.get("byName") else None) for e in node.edges if follows(e)]
    return found


def group_sources_above(monkeypatch, most):
    """Makes a source group wherever there are more than so many columns and sources."""
    monkeypatch.setattr(import_module("teckel_graph.lineage.columns.emit"), "MOST_WITHOUT_GROUP", most)
