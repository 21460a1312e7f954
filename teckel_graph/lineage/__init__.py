"""Models to a graph. Pure: nothing here does I/O."""

# Raise this whenever the same files come to give another graph. The next write then links the whole store again.
RULES = 1
