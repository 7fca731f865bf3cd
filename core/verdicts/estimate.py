"""How big the problem is: the mismatch rate of the whole file, from a sample that people read."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from starlint.core.store.folder import AuditFolder

from .log import MISMATCH, RIGHT, outcomes, sample_verdicts
from .sample import ROUND, STRATA, Rate, earlier_sample, planned_sample, stratified_rate


@dataclass(frozen=True)
class Estimate:
    """The share of `reviews` that are mismatches, from the `read` ones of a random sample."""

    reviews: int
    read: int
    planned: int
    """The size of the sample, read or not."""
    mismatches: int
    unclear: int
    """Reviews that were unclear, or on which auditors disagree."""
    unclear_as_right: Rate
    unclear_as_mismatch: Rate
    with_earlier: "Estimate | None" = None
    """For this export and those that it follows together, if they have no review in common."""

    @property
    def rate(self) -> float:
        return self.unclear_as_right.rate

    @property
    def low(self) -> float:
        return self.unclear_as_right.low

    @property
    def high(self) -> float:
        return self.unclear_as_right.high

    @property
    def counts(self) -> tuple[float, float, float]:
        """`rate`, `low` and `high` as numbers of reviews."""
        return self.rate * self.reviews, self.low * self.reviews, self.high * self.reviews

    @property
    def sentence(self) -> str:
        most = self.unclear_as_mismatch
        if self.read == self.reviews:
            sentence = (
                f"All {self.reviews:,} reviews were read, and {self.mismatches:,} "
                f"({self.rate:.1%}) had a rating that contradicts the text."
            )
        else:
            so_far = f" (of {self.planned:,} planned)" if self.read < self.planned else ""
            sentence = (
                f"An estimated {self.rate:.1%} of the {self.reviews:,} reviews have a rating that "
                f"contradicts their text (95% interval {self.low:.1%} to {self.high:.1%}), from "
                f"a random sample of {self.read:,} reviews{so_far}."
            )
        if not self.unclear:
            return sentence
        which = "review is a mismatch" if self.unclear == 1 else "reviews are mismatches"
        interval = f" ({most.low:.1%} to {most.high:.1%})" if most.low < most.high else ""
        return (
            f"{sentence} If the {self.unclear:,} unclear {which} too, it is "
            f"{most.rate:.1%}{interval}."
        )


def drawn_sample(audit: AuditFolder) -> pd.DataFrame:
    """The reviews to read, in order, with `stratum`, `stratum_size` and `verdict` ("" if unread).

    A review counts once it was read without the model's opinion on screen. Auditors who call it a
    mismatch agree here, whichever ratings they propose.
    """
    sample = planned_sample(audit)
    read = outcomes(sample_verdicts(audit).assign(corrected_rating=np.nan))
    return sample.assign(verdict=read.reindex(sample.index, fill_value=""))


def tally(sample: pd.DataFrame) -> pd.DataFrame:
    """For each stratum: its `reviews`, and how many were `read`, `mismatches` and `unclear`."""
    verdict = sample["verdict"]
    marks = sample.assign(
        read=verdict != "",
        mismatches=verdict == MISMATCH,
        unclear=~verdict.isin(["", MISMATCH, RIGHT]),
    ).groupby("stratum")
    counts = marks[["read", "mismatches", "unclear"]].sum()
    counts.insert(0, "reviews", marks["stratum_size"].first())
    exports = pd.factorize(counts.index // len(STRATA))[0] + 1
    names = [
        STRATA[stratum % len(STRATA)] + (f", export {export}" if exports[-1] > 1 else "")
        for stratum, export in zip(counts.index, exports, strict=True)
    ]
    return counts.set_axis(names)


def estimate_rate(audit: AuditFolder) -> Estimate | None:
    """None until a first round is read, and a review of every stratum."""
    sample = drawn_sample(audit)
    tallies = tally(sample).to_numpy(int)
    read = tallies[:, 1]
    if sample.empty or read.sum() < min(ROUND, len(sample)) or not read.all():
        return None
    estimate = replace(_from_tallies(tallies), planned=len(sample))
    if earlier := earlier_sample(audit)[1].tallies:
        return replace(estimate, with_earlier=_from_tallies(np.vstack([earlier, tallies])))
    return estimate


def _from_tallies(tallies: np.ndarray) -> Estimate:
    sizes, read, mismatches, unclear = tallies.T
    return Estimate(
        reviews=int(sizes.sum()),
        read=int(read.sum()),
        planned=int(read.sum()),
        mismatches=int(mismatches.sum()),
        unclear=int(unclear.sum()),
        unclear_as_right=stratified_rate(sizes, read, mismatches),
        unclear_as_mismatch=stratified_rate(sizes, read, mismatches + unclear),
    )
