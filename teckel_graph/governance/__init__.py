"""Checks, policies and the review of a change."""
