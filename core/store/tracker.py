"""Follows a job through its stages: progress, time left, and the seconds each took."""

import time
import timeit
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy._core._multiarray_umath import __cpu_features__

from starlint.core.progress import Progress

Report = Callable[[str, float, float], None]
"""Takes the stage's label, the share of the job that is done, and the seconds left."""

_REPORT_EVERY = 0.5
# The expected pace counts as much as this many seconds of the measured one.
_TRUST_SECONDS = 20
_PRODUCT_SECONDS, _BF16_SHARE = 0.0007, 0.5


@dataclass(frozen=True)
class Step:
    label: str
    seconds: float
    """What it should take on two ordinary cores; the pace measured so far corrects it."""


@cache
def machine_pace() -> float:
    """How many times longer than planned a step takes here, judged by a layer's matrix product."""
    # Many short products, so that one runs undisturbed even while a browser draws the page.
    texts, weights = np.ones((128, 384), np.float32), np.ones((384, 1536), np.float32)
    seconds = min(timeit.repeat(lambda: texts @ weights, number=1, repeat=200))
    # The models use bf16, which this product does not. Pages must not import torch to ask for it.
    has_bf16 = __cpu_features__.get("AVX512BF16") or __cpu_features__.get("AVX512_SPR")
    return seconds / _PRODUCT_SECONDS * (_BF16_SHARE if has_bf16 else 1)


class Tracker:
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

    @contextmanager
    def stage(self, name: str) -> Iterator[Progress]:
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
