"""Errors that a user can cause and mend."""


class StarlintError(Exception):
    """A problem whose message names the cause and the way out. The command exits with 2."""
