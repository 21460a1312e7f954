"""One rule for each operation, by family. A rule returns the step's schema, and tells its context what steers it."""

from teckel_graph.lineage.columns.rules import aggregation, code, combination, projection, rows
from teckel_graph.lineage.columns.rules.registry import RULES

__all__ = ["RULES", "aggregation", "code", "combination", "projection", "rows"]
