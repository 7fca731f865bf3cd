"""From scores to a queue, and from the queue to verdicts."""
