"""The dashboard's pages. They draw; `core` computes."""
