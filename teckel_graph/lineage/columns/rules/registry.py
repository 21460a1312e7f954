"""Finds the rule of a Teckel operation."""

from collections.abc import Callable
from typing import Any

from teckel_graph.lineage.columns.schema import StepSchema
from teckel_graph.lineage.columns.scope import NameScope
from teckel_graph.model.base import RuleTable

OperationRule = Callable[[Any, NameScope], StepSchema]
RULES = RuleTable[OperationRule]()
rule = RULES.register
