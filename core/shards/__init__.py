"""Audits a data set that is too large for one audit, as many audits on disk."""
