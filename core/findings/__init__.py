"""Findings of every kind, in one shape."""
