"""What people's checks of a theme's reviews teach: better members, and a corrected count."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import gamma

from .words import terms_of

CHECK_TYPES = {"review": "int64", "belongs": "bool", "random": "bool"}
"""The columns of a table of checks. `random` is true of a review that `next_random` drew."""

MEMBERS, NEAR_MISSES, OTHERS = range(3)
"""The strata of the random check. They follow the scores before learning, so they stay fixed."""
_DRAWS = (MEMBERS, NEAR_MISSES, MEMBERS, NEAR_MISSES, OTHERS)
# For each stratum: the true members that it is expected to hold for each member found, and the
# number of true members' worth of belief in that. They give an unchecked count an interval of about
# a third of it to twice, which is how the labelled sets' themes differ from those found.
_EXPECTED = np.array([0.5, 0.18, 0.24])
_BELIEF = np.array([1.3, 1.2, 0.75])
_LEVEL = 0.95
_SURE = 0.8  # how far from the threshold a check puts its review's score
_SHIFT = 0.02  # how much a check says about all reviews, beside the 1 for one in the same words
_NOISE = 0.6  # of a check, as evidence about reviews in the same words
_MOST_LEARNT = 20_000  # of the most doubtful lines are scored again, so that a key stays quick


@dataclass(frozen=True)
class Count:
    """The number of reviews that raise a theme, with its 95% interval."""

    reviews: int
    low: int
    high: int


def learnt_scores(lines: pd.DataFrame, checks: pd.DataFrame) -> pd.Series:
    """The `score` of each of a theme's `lines`, which are indexed by the review, after `checks`.

    A Gaussian process on the passages' words learns the errors that the checks found, and corrects
    the passages that resemble them. A checked review itself gets the score that its check says.
    """
    scores, belongs = lines["score"].astype(float), checks.set_index("review")["belongs"]
    belongs = belongs[belongs.index.isin(lines.index)]
    if belongs.empty:
        return scores
    from sklearn.feature_extraction.text import TfidfVectorizer  # Slow, and seldom needed here.

    doubtful = _doubts(lines).nsmallest(_MOST_LEARNT).index.union(belongs.index)
    words = TfidfVectorizer(analyzer=lambda text: terms_of(text) or [""], binary=True)
    terms = words.fit_transform(lines.loc[doubtful, "passage"])
    checked = terms[doubtful.get_indexer(belongs.index)]
    targets = 1 + np.where(belongs, _SURE, -_SURE)
    errors = targets - scores[belongs.index].clip(1 - _SURE, 1 + _SURE).to_numpy()
    kernel = (checked @ checked.T).toarray() + _SHIFT + _NOISE * np.eye(len(errors))
    weights = np.linalg.solve(kernel, errors)
    scores[doubtful] += terms @ (checked.T @ weights) + _SHIFT * weights.sum()
    scores[belongs.index] = targets
    return scores


def next_doubtful(lines: pd.DataFrame, checks: pd.DataFrame) -> int | None:
    """The unchecked review whose score is nearest to the threshold, if any is left."""
    doubts = _doubts(lines).drop(checks["review"], errors="ignore")
    return int(doubts.idxmin()) if len(doubts) else None


def _doubts(lines: pd.DataFrame) -> pd.Series:
    """How far from the threshold those `lines` lie that have a passage to learn from."""
    return (lines["score"][lines["passage"] != ""] - 1).abs()


def strata_of(scores: pd.Series, reviews: pd.Index) -> pd.Series:
    """The stratum of each of the `reviews`, by a theme's `scores` before learning."""
    found = scores.reindex(reviews).to_numpy()
    return pd.Series(np.select([found >= 1, found < 1], [MEMBERS, NEAR_MISSES], OTHERS), reviews)


def next_random(strata: pd.Series, checks: pd.DataFrame, seed: int) -> int | None:
    """The next review of the random check: an unchecked one, from the stratum whose turn it is."""
    shuffled = strata.sample(frac=1, random_state=seed).drop(checks["review"], errors="ignore")
    if shuffled.empty:
        return None
    in_turn = shuffled == _DRAWS[checks["random"].sum() % len(_DRAWS)]
    return int(in_turn.idxmax())


def estimate_count(members: pd.Index, strata: pd.Series, checks: pd.DataFrame) -> Count:
    """A theme's count: that of its `members`, or the estimate once it has random `checks`.

    Checked reviews count as they were judged. In each of the `strata`, the share of true members
    among the rest has a beta prior, which the random checks update.
    """
    checked = strata.to_numpy()[strata.index.get_indexer(pd.Index(checks["review"]))]
    belongs, random = checks["belongs"].to_numpy(), checks["random"].to_numpy()
    sizes = np.bincount(strata, minlength=3)
    unchecked = sizes - np.bincount(checked, minlength=3)
    drawn, hits = (np.bincount(checked[which], minlength=3) for which in (random, random & belongs))
    # Learning moves members between the strata, and those that were missed lie outside the first.
    found = np.bincount(strata[members], minlength=3)
    expected = _EXPECTED[MEMBERS] * found + max(len(members), 1) * np.r_[0, _EXPECTED[1:]]
    prior = np.clip(expected / sizes.clip(1), 1e-9, 0.8)
    strength = _BELIEF / prior + drawn
    rate = (_BELIEF + hits) / strength
    mean = unchecked @ rate
    variance = (unchecked * rate * (1 - rate) * (strength + unchecked) / (strength + 1)).sum()
    low = high = 0.0
    if variance > 0:
        low, high = gamma.interval(_LEVEL, mean**2 / variance, scale=variance / mean)
    known = int(belongs.sum())
    reviews = known + round(mean) if random.any() else len(members)
    high = min(np.ceil(high), unchecked.sum())
    return Count(reviews, min(known + int(low), reviews), max(known + int(high), reviews))
