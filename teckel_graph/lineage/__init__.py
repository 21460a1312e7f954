"""Turns the models of pipelines into a graph, starting at `build.py`. Nothing here does I/O."""

# Raise this whenever the same files come to give another graph. The next write then links the whole store again.
RULES = 3
