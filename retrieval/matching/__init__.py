"""Comparing tracks with a sketch."""
