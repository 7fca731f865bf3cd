"""Where things are kept and run: audit folders, the cache and jobs."""
