"""How the work is going: what is confirmed, an auditor's running yield, and agreement."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from starlint.core.reviews import Scale
from starlint.core.store.folder import AuditFolder

from .log import (
    CONFIRMED,
    DISPUTED,
    MISMATCH,
    RIGHT,
    cause_title,
    corrections,
    given_by,
    outcomes,
    standing_verdicts,
    verdict_titles,
)

YIELD_WINDOW = 20
"""The running yield looks at this many of an auditor's latest verdicts."""
# At one real finding in ten, reading on is seldom worth the time.
_MOST_FINDS_TO_STOP = 2


@dataclass(frozen=True)
class Yield:
    latest: list[bool]
    """Whether each of the last few reviews was confirmed, oldest first."""

    @property
    def sentence(self) -> str:
        real, read = sum(self.latest), len(self.latest)
        if read == 1:
            return f"The first one was {'real' if real else 'not real'}"
        return f"{real} of the last {read} {'was' if real == 1 else 'were'} real"

    @property
    def is_low(self) -> bool:
        return len(self.latest) == YIELD_WINDOW and sum(self.latest) <= _MOST_FINDS_TO_STOP


def running_yield(standing: pd.DataFrame, who: str, copies: pd.Series) -> Yield:
    """From this auditor's work on the queue. Copies count once, and the random sample never."""
    own = standing[given_by(standing, who) & (standing["source"] == "triage")]
    once = ~copies.reindex(own["review"]).duplicated(keep="last").to_numpy()
    real = own["verdict"].isin([MISMATCH, CONFIRMED]).to_numpy()
    return Yield(real[once][-YIELD_WINDOW:].tolist())


def agreement(standing: pd.DataFrame) -> pd.DataFrame:
    """For each pair of auditors: how many reviews `both` checked, `agreed` on, and Cohen's `kappa`.

    Two who correct a review to different ratings do not agree. Kappa is NaN where both always gave
    one and the same verdict, as chance then explains it all.
    """
    verdicts = standing.pivot(index="review", columns="who", values="verdict")
    ratings = corrections(standing).pivot(index="review", columns="who", values="corrected_rating")
    ratings = ratings.reindex_like(verdicts)
    pairs = []
    for first, second in combinations(verdicts.columns, 2):
        both = verdicts[[first, second]].dropna()
        if len(both):
            apart = (ratings[first] - ratings[second]).abs().loc[both.index] > 0
            same = (both[first] == both[second]) & ~apart
            expected = sum((both == verdict).mean().prod() for verdict in both[first].unique())
            kappa = (same.mean() - expected) / (1 - expected) if expected < 1 else np.nan
            pairs.append((first, second, len(both), same.sum(), kappa))
    return pd.DataFrame(pairs, columns=["first", "second", "both", "agreed", "kappa"])


def disputes(standing: pd.DataFrame, scale: Scale) -> pd.Series:
    """For each disputed review, who said what."""
    verdicts = outcomes(standing)
    disputed = standing[standing["review"].isin(verdicts.index[verdicts == DISPUTED])]
    said = [f"{line.who}: {in_words(line, scale)}" for line in disputed.itertuples()]
    return pd.Series(said, disputed["review"], "str").groupby("review").agg("; ".join)


def in_words(line: Any, scale: Scale) -> str:
    """A line of the log, as in "Mismatch, should be 1, about the delivery"."""
    parts = [verdict_titles(line.kind)[line.verdict]]
    if line.verdict == MISMATCH:
        cause = cause_title(line.cause)
        parts += [f"should be {scale.name(line.corrected_rating)}", cause[:1].lower() + cause[1:]]
    return ", ".join(filter(None, parts))


def with_verdicts(audit: AuditFolder, findings: pd.DataFrame) -> pd.DataFrame:
    """The findings with a `verdict` each, which is "" where nobody has given one."""
    verdicts = pd.Series("", findings.index, "str")
    for kind, reviews in findings.groupby("kind")["review"]:
        said = outcomes(standing_verdicts(audit, kind=str(kind)))
        verdicts.loc[reviews.index] = said.reindex(reviews, fill_value="").to_numpy()
    return findings.assign(verdict=verdicts)


def verdict_counts(findings: pd.DataFrame) -> pd.DataFrame:
    """For each kind in a table from `with_verdicts`: how many were `confirmed`, and `cleared`."""
    verdicts = findings["verdict"]
    said = {"confirmed": verdicts.isin([MISMATCH, CONFIRMED]), "cleared": verdicts == RIGHT}
    return pd.DataFrame(said).groupby(findings["kind"]).sum().astype("Int64")
