"""Models to a graph. Pure: nothing here does I/O."""
