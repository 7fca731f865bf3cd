"""Lays reviews out on a plane with UMAP. Vectors in, points out."""
