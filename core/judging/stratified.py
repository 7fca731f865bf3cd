"""A stratified sample and its interval. Arrays in, numbers out."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.optimize import brentq
from scipy.stats import binom

ROUND = 25
"""The sample is shuffled in rounds of this many, so its order says nothing of the scores."""

# The top stratum is the suspects, but no smaller than this share of the file. The second holds
# the next tenth, and the third the rest.
_LEAST_TOP_SHARE, _DOUBTFUL_SHARE = 0.01, 0.1
# However clean a stratum looks, it is read as if this share of it were mismatches: the sample is
# there to find what the model missed.
_LEAST_RATE = 0.01
_TAIL = 0.025


@dataclass(frozen=True)
class Rate:
    """A share from 0 to 1, with its 95% interval."""

    rate: float
    low: float
    high: float


def stratify(scores: np.ndarray) -> np.ndarray:
    """Each review's stratum: 0 for the suspects, 1 for the doubtful and 2 for the rest."""
    top = max(int((scores > 0.5).sum()), math.ceil(_LEAST_TOP_SHARE * len(scores)))
    places = np.argsort(np.argsort(-scores, kind="stable"))
    return np.digitize(places, [top, top + math.ceil(_DOUBTFUL_SHARE * len(scores))])


def sample_turns(scores: np.ndarray, strata: np.ndarray, lots: np.ndarray) -> np.ndarray:
    """When each review is to be read, lowest first. The first of every stratum gets 0.

    Within a stratum the random `lots` decide. Strata are read in proportion to their size times
    their expected spread (Neyman's allocation).
    """
    turns = np.empty(len(scores))
    for stratum in np.unique(strata):
        members = np.flatnonzero(strata == stratum)
        members = members[np.argsort(lots[members])]
        expected = np.clip(scores[members].mean(), _LEAST_RATE, 0.5)
        turns[members] = np.arange(len(members)) / len(members) / np.sqrt(expected * (1 - expected))
    return turns


def shuffled_in_rounds(order: np.ndarray, random: np.random.Generator) -> np.ndarray:
    return order[np.lexsort((random.random(len(order)), np.arange(len(order)) // ROUND))]


def stratified_rate(sizes: np.ndarray, read: np.ndarray, found: np.ndarray) -> Rate:
    """The rate in the whole, from each stratum's size, reviews read (one at least) and finds.

    Each stratum gets a mid-P binomial interval, which stays wide where nothing was found and
    shrinks to nothing as the stratum is read to its end. The distances to the limits are then
    added as variances are (Zou and Donner's MOVER).
    """
    shares = found / read
    lows = 1 - np.array(list(map(_upper_limit, read - found, read)))
    highs = np.array(list(map(_upper_limit, found, read)))
    weights = sizes / sizes.sum()
    reach = weights * np.sqrt((sizes - read) / np.maximum(sizes - 1, 1))
    rate = float(weights @ shares)
    low = rate - np.linalg.norm(reach * (shares - lows))
    high = rate + np.linalg.norm(reach * (highs - shares))
    # What was read is known for certain.
    least, most = found.sum() / sizes.sum(), 1 - (read - found).sum() / sizes.sum()
    return Rate(rate, float(min(max(low, least), rate)), float(max(min(high, most), rate)))


@cache
def _upper_limit(found: int, read: int) -> float:
    """The rate at which fewer finds, and half the chance of just as many, fill the tail."""

    def excess(rate: float) -> float:
        return binom.cdf([found - 1, found], read, rate).mean() - _TAIL

    return brentq(excess, 0, 1) if found < read else 1.0
