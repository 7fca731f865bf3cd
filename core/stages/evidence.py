"""The stage that gathers evidence on the suspects."""

from .run import Run


def gather(run: Run) -> None:
    pass
