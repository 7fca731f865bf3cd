"""The pipeline's stages. Each asks the cache first, and imports torch or UMAP only on a miss."""
