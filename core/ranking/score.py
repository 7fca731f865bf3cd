"""From several models' readings of each text to one mismatch score.

A reading is a lean: the rating that the text suggests, from -1 (lowest) to 1 (highest).
"""

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit, logit

from starlint.core.reviews import Scale

# Chosen on planted mismatches in the clothing reviews that the benchmarks set aside for tuning.
WEIGHTS = {"words": 1.0, "frozen": 1.0, "tuned": 1.0, "pretrained": 2.0}

# What is believed before a file is seen, and how firmly: the slope that turns a lean into the
# log-odds that a text belongs on the high side, and the log-odds of a wrong rating.
_PRIOR = np.array([10, logit(0.02)])
_PRIOR_SPREAD = np.array([2, 0.5])


def blend(opinions: pd.DataFrame) -> np.ndarray:
    """The weighted mean of the leans, over the models that read each review; NaN if none did."""
    leans = opinions.to_numpy(float)
    weights = ~np.isnan(leans) * np.array([WEIGHTS[model] for model in opinions])
    with np.errstate(invalid="ignore"):
        return np.nansum(leans * weights, axis=1) / weights.sum(axis=1)


def contradiction(given: np.ndarray, read: np.ndarray) -> np.ndarray:
    """How far the text lies past the middle, on the side opposite to its rating.

    A neutral rating reaches 0 at most, when its text raves or rages: a milder finding, which
    comes after every review whose text is on the wrong side.
    """
    side = Scale.side_of_lean(given)
    return np.where(side == 0, np.minimum(np.abs(read), 1) - 1, -side * read)


def mismatch(given: np.ndarray, read: np.ndarray) -> np.ndarray:
    """The probability that each rating is on the wrong side of the scale for its text."""
    slope, wrong = _calibrate(Scale.side_of_lean(given), read)
    return expit(slope * contradiction(given, read) + wrong)


def _calibrate(side: np.ndarray, read: np.ndarray) -> np.ndarray:
    """Fits a logistic curve from lean to side, in which a share of ratings is simply wrong.

    So the file itself says how sharp its readings are and how common mismatches are. The curve
    has no offset: a mismatch is a text past the scale's middle, however harshly people rate.
    """
    side, read = side[side != 0], read[side != 0]

    def cost(parameters: np.ndarray) -> float:
        slope, wrong = parameters
        fits = expit(side * slope * read)
        likelihood = fits * expit(-wrong) + (1 - fits) * expit(wrong)
        return -np.log(likelihood).sum() + (((parameters - _PRIOR) / _PRIOR_SPREAD) ** 2).sum() / 2

    return minimize(cost, _PRIOR, bounds=[(1, None), (-12, logit(0.45))]).x
