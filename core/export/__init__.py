"""The user's file handed back: with scores added, corrected, or cleaned."""
