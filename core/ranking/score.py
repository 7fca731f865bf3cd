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

# Readers that learn from this file's ratings. Any other is a judge.
_KIND_OF = {"words": "words", "frozen": "encoder", "tuned": "encoder"}
# Within its kind. A tuned model learns from half of the file, and the frozen head from nine tenths.
_WEIGHT_OF = {"tuned": 0.5}
_BLEND_WEIGHTS = np.array([1, 3, 4])
# The curves held on real files with up to this share of a side wrong. Past it, the readers that
# learn from the ratings learn the wrong ones too, and that side's odds are raised.
_USUAL_SHARE, _PRIOR_REVIEWS, _MOST_RAISED = 0.12, 50, 3
# Per unit of log-odds past that share. Chosen on the dirty files of `benchmarks.count`.
_GAIN = 2
# How far the judged reviews may move the curve of the others: its offset, and its slope.
_SPREADS = np.array([1, 0.25])


def leans_by_kind(opinions: pd.DataFrame) -> np.ndarray:
    """Reviews × `KINDS`: the mean lean of the readers of each kind; NaN if none read it."""
    weights = np.zeros((opinions.shape[1], len(KINDS)))
    for at, reader in enumerate(opinions):
        weights[at, KINDS.index(_KIND_OF.get(reader, "judge"))] = _WEIGHT_OF.get(reader, 1)
    return _weighted_means(opinions.to_numpy(float), weights)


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


def mismatch(given: np.ndarray, opinions: pd.DataFrame, curves: Curves = CURVES) -> np.ndarray:
    """The probability that each rating is on the wrong side of the scale; 0 if nobody read it."""
    against = contradiction(given[:, np.newaxis], leans_by_kind(opinions))
    odds, sides = log_odds(against, given, curves), Scale.side_of_lean(given)
    for side in (-1, 1):
        rows = (sides == side) & np.isfinite(odds)
        odds[rows] = _adapted(against[rows], given[rows], curves)
    return expit(odds)


def mildness(given: np.ndarray) -> np.ndarray:
    """0 for a rating at an end of the scale, and 1 from half way to the middle: 2 or 4 of 5."""
    return np.minimum(2 * (1 - np.abs(given)), 1)


def log_odds(against: np.ndarray, given: np.ndarray, curves: Curves) -> np.ndarray:
    """From contradiction by kind of reader, through the curve for the kinds that read each text."""
    read, odds = ~np.isnan(against), np.full(len(against), -np.inf)
    for kinds, (offset, mild, *slopes) in curves.items():
        columns = np.isin(KINDS, kinds)
        rows = (read == columns).all(axis=1)
        odds[rows] = offset + mild * mildness(given[rows]) + against[rows][:, columns] @ slopes
    return odds


def _adapted(against: np.ndarray, given: np.ndarray, curves: Curves) -> np.ndarray:
    """One side's log-odds, after what the side as a whole says."""
    fixed, judged = log_odds(against, given, curves), ~np.isnan(against[:, -1])
    cheap = log_odds(np.where(np.array(KINDS) == "judge", np.nan, against), given, curves)
    both = judged & np.isfinite(cheap)
    odds, raised = fixed, 0.0
    for _ in range(20):
        odds = fixed + raised
        if both.any() and not judged.all():
            offset, slope = _follow_judge(cheap[both], expit(odds[both]))
            odds[~judged] = offset + slope * cheap[~judged]
        share = (expit(odds).sum() + 1) / (len(odds) + _PRIOR_REVIEWS)
        before, raised = (
            raised,
            np.clip(_GAIN * (logit(share) - logit(_USUAL_SHARE)), 0, _MOST_RAISED),
        )
        if abs(raised - before) < 0.01:
            break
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
