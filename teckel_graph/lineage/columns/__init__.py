"""Column lineage within one pipeline (`docs/columns.md`).

Each step's rule maps the schemas that it reads to its own. Nodes are emitted in a second pass, since a later step may
mention a column that an earlier one passes on.
"""

from __future__ import annotations

from collections.abc import Sequence

from teckel_graph.graph import short_name
from teckel_graph.lineage.columns.context import Context, Names
from teckel_graph.lineage.columns.emit import emit
from teckel_graph.lineage.columns.holding import hold, hold_input
from teckel_graph.lineage.columns.interface import Step, Trace
from teckel_graph.lineage.columns.rules import RULES
from teckel_graph.lineage.columns.schema import Schema
from teckel_graph.model.pipeline import Output, Transformation

__all__ = ["trace_columns"]


def trace_columns(steps: Sequence[Step], masking_functions: frozenset[str], file: str) -> Trace:
    """Trace one pipeline, whose `steps` each follow those that they read."""
    trace = Trace()
    spellings = {short_name(name) for step in steps for name in (step.name, *step.foreign) if "-" in name}
    names = Names(hyphenated=sorted(name for name in spellings if "-" in name))
    masking = frozenset(map(str.lower, masking_functions))
    schemas: dict[str, Schema] = {}
    results = []
    for step in steps:
        declared = step.declared
        context = Context(step, schemas, names, masking, file, trace.diagnostics)
        if isinstance(declared, Transformation):
            traced = hold(context, RULES[type(declared.operation)](declared.operation, context))
        elif isinstance(declared, Output):
            traced = hold(context, context.read(declared.written))
        else:
            traced = hold_input(step, names.bit(step.name))
        schemas[step.id] = traced.schema
        results.append(traced)
    emit(results, trace)
    return trace
