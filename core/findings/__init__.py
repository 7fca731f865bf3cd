"""Findings of every kind, in one shape, and the map of the reviews."""
