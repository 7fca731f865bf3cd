"""Ways to change a text so that a model misreads it, and how often they work."""
