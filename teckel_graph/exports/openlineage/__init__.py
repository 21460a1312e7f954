"""Pipelines as OpenLineage events (`docs/openlineage.md`).

Consumers link each input of a job to each of its outputs. So each output is a job of its own, with just what it
reads, and the pipeline is their parent job, with no datasets.
"""
