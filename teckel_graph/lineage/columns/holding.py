"""Ends a step: decides which columns and rests get a node there, and which only pass through."""

from __future__ import annotations

from dataclasses import dataclass, field

from teckel_graph.graph import unknown_columns_id
from teckel_graph.lineage.columns.context import Context
from teckel_graph.lineage.columns.interface import Step
from teckel_graph.lineage.columns.relations import copied, copied_view, one_of
from teckel_graph.lineage.columns.schema import Rest, Schema, Slot, Sources, Unknown, View, computed, held, merged
from teckel_graph.lineage.columns.scope import Scope
from teckel_graph.model.pipeline import DeclaredColumn, Output


@dataclass(slots=True)
class Traced:
    """A step's result. `own` are the views whose rests belong to it, and share one node. `gates` are its nodes that
    only hide names from earlier rests, each with the views of those."""

    step: Step
    schema: Schema
    uses: Sources = field(default_factory=dict)
    needs: list[Sources] = field(default_factory=list)
    own: list[View] = field(default_factory=list)
    gates: list[tuple[Unknown, list[View]]] = field(default_factory=list)


def hold_input(step: Step, bit: int) -> Traced:
    known = {column.name.lower(): column for column in reversed(step.known)}
    columns = [
        held(Slot(c.name, {}, c.assumed, c.id), assumed=c.assumed) for c in step.known if known[c.name.lower()] is c
    ]
    node = Unknown(step.rest_id or unknown_columns_id(step.id))
    view = View(Rest(node=node), node, frozenset(known))
    return Traced(step, Schema(tuple(columns), (view,), bit, bit, step.id), own=[view])


def hold(context: Context, schema: Schema) -> Traced:
    step = context.step
    layout = schema.layout or step.id
    for declared in step.declared.columns:
        schema = _with_declared(context, schema, declared)
    if context.reads_foreign or step.declared.remove_tags or isinstance(step.declared, Output):
        schema = copied(schema)
    traced = Traced(step, schema, context.uses, context.needs)
    columns = schema.columns
    if [column for column in columns if column.slot is None]:
        columns = tuple(
            [c if c.slot else held(Slot(c.name, c.sources, c.assumed), c.qualifiers, c.assumed) for c in columns]
        )
    views = schema.views
    if views and [view for view in views if view.node is None or view.veiled]:
        views = _hold_views(traced)
    bit = context.names.bit(step.name)
    traced.schema = Schema(columns, views, bit, schema.path | bit, layout, schema.ordered)
    return traced


def _hold_views(traced: Traced) -> tuple[View, ...]:
    step, views = traced.step, traced.schema.views
    node = Unknown(unknown_columns_id(step.id))
    has_own = any(view.node is None for view in views)
    gates: dict[frozenset[str], tuple[Unknown, list[View]]] = {}
    result = []
    for view in views:
        if view.node is None:
            view = View(copied_view(view).rest, node, view.hidden, view.qualifiers)
            view.rest.node = node
            traced.own.append(view)
        elif view.veiled:
            if view.veiled not in gates:
                further = has_own or gates
                gate = Unknown(unknown_columns_id(step.id, "\0".join(sorted(view.veiled)))) if further else node
                gates[view.veiled] = (gate, [])
            gate, behind = gates[view.veiled]
            behind.append(view)
            view = View(view.rest, gate, view.hidden, view.qualifiers)
        result.append(view)
    traced.gates = list(gates.values())
    return tuple(result)


def _with_declared(context: Context, schema: Schema, declared: DeclaredColumn) -> Schema:
    """A declared column may carry a tag, so it gets a node here even if it is missing."""
    name = declared.name
    root = name.partition(".")[0]
    if root != name and not schema.declares(name.lower()) and (schema.views or schema.declares(root.lower())):
        # A field of a struct, or a column named with its side of a join.
        field_ = merged(name, [Scope(context, schema).column(tuple(name.split(".")))])
        return schema.assign(field_).unordered()
    schema, columns = Scope(context, schema).pin((name,))
    if not columns:
        context.warn_missing(name, schema, "E-META-004", declared.line)
        return schema.assign(computed(name, {}, assumed=True)).unordered()
    schema = schema.assign(merged(columns[0].name, [one_of(name, columns)]).surely())
    return schema if len(columns) == 1 else schema.unordered()
