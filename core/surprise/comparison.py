"""Every detector against every attack, from a table of raw scores.

That table has a line for each text under each `protocol`, with its `review`, its `attack` and
`typos`, and a column for each detector. Clean texts have the attack `CLEAN`. Texts are only
compared within comparison `source`, or a detector could tell them apart by their subject.
"""

from collections.abc import Iterator
from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd

from .catalogue import DETECTORS
from .evaluation import alarms, auc, auc_interval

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
