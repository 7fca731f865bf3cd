"""How the work is going: an auditor's running yield, and how far several auditors agree."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from .verdicts import DISPUTED, MISMATCH, VERDICTS, outcomes

YIELD_WINDOW = 20
_DRY = 2


@dataclass(frozen=True)
class Yield:
    latest: list[bool]
    """Whether each of the last few reviews was a mismatch, oldest first."""

    @property
    def sentence(self) -> str:
        real, read = sum(self.latest), len(self.latest)
        if read == 1:
            return f"The first one was {'real' if real else 'not real'}"
        return f"{real} of the last {read} {'was' if real == 1 else 'were'} real"

    @property
    def running_dry(self) -> bool:
        return len(self.latest) == YIELD_WINDOW and sum(self.latest) <= _DRY


def running_yield(standing: pd.DataFrame, who: str, copies: pd.Series) -> Yield:
    """From this auditor's work on the queue. Copies count once, and the random sample never."""
    own = standing[(standing["who"] == who) & (standing["source"] == "triage")]
    once = ~copies.reindex(own["review"]).duplicated(keep="last").to_numpy()
    return Yield((own["verdict"] == MISMATCH).to_numpy()[once][-YIELD_WINDOW:].tolist())


def agreement(standing: pd.DataFrame) -> pd.DataFrame:
    """For each pair of auditors: how many reviews `both` judged, `agreed` on, and Cohen's `kappa`.

    Kappa is NaN where both always gave one and the same verdict, as chance then explains it all.
    """
    by_auditor = standing.pivot(index="review", columns="who", values="verdict")
    pairs = []
    for first, second in combinations(by_auditor.columns, 2):
        both = by_auditor[[first, second]].dropna()
        if len(both):
            same = both[first] == both[second]
            chance = sum((both == verdict).mean().prod() for verdict in VERDICTS)
            kappa = (same.mean() - chance) / (1 - chance) if chance < 1 else np.nan
            pairs.append((first, second, len(both), same.sum(), kappa))
    return pd.DataFrame(pairs, columns=["first", "second", "both", "agreed", "kappa"])


def disputes(standing: pd.DataFrame) -> pd.Series:
    """For each disputed review, who said what."""
    verdicts = outcomes(standing)
    disputed = standing[standing["review"].isin(verdicts.index[verdicts == DISPUTED])]
    said = disputed["who"] + ": " + disputed["verdict"].replace(VERDICTS)
    return said.groupby(disputed["review"]).agg("; ".join)
