"""Scores the ratings that miss their text by the middle of the scale, and not by its side."""

import numpy as np
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from starlint.core.reviews import Scale

# From this lean on, a text is plain praise or a plain complaint.
PLAIN_LEAN = 0.5
# From this lean on, a rating is extreme: 1 or 5 of 5, and 1, 2, 9 or 10 of 10.
_EXTREME_RATING = 0.75
# The odds against the given class at which the score is a half.
_EVEN_ODDS = 2.5
# With fewer reviews in a class, the file can't show what its texts are like.
_LEAST_PER_CLASS = 20
_MOST_FITTED = 20_000


def neutral_mismatch(given: np.ndarray, read: np.ndarray, neutrality: np.ndarray) -> np.ndarray:
    """From 0 to 1, and above a half where the rating seems wrong.

    That is a middle rating on plain praise or a plain complaint, or an extreme one on a neutral
    text. Any other review scores 0.

    Args:
        given: The ratings, as leans.
        read: The blended lean of each text, or NaN.
        neutrality: How like the texts with a middle rating each text is, or NaN.
    """
    sides, lean = Scale.side_of_lean(given), np.nan_to_num(read)
    on_plain = (sides == 0) & (np.abs(lean) >= PLAIN_LEAN)
    on_neutral = (np.abs(given) >= _EXTREME_RATING) & (Scale.side_of_lean(read) == 0)
    odds = logit(_neutral_chance(sides, lean, neutrality).clip(1e-6, 1 - 1e-6))
    # A neutral text can be mistaken for either side, so each takes half of those mistakes.
    against = np.where(on_plain, -odds, odds - np.log(2))
    return expit(against - np.log(_EVEN_ODDS)) * (on_plain | on_neutral)


def _neutral_chance(sides: np.ndarray, lean: np.ndarray, neutrality: np.ndarray) -> np.ndarray:
    """The probability that a text like each has a middle rating."""
    rows = np.random.default_rng(0).permutation(len(sides))[:_MOST_FITTED]
    if min((sides[rows] == side).sum() for side in (-1, 0, 1)) < _LEAST_PER_CLASS:
        return 0.9 * np.exp(-4.6 * lean**2)  # A bell that makes a finding from `PLAIN_LEAN` on.
    inputs = np.column_stack([lean, lean**2, np.nan_to_num(neutrality, nan=(sides == 0).mean())])
    model = LogisticRegression(C=100).fit(inputs[rows], sides[rows])
    return model.predict_proba(inputs)[:, 1]
