"""What starlint keeps on disk: audit folders, results, the cache, task status and verdicts."""
