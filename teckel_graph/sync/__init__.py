"""Keeps the store in step with files: what changed, what that reaches, and the write."""
