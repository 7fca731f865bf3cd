"""Runs many searches side by side, so that a model answers all their questions at once."""

from collections import defaultdict
from collections.abc import Callable, Generator, Sequence
from itertools import islice
from typing import Any, TypeVar

from starlint.core.progress import Progress, no_progress

Result = TypeVar("Result")
Answerer = Callable[[list[Any]], Sequence[Any]]
"""Gives one answer for each item of a list."""
Coroutine = Generator[tuple[Answerer, list[Any]], list[Any], Result]
"""A search that yields an answerer with some items, and is sent their answers."""


def run_batched(
    searches: Sequence[Coroutine[Result]], progress: Progress = no_progress
) -> list[Result]:
    """Runs the searches to their ends, and returns their results in order."""
    results: dict[int, Result] = {}
    waiting: dict[Answerer, list[tuple[int, list[Any]]]] = defaultdict(list)

    def advance(number: int, answers: Any) -> None:
        try:
            answerer, items = searches[number].send(answers)
        except StopIteration as finished:
            results[number] = finished.value
        else:
            waiting[answerer].append((number, items))

    for number in range(len(searches)):
        advance(number, None)
    while waiting:
        # The longest queue goes first, while the others grow into larger batches.
        answerer = max(waiting, key=lambda answerer: len(waiting[answerer]))
        queue = waiting.pop(answerer)
        answers = iter(answerer([item for _, items in queue for item in items]))
        for number, items in queue:
            advance(number, list(islice(answers, len(items))))
        progress(len(results) / len(searches))
    return [results[number] for number in range(len(searches))]
