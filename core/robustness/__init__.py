"""Attacks on a model, how often they work, and whether the detectors notice them."""
