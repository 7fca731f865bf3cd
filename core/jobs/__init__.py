"""The stages of an audit, with their cost and their reading and writing, and what runs them."""
