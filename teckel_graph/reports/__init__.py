"""Tables, diagrams and the lineage page."""
