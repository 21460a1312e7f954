"""Teckel as pydantic models, in one normal form."""
