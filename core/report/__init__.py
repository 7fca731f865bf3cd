"""Sentences, charts and the HTML report."""
