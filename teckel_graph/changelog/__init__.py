"""The change log: an entry for each asset, dataset, exposure and pipeline that a write changed (`docs/history.md`)."""
