"""How well one detector's scores tell attacked texts from clean ones."""

from dataclasses import dataclass

import numpy as np

from .detector import Scores

FALSE_POSITIVE_RATE = 0.1
RESAMPLES = 1000


def auc(clean: Scores, attacked: Scores) -> float:
    """The chance that an attacked text scores above a clean one. A tie counts as half."""
    weights = np.ones((1, len(clean))), np.ones((1, len(attacked)))
    return float(_weighted_aucs(clean, attacked, *weights)[0])


def auc_interval(clean: Scores, attacked: Scores, reviews: np.ndarray) -> tuple[float, float]:
    """The 95% bootstrap interval. `reviews` names the review behind each attacked text.

    Attacks on one review are alike, so they are drawn together.
    """
    random = np.random.default_rng(0)

    def draws(count: int) -> np.ndarray:
        return random.multinomial(count, np.full(count, 1 / count), RESAMPLES)

    distinct, codes = np.unique(reviews, return_inverse=True)
    aucs = _weighted_aucs(clean, attacked, draws(len(clean)), draws(len(distinct))[:, codes])
    low, high = np.quantile(aucs, [0.025, 0.975])
    return float(low), float(high)


def _weighted_aucs(
    clean: Scores, attacked: Scores, clean_weights: np.ndarray, attacked_weights: np.ndarray
) -> np.ndarray:
    """An AUC for each row of weights, from one sort."""
    order = np.argsort(clean)
    totals = np.pad(clean_weights[:, order].cumsum(axis=1), ((0, 0), (1, 0)))
    below = totals[:, np.searchsorted(clean[order], attacked, side="left")]
    not_above = totals[:, np.searchsorted(clean[order], attacked, side="right")]
    wins = (attacked_weights * (below + not_above)).sum(axis=1) / 2
    return wins / (totals[:, -1] * attacked_weights.sum(axis=1))


def threshold(clean: Scores, false_positive_rate: float) -> float:
    """The lowest score that at most this share of the clean texts exceed."""
    # 0.29 × 100 is 28.999… in floating point.
    allowed = int(false_positive_rate * len(clean) + 1e-9)
    return float(np.sort(clean)[-1 - allowed]) if allowed < len(clean) else -np.inf


@dataclass(frozen=True)
class Alarms:
    recall: float
    f1: float
    """For equally many clean and attacked texts, as in Yoo et al., whatever their real numbers."""


def alarms(clean: Scores, attacked: Scores, false_positive_rate: float) -> Alarms:
    """Recall and F1 of an alarm that may go off for at most this share of the clean texts."""
    limit = threshold(clean, false_positive_rate)
    recall, false_alarms = float((attacked > limit).mean()), float((clean > limit).mean())
    return Alarms(recall, 2 * recall / (1 + recall + false_alarms))
