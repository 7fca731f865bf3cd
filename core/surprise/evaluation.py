"""How well detectors' scores tell attacked texts from clean ones."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd

from .catalogue import DETECTORS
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
    """How well an alarm does at one threshold."""

    recall: float
    f1: float
    """For equally many clean and attacked texts, as in Yoo et al., whatever their real numbers."""


def alarms(clean: Scores, attacked: Scores, false_positive_rate: float) -> Alarms:
    """Recall and F1 of an alarm that may go off for at most this share of the clean texts."""
    limit = threshold(clean, false_positive_rate)
    recall, false_alarms = float((attacked > limit).mean()), float((clean > limit).mean())
    return Alarms(recall, 2 * recall / (1 + recall + false_alarms))


CLEAN = ""
PROTOCOLS = ("predicted", "given")
ENOUGH_SUCCESSES = 100
_KEYS = ["attack", "typos", "detector", "protocol"]
_AUC_COLUMNS = [*_KEYS, "auc", "auc_low", "auc_high", "successes", "clean"]


@dataclass(frozen=True)
class AttackVsClean:
    """One attack's successes, and the clean texts that they must be told from."""

    attack: str
    typos: int | None
    """None for all numbers of typos combined, and for the other attacks."""
    protocol: str
    clean: pd.DataFrame
    attacked: pd.DataFrame

    @property
    def detectors(self) -> list[str]:
        return [name for name in DETECTORS if name in self.clean]

    @property
    def origins(self) -> np.ndarray:
        """A number for each attacked text, shared by those of one review. A log has no reviews."""
        reviews = self.attacked["review"]
        return np.arange(len(reviews)) if reviews.isna().any() else reviews.to_numpy(int)

    @property
    def scores(self) -> pd.DataFrame:
        return pd.concat([self.clean, self.attacked])


def attack_vs_clean(
    scores: pd.DataFrame, attack: str, typos: int | None, protocol: str
) -> AttackVsClean:
    """The lines of `scores` that test one `attack`, with so many `typos`, under a `protocol`."""
    scores = scores[scores["protocol"] == protocol]
    attacked = scores[scores["attack"] == attack]
    if typos is not None:
        attacked = attacked[attacked["typos"].isin([typos])]
    clean = scores[(scores["attack"] == CLEAN) & scores["source"].isin(attacked["source"])]
    return AttackVsClean(attack, typos, protocol, clean, attacked)


def _comparisons(scores: pd.DataFrame) -> Iterator[AttackVsClean]:
    for attack, typos in scores[scores["attack"] != CLEAN].groupby("attack", sort=False)["typos"]:
        for count in [*sorted(typos.dropna().unique().tolist()), None]:
            for protocol in scores["protocol"].unique():
                yield attack_vs_clean(scores, attack, count, protocol)


def auc_table(scores: pd.DataFrame) -> pd.DataFrame:
    """A line for each attack, detector and protocol in `scores`, with its AUC and interval.

    `scores` has a line for each text under each `protocol`, with its `review`, its `attack` and
    `typos`, and a column for each detector. Clean texts have the attack `CLEAN`. Texts are only
    compared within one `source`, or a detector could tell them apart by their subject.
    """
    lines = []
    for comparison in _comparisons(scores):
        for name in comparison.detectors:
            clean, attacked = (
                comparison.clean[name].to_numpy(),
                comparison.attacked[name].to_numpy(),
            )
            interval = auc_interval(clean, attacked, comparison.origins)
            figures = (auc(clean, attacked), *interval, len(attacked), len(clean))
            lines.append((comparison.attack, comparison.typos, name, comparison.protocol, *figures))
    return pd.DataFrame(lines, columns=_AUC_COLUMNS).astype({"typos": "Int64"})


def with_alarms(aucs: pd.DataFrame, scores: pd.DataFrame, rate: float) -> pd.DataFrame:
    """An `auc_table` with `recall` and `f1` at this false-positive rate."""
    lines = [
        {
            "attack": comparison.attack,
            "typos": comparison.typos,
            "detector": name,
            "protocol": comparison.protocol,
        }
        | asdict(
            alarms(comparison.clean[name].to_numpy(), comparison.attacked[name].to_numpy(), rate)
        )
        for comparison in _comparisons(scores)
        for name in comparison.detectors
    ]
    figures = pd.DataFrame(lines, columns=[*_KEYS, "f1", "recall"])
    return aucs.merge(figures.astype(aucs.dtypes[_KEYS]), on=_KEYS)
