"""How long work reports its progress, and a job its stages and the time left."""

import time
import timeit
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy._core._multiarray_umath import __cpu_features__

Progress = Callable[[float], None]
"""Called with the share of the work that is done, from 0 to 1."""


def no_progress(share: float) -> None:
    """A `Progress` that ignores what it is told."""


def part(progress: Progress, start: float, end: float) -> Progress:
    """The progress of a piece of work that fills `start` to `end` of the whole."""
    return lambda share: progress(start + share * (end - start))


Report = Callable[[str, float, float], None]
"""Takes the stage's label, the share of the job that is done, and the seconds left."""

_REPORT_EVERY = 0.5
# The expected pace counts as much as this many seconds of the measured one.
_TRUST_SECONDS = 20
# What the product in `machine_pace` takes where the stages' costs were measured.
_PRODUCT_SECONDS = 0.0007
# With VNNI's instructions for int8, an audit takes about this share of the time.
_VNNI_SHARE = 0.75


@dataclass(frozen=True)
class Step:
    """A piece of a job, as the progress bar knows it."""

    label: str
    seconds: float
    """What it should take on two ordinary cores; the pace measured so far corrects it."""


@cache
def machine_pace() -> float:
    """How many times longer than planned a step takes here, judged by a layer's matrix product."""
    # Many short products, so that one runs undisturbed even while a browser draws the page.
    texts, weights = np.ones((128, 384), np.float32), np.ones((384, 1536), np.float32)
    seconds = min(timeit.repeat(lambda: texts @ weights, number=1, repeat=200))
    # Such products are about half of an audit's work, and processors differ less on the rest.
    pace = (seconds / _PRODUCT_SECONDS) ** 0.5
    # The models use int8, which this product does not. Pages must not import torch to ask for it.
    return pace * (_VNNI_SHARE if __cpu_features__.get("AVX512VNNI") else 1)


class Tracker:
    """Turns the progress of a job's steps into its share done and its time left."""

    def __init__(self, report: Report, pace: float = 1) -> None:
        self._report = report
        self._plan: dict[str, Step] = {}
        self._finished = 0.0
        self._spent, self._expected = pace * _TRUST_SECONDS, float(_TRUST_SECONDS)
        self.seconds: dict[str, float] = {}

    def plan(self, steps: dict[str, Step]) -> None:
        self._plan.update(steps)

    def announce(self, label: str) -> None:
        """Reports work that is no planned stage, such as a download."""
        total = sum(planned.seconds for planned in self._plan.values())
        self._report(label, self._finished / (total or 1), total - self._finished)

    def step(self, name: str, label: str, seconds: float) -> AbstractContextManager[Progress]:
        """Plans and starts a step that is no stage of the pipeline, such as an attack."""
        self.plan({name: Step(label, seconds)})
        return self.stage(name)

    @contextmanager
    def stage(self, name: str) -> Iterator[Progress]:
        """Times the planned step `name`, and gives the function that reports its progress."""
        step, started = self._plan[name], time.monotonic()
        total = sum(planned.seconds for planned in self._plan.values())
        reported = -float("inf")

        def progress(share: float) -> None:
            nonlocal reported
            now = time.monotonic()
            if now - reported >= _REPORT_EVERY:
                reported, done = now, share * step.seconds
                pace = (self._spent + now - started) / (self._expected + done)
                done = min(self._finished + done, total)
                self._report(step.label, done / total, (total - done) * pace)

        progress(0)
        yield progress
        took = time.monotonic() - started
        self.seconds[name] = round(took, 2)
        self._finished += step.seconds
        # A stage that came from the cache says nothing of this machine's pace.
        if took > 0.02 * step.seconds:
            self._spent, self._expected = self._spent + took, self._expected + step.seconds
