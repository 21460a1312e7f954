"""The graph in other tools' formats, one module a target."""
