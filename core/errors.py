"""Errors that a user can cause and mend."""

import errno

_NO_ROOM = (errno.ENOSPC, errno.EFBIG, errno.EDQUOT)
# How torch words it, on a CPU and on a GPU. It raises a plain RuntimeError.
_NO_MEMORY = ("can't allocate memory", "not enough memory", "out of memory")


class StarlintError(Exception):
    """A problem whose message names the cause and the way out. The command exits with 2."""


def explain(error: BaseException) -> str | None:
    """The cause and the way out, or None for a fault of starlint's own."""
    if isinstance(error, OSError) and error.errno in _NO_ROOM:
        return (
            "The disk is full. Free some space, or set STARLINT_HOME to a folder on another disk, "
            "then run the audit again: it goes on from where it stopped."
        )
    if isinstance(error, StarlintError | OSError):
        return str(error)
    if isinstance(error, MemoryError) or (
        isinstance(error, RuntimeError) and any(words in str(error) for words in _NO_MEMORY)
    ):
        return (
            "This machine ran out of memory. Close other programs and run the audit again, or "
            "choose quick effort or a smaller model. What was finished is kept."
        )
    return None
