"""Ends a step by deciding which of its columns get a node there, and which only pass through.

    select: [id, upper(name) as name]    `name` gets a node, and `id` keeps the one that it has upstream
    dropColumns: [ssn]                   an open schema gets an `UnknownColumns` node that excepts `ssn`

Every column gets a node in an output, and in a step that removes tags, reads another pipeline or has a prescribed URN.
"""

from dataclasses import dataclass, field

from teckel_graph.graph import unknown_columns_id
from teckel_graph.lineage.columns.combine import copied, copied_view, one_of
from teckel_graph.lineage.columns.context import StepContext
from teckel_graph.lineage.columns.interface import AssetSchema, AssetUnknowns, StepToTrace
from teckel_graph.lineage.columns.schema import (
    Sources,
    StepColumn,
    StepSchema,
    UnknownNode,
    UnknownView,
    computed,
    merged,
)
from teckel_graph.lineage.columns.scope import NameScope
from teckel_graph.model.pipeline import DeclaredColumn, Output


@dataclass(slots=True)
class StepTrace:
    """The result of tracing one step."""

    step: StepToTrace
    schema: StepSchema
    uses: Sources = field(default_factory=dict)
    needs: list[Sources] = field(default_factory=list)
    trusted_aliases: set[str] = field(default_factory=set)
    own_views: list[UnknownView] = field(default_factory=list)  # of the sets that it makes, which share one node
    # Its nodes that only hide names from earlier sets, each with the views of those sets.
    hiding_nodes: list[tuple[UnknownNode, list[UnknownView]]] = field(default_factory=list)


def start_input(step: StepToTrace, bit: int) -> StepTrace:
    """Returns the trace of an input. Unless a table closes it, it is open, as a file may list only some columns."""
    known = frozenset(column.name.lower() for column in step.known)
    unknown = AssetUnknowns(step.unknown_id or unknown_columns_id(step.id), known)
    schema = StepSchema.from_finished(AssetSchema(step.known, () if step.closed else (unknown,)), external=False)
    return StepTrace(step, StepSchema(schema.columns, schema.views, bit, bit, step.id), own_views=list(schema.views))


def place_nodes(context: StepContext, schema: StepSchema) -> StepTrace:
    step = context.step
    layout = schema.layout or step.id
    for declared in step.declared.columns:
        schema = _with_declared(context, schema, declared)
    if context.reads_external or step.declared.urn or step.declared.remove_tags or isinstance(step.declared, Output):
        schema = copied(schema)
    traced = StepTrace(step, schema, context.uses, context.needs, context.trusted_aliases)
    columns, views = schema.columns, schema.views
    if any(column.node is None for column in columns):
        columns = tuple([column.with_node() for column in columns])
    if any(view.node is None or view.newly_hidden for view in views):
        views = _place_unknown_nodes(traced)
    bit = context.names.bit(step.name)
    traced.schema = StepSchema(columns, views, bit, schema.upstream_bits | bit, layout, schema.ordered)
    return traced


def _place_unknown_nodes(traced: StepTrace) -> tuple[UnknownView, ...]:
    step, views = traced.step, traced.schema.views
    node = UnknownNode(unknown_columns_id(step.id))
    has_own = any(view.node is None for view in views)
    hiding_nodes: dict[frozenset[str], tuple[UnknownNode, list[UnknownView]]] = {}
    result = []
    for view in views:
        if view.node is None:
            view = UnknownView(copied_view(view).unknown, node, view.hidden, view.qualifiers)
            view.unknown.node = node
            traced.own_views.append(view)
        elif view.newly_hidden:
            if view.newly_hidden not in hiding_nodes:
                variant = "\0".join(sorted(view.newly_hidden))
                hider = UnknownNode(unknown_columns_id(step.id, variant)) if has_own or hiding_nodes else node
                hiding_nodes[view.newly_hidden] = (hider, [])
            hider, behind = hiding_nodes[view.newly_hidden]
            behind.append(view)
            view = UnknownView(view.unknown, hider, view.hidden, view.qualifiers)
        result.append(view)
    traced.hiding_nodes = list(hiding_nodes.values())
    return tuple(result)


def _with_declared(context: StepContext, schema: StepSchema, declared: DeclaredColumn) -> StepSchema:
    """Gives a declared column a node in this step, even if it is missing, because it may carry a tag."""
    name = declared.name
    root = name.partition(".")[0]
    if declared.if_present and not (schema.views or schema.declares(root.lower()) or schema.declares(name.lower())):
        return schema
    if root != name and not schema.declares(name.lower()) and (schema.views or schema.declares(root.lower())):
        # A field of a struct, or a column named with its side of a join.
        field_ = merged(name, [NameScope(context, schema).column(tuple(name.split(".")))])
        return schema.assign(_as_declared(field_, declared)).unordered()
    schema, columns = NameScope(context, schema).with_listed((name,))
    if not columns:
        context.warn_missing(name, schema, declared_at=declared.line)
        return schema.assign(_as_declared(computed(name, {}, assumed=True), declared)).unordered()
    schema = schema.assign(_as_declared(merged(columns[0].name, [one_of(name, columns)]).as_certain(), declared))
    return schema if len(columns) == 1 else schema.unordered()


def _as_declared(column: StepColumn, declared: DeclaredColumn) -> StepColumn:
    return column.defined(column.expression, declared.data_type or column.data_type)
