"""How long work tells its caller how far it has come."""

from collections.abc import Callable

Progress = Callable[[float], None]
"""Called with the share of the work that is done, from 0 to 1."""


def no_progress(share: float) -> None:
    """A `Progress` that ignores what it is told."""


def part(progress: Progress, start: float, end: float) -> Progress:
    """The progress of a piece of work that fills `start` to `end` of the whole."""
    return lambda share: progress(start + share * (end - start))
