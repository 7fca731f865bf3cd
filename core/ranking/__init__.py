"""Ranks the reviews: the readers, the mismatch score, the count and the evidence."""
