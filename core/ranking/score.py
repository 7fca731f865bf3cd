"""From the readers' leans to the probability that each rating contradicts its text.

A lean is the rating that a text suggests, from -1 (lowest) to 1 (highest). `opinions` has a column
of them for each reader, with NaN for the reviews that it did not read.
"""

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logit

from starlint.core.reviews import Scale

from .curves import CURVES, KINDS, Curves

# Readers that learn from this file. Any other is a judge.
_KIND_OF = {"words": "words", "frozen": "encoder", "tuned": "encoder"}
_BLEND_WEIGHTS = np.array([1, 3, 4])
# A rating is plainly right if the trained readers put its text this far on its side.
_PLAIN = 0.2
# A judge that contradicts up to the first share of those has full trust, and from the second none.
_ERROR_RATES = (0.1, 0.4)
# It starts with this many right answers, so that a few reviews don't decide.
_PRIOR_ANSWERS = 10
# A judge is sure of a text that leans this far.
_SURE = 0.85
# How far the trained readers, and a judge, usually lean on a side with too few reviews to tell.
_USUAL_LEANS = np.array([0.6, 0.75])
_LEAST_TYPICAL_LEAN = 0.4
_LEAST_FOR_TYPICAL = 5
# A side counts as having this many more reviews, so that a few mismatches raise no small side.
_PRIOR_REVIEWS = 50
# `prevalence` is 0 on a side with this share of mismatches.
_USUAL_SHARE = 0.02
_MOST_PREVALENCE = 3
# How far the judged reviews may move the curve of the others: its offset, and its slope.
_SPREADS = np.array([1, 0.25])


def leans_by_kind(opinions: pd.DataFrame) -> np.ndarray:
    """Reviews × `KINDS`: the mean lean of the readers of each kind; NaN if none read it."""
    kinds = np.array([_KIND_OF.get(reader, "judge") for reader in opinions], str)
    return _weighted_means(opinions.to_numpy(float), 1.0 * (kinds[:, np.newaxis] == KINDS))


def blend(opinions: pd.DataFrame) -> np.ndarray:
    """The weighted mean of the leans, over the readers that read each review; NaN if none did."""
    return _weighted_means(leans_by_kind(opinions), _BLEND_WEIGHTS)


