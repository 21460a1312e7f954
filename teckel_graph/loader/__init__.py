"""Files to models: discovery, variables, YAML and dialects."""
