"""How many mismatches a file holds, by the scores and by the verdicts given so far."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, log_expit, logit, softmax

from starlint.core.reviews import Scale

SPREADS = (1.7, 1.0)
"""On a new file, one side's log-odds are too high by about the first, or too low by the second.

They are more often too high, as readers take a mixed text or a report of a fault for a complaint.
`benchmarks.ranking` prints the narrowest that hold on its sets. These leave a little room.
"""
_SHIFTS = np.linspace(-6, 6, 241)
# However sure a score is, a verdict against it counts as no greater a surprise than this.
_SUREST = 4.0
# Log-odds this close are drawn together, so the time does not grow with the file.
_BIN = 0.05
# Simulated counts behind the interval.
_DRAWS = 2000


@dataclass(frozen=True)
class Expected:
    """The number of mismatches, with a 95% interval, and how many have high and low ratings."""

    mismatches: float
    low: int
    high: int
    rated_high: float
    rated_low: float


def expected_count(
    queue: pd.DataFrame,
    scale: Scale,
    confirmed: pd.Series | None = None,
    cleared: pd.Series | None = None,
    spreads: tuple[float, float] = SPREADS,
) -> Expected:
    """From each review's `rating` and `mismatch`, and which of them people have judged.

    A judged review counts as what it was found to be. The verdicts also correct the scores of the
    others on its side, however the judged ones were picked from the queue. Where the `queue` has
    the `trust` in its judge, the `spreads` widen as that falls, to twice their size.
    """
    sides, chances = scale.side(queue["rating"].to_numpy()), queue["mismatch"].to_numpy()
    yes, no = (
        np.zeros(len(queue), bool) if marks is None else marks.to_numpy(bool)
        for marks in (confirmed, cleared)
    )
    doubt = 2 - (queue["trust"].mean() if "trust" in queue and len(queue) else 1)
    prior = -((_SHIFTS / np.where(_SHIFTS < 0, *spreads) / doubt) ** 2) / 2
    random, means = np.random.default_rng(0), {}
    draws = np.full(_DRAWS, yes.sum())
    for side in (1, -1):
        read = (sides == side) & (chances > 0)
        odds = logit(chances[read]).clip(-30, 30)
        belief = _belief_in_shifts(prior, odds[yes[read]], odds[no[read]])
        bins, counts = np.unique((odds[~(yes | no)[read]] / _BIN).round(), return_counts=True)
        likeliest = _SHIFTS[belief.argmax()]
        unread = expit(odds[~(yes | no)[read]] + likeliest).sum()
        means[side] = (yes & (sides == side)).sum() + unread
        shifts = random.choice(_SHIFTS, (_DRAWS, 1), p=belief)
        draws = draws + random.binomial(counts, expit(bins * _BIN + shifts)).sum(axis=1)
    total = means[1] + means[-1] + (yes & (sides == 0)).sum()
    low, high = np.quantile(draws, [0.025, 0.975])
    return Expected(
        round(float(total), 1),
        int(min(low, total)),
        int(np.ceil(max(high, round(total, 1)))),
        round(float(means[1]), 1),
        round(float(means[-1]), 1),
    )


def _belief_in_shifts(prior: np.ndarray, confirmed: np.ndarray, cleared: np.ndarray) -> np.ndarray:
    """The probability of each of `_SHIFTS`, from their log `prior` and judged reviews' log-odds."""
    belief = prior.copy()
    for sign, odds in ((1, confirmed), (-1, cleared)):
        # Copies of a text have one score, and are one piece of evidence.
        for_verdict = np.maximum(sign * np.unique(odds), -_SUREST)
        belief += log_expit(for_verdict[:, np.newaxis] + sign * _SHIFTS).sum(axis=0)
    return softmax(belief)