def _weighted_means(leans: np.ndarray, weights: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return np.nan_to_num(leans) @ weights / (~np.isnan(leans) @ weights)


def contradiction(given: np.ndarray, read: np.ndarray) -> np.ndarray:
    """How far the text lies past the middle, on the side opposite to its rating.

    A neutral rating reaches 0 at most, when its text raves or rages: a milder finding, which
    comes after every review whose text is on the wrong side.
    """
    side = Scale.side_of_lean(given)
    return np.where(side == 0, np.minimum(np.abs(read), 1) - 1, -side * read)


def contradictions(given: np.ndarray, opinions: pd.DataFrame) -> np.ndarray:
    """Reviews × `KINDS`: the `contradiction` by each kind of reader."""
    return contradiction(given[:, np.newaxis], leans_by_kind(opinions))


def mismatch(given: np.ndarray, opinions: pd.DataFrame, curves: Curves = CURVES) -> np.ndarray:
    """The probability that each rating is on the wrong side of the scale; 0 if nobody read it."""
    against, sides = contradictions(given, opinions), Scale.side_of_lean(given)
    inputs = np.column_stack([mildness(given), prevalence(against, sides)])
    odds, trained, alone = (
        log_odds(np.where(np.isin(KINDS, kinds), against, np.nan), inputs, curves)
        for kinds in (KINDS, KINDS[:-1], KINDS[-1:])
    )
    # A template or a campaign teaches the trained readers its own wrong rating.
    odds = np.where(against[:, -1] >= _SURE, np.maximum(odds, alone), odds)
    both, trust = np.isfinite(trained + alone), trust_in_judge(against, sides)
    odds[both] = trust * odds[both] + (1 - trust) * trained[both]
    for side in (-1, 1):
        judged, others = (sides == side) & both, (sides == side) & np.isfinite(trained) & ~both
        if judged.any() and others.any():
            offset, slope = _follow_judge(trained[judged], expit(odds[judged]))
            odds[others] = offset + slope * trained[others]
    return expit(odds)


def mildness(given: np.ndarray) -> np.ndarray:
    """0 for a rating at an end of the scale, and 1 from half way to the middle: 2 or 4 of 5."""
    return np.minimum(2 * (1 - np.abs(given)), 1)


def _by_trained(against: np.ndarray) -> np.ndarray:
    return _weighted_means(against[:, :-1], _BLEND_WEIGHTS[:-1])


def trust_in_judge(against: np.ndarray, sides: np.ndarray) -> float:
    """From 0 to 1, by how often the judge contradicts this file's plainly right ratings.

    Args:
        against: What `contradictions` gives.
        sides: Each rating's side.
    """
    plain = (sides != 0) & (_by_trained(against) < -_PLAIN) & ~np.isnan(against[:, -1])
    errors = (against[plain, -1] > 0).sum() / (plain.sum() + _PRIOR_ANSWERS)
    return float(np.interp(errors, _ERROR_RATES, (1, 0)))


def prevalence(against: np.ndarray, sides: np.ndarray) -> np.ndarray:
    """For each review, how much commoner mismatches are on its side than is usual, in log-odds.

    Half of the true complaints read as strongly as the file's median complaint, and hardly any
    mixed or misread text does. So twice the high ratings that do are about the wrong ones, however
    bold or timid the readers are in this language. The same holds for praise.

    Args:
        against: What `contradictions` gives.
        sides: Each rating's side.
    """
    trained, found = _by_trained(against), np.zeros(len(sides))
    both = np.column_stack([trained, against[:, -1]])
    for side in (-1, 1):
        other = sides == -side
        # The judge's other reviews are suspects, and so not typical.
        typical = (trained[other], against[other & ~(trained >= -_PLAIN), -1])
        scales = [_median_lean(*each) for each in zip(typical, _USUAL_LEANS, strict=True)]
        strength = _weighted_means(both[sides == side] / scales, np.ones(2))
        wrong = 2 * np.nansum(expit(6 * (strength - 1)))
        share = (wrong + _USUAL_SHARE * _PRIOR_REVIEWS) / (len(strength) + _PRIOR_REVIEWS)
        found[sides == side] = logit(min(share, 0.5)) - logit(_USUAL_SHARE)
    return found.clip(-_MOST_PREVALENCE, _MOST_PREVALENCE)


def _median_lean(against: np.ndarray, usual: float) -> float:
    read = against[~np.isnan(against)]
    return max(-np.median(read), _LEAST_TYPICAL_LEAN) if len(read) >= _LEAST_FOR_TYPICAL else usual


def log_odds(against: np.ndarray, inputs: np.ndarray, curves: Curves) -> np.ndarray:
    """Each review's log-odds, by the curve for the kinds of reader that read it.

    Args:
        against: What `contradictions` gives.
        inputs: Each review's `mildness` and `prevalence`.
        curves: The coefficients.
    """
    read, odds = ~np.isnan(against), np.full(len(against), -np.inf)
    for kinds, (offset, *slopes) in curves.items():
        columns = np.isin(KINDS, kinds)
        rows = (read == columns).all(axis=1)
        odds[rows] = offset + np.column_stack([inputs[rows], against[rows][:, columns]]) @ slopes
    return odds


def _follow_judge(cheap: np.ndarray, judged: np.ndarray) -> np.ndarray:
    """The offset and slope that turn log-odds without a judge into the probabilities with one.

    The judge's reviews were chosen by the other readers alone, so this holds for the rest too.
    """
    inputs, unchanged = np.column_stack([np.ones(len(cheap)), cheap]), np.array([0, 1])

    def cost(line: np.ndarray) -> tuple[float, np.ndarray]:
        odds, moved = inputs @ line, (line - unchanged) / _SPREADS
        fit = judged @ log_expit(odds) + (1 - judged) @ log_expit(-odds)
        return moved @ moved / 2 - fit, moved / _SPREADS + (expit(odds) - judged) @ inputs

    return minimize(cost, unchanged, jac=True, bounds=[(None, None), (0.1, None)]).x
