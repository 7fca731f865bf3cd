"""Rating scales, and how to tell a file's scale from its ratings."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# Ratings beyond a scale are strays, rather than signs of a wider scale, up to this share.
_STRAY_SHARE = 0.05
_MOST_DRAWN_STEPS = 11
# Ratings whose lean is nearer to the middle than this, such as 5 and 6 of 10, take no side.
_NEUTRAL_REACH = 0.25


@dataclass(frozen=True)
class Scale:
    """The ratings that a file allows. `labels` are its own words for them, low first."""

    low: float
    high: float
    assumed: bool = False
    step: float = 1
    labels: tuple[str, ...] = ()
    backwards: bool = False
    """Whether the lowest rating is the best, as in German school marks. The ranking finds out."""

    @property
    def middle(self) -> float:
        return (self.low + self.high) / 2

    def lean(self, ratings: np.ndarray) -> np.ndarray:
        """Ratings as -1 for the lowest, 0 for the middle and +1 for the highest."""
        return (np.asarray(ratings, dtype=float) - self.middle) / (self.high - self.middle)

    def rating(self, leans: np.ndarray) -> np.ndarray:
        """The nearest rating to each lean."""
        steps = (np.asarray(leans, dtype=float) + 1) * (self.middle - self.low) / self.step
        return np.clip(np.round(self.low + np.round(steps) * self.step, 6), self.low, self.high)

    def side(self, ratings: np.ndarray) -> np.ndarray:
        """-1 for a low rating, 1 for a high one and 0 for one at or near the middle."""
        return self.side_of_lean(self.lean(ratings))

    @staticmethod
    def side_of_lean(leans: np.ndarray) -> np.ndarray:
        """As `side`, for ratings that are given as leans."""
        return np.sign(leans) * (np.abs(leans) >= _NEUTRAL_REACH)

    @property
    def direction(self) -> int:
        """1 if higher ratings are better, and -1 if they are worse."""
        return -1 if self.backwards else 1

    def values(self) -> list[float]:
        count = round((self.high - self.low) / self.step)
        return [float(round(self.low + i * self.step, 6)) for i in range(count)] + [
            float(self.high)
        ]

    def banded(self) -> "Scale":
        """This scale or, if it has too many steps to draw, the same ends in wider ones."""
        if len(self.values()) <= _MOST_DRAWN_STEPS:
            return self
        span = self.high - self.low
        return replace(self, step=span / (round(span) if 2 <= span <= 10 else 10))

    def name(self, rating: float) -> str:
        return dict(zip(self.values(), self.labels, strict=False)).get(rating, f"{rating:g}")


def stated_scale(low: float, high: float, ratings: Floats, assumed: bool = False) -> Scale:
    """The scale between two known ends, in the steps that the ratings take."""
    inside = ratings[(ratings >= low) & (ratings <= high)]
    steps = [20, 10, 5, 1, 0.5] if high - low >= 40 else [1, 0.5]
    fitting = (s for s in steps if _on_steps(inside, s) and _on_steps(np.array([low, high]), s))
    return Scale(float(low), float(high), assumed, next(fitting, 0.1))


def infer_scale(ratings: Floats, top: float | None, stars: bool) -> Scale | None:
    """The narrowest usual scale that holds the ratings, or None if none does.

    `top` is the highest rating where the file states it ("4/5"). `stars` says that the column is
    called a rating, so that ones and twos alone are poor ratings rather than two classes.
    """
    for low, high in _usual_ends(ratings, top, stars):
        if _holds(ratings, low, high) or (top and low == 0):
            sure = bool(top) or (
                low in ratings and high in ratings and (low, high) not in _DOUBTFUL
            )
            return stated_scale(low, high, ratings, assumed=not sure)
    return None


# Ends that are as often something else: 0 may mean "not rated", and 4 may be short of 5.
_DOUBTFUL = {(1, 2), (0, 4), (0, 5), (1, 3), (1, 6), (1, 7), (0, 20)}


def _usual_ends(ratings: Floats, top: float | None, stars: bool) -> list[tuple[float, float]]:
    halves = [(0.5, top or 5)] if 0.5 in ratings and 0 not in ratings else []
    fifths = [(20, 100)] if _on_steps(ratings[ratings >= 20], 20) else []
    if top:
        return [*(fifths if top == 100 else halves + [(1, top)] * (1 < top <= 10)), (0, top)]
    ends: list[tuple[float, float]] = []
    if ratings.min() < 1 or not stars:
        ends += [(0, 1), (-1, 1)] if stars else [(0, 1), (1, 2), (-1, 1), (0, 2), (1, 3)]
    ends += [*halves, (1, 5), (0, 4), (0, 5), (-2, 2)]
    if len(ratings) >= 50 and _on_steps(ratings, 1):  # enough to trust that 8 to 10 never occur
        ends += [(1, 6), (1, 7)]
    tens = [(10, 50)] if _on_steps(ratings, 5) else []
    return [*ends, (1, 10), (0, 10), *[(0, 20)] * (not tens), *tens, *fifths, (0, 100)]


def _holds(ratings: Floats, low: float, high: float) -> bool:
    """Whether the ratings lie between these ends, but for strays."""
    outside = ratings[(ratings < low) | (ratings > high)]
    if not len(outside) or high not in ratings:
        return not len(outside)
    near = outside[(outside >= 0) & (outside < max(2 * high, 6))]
    if len(outside) - len(near) > len(ratings) / 4:  # codes for "no answer", such as -1 and 99
        return False
    if high not in (5, 10, 100) or (high == 10 and 0 in near):
        # A wider scale lies next to these, and its outer ratings can be rare.
        return len(near) <= len(ratings) * 0.001 * (high < 10)
    # In a small file a few typing slips pass the usual share, but they seldom repeat.
    slips = len(near) <= min(len(ratings) // 7, 3) and len(set(near)) == len(near)
    return slips or len(near) <= len(ratings) * _STRAY_SHARE


def _on_steps(ratings: Floats, step: float) -> bool:
    off = np.abs(ratings / step - np.round(ratings / step)) > 1e-6
    return bool(off.sum() <= len(ratings) * 0.01)
