"""How big the problem is: the mismatch rate of the whole file, from a sample that people read."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.store.database import appending, now, select
from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import SCORES

from .stratified import ROUND, Rate, reading_order, stratified_rate, stratify
from .verdicts import MISMATCH, RIGHT, outcomes, standing_verdicts

MOST_READINGS = 2000
STRATA = ["Most suspect", "Next tenth", "The rest"]


@dataclass(frozen=True)
class Estimate:
    reviews: int
    readings: int
    planned: int
    """The readings that the sample will have when it is finished."""
    mismatches: int
    unclear: int
    """Readings that were unclear, or on which auditors disagree."""
    unclear_as_right: Rate
    unclear_as_mismatch: Rate

    @property
    def sentence(self) -> str:
        least, most = self.unclear_as_right, self.unclear_as_mismatch
        if self.readings == self.reviews:
            sentence = (
                f"All {self.reviews:,} reviews were read, and {self.mismatches:,} "
                f"({least.rate:.1%}) had a rating that contradicts the text."
            )
        else:
            so_far = f" (of {self.planned:,} planned)" if self.readings < self.planned else ""
            sentence = (
                f"An estimated {least.rate:.1%} of the {self.reviews:,} reviews have a rating that "
                f"contradicts their text (95% interval {least.low:.1%} to {least.high:.1%}), from "
                f"a random sample of {self.readings:,} readings{so_far}."
            )
        if not self.unclear:
            return sentence
        which = "reading is a mismatch" if self.unclear == 1 else "readings are mismatches"
        interval = f" ({most.low:.1%} to {most.high:.1%})" if most.low < most.high else ""
        return (
            f"{sentence} If the {self.unclear:,} unclear {which} too, it is "
            f"{most.rate:.1%}{interval}."
        )


def plan_sample(audit: AuditFolder, readings: int) -> None:
    """Draws the sample, or lengthens the one that there is, to this many readings.

    The order of all possible readings is drawn once and stored with its strata, so the sample
    stays valid whatever becomes of the scores, and nobody can draw again for a better result.
    """
    scores = audit.results.find(SCORES)
    if scores is None:
        raise StarlintError("The reviews have no scores yet. Draw the sample once they have.")
    if not 1 <= readings <= MOST_READINGS:
        raise StarlintError(f"A sample has 1 to {MOST_READINGS:,} readings, not {readings:,}.")
    mismatch = scores["mismatch"].to_numpy()
    strata = stratify(mismatch)
    order = reading_order(
        mismatch, strata, MOST_READINGS, np.random.default_rng(audit.settings.seed)
    )
    lines = np.column_stack(
        [scores.index[order], strata[order], np.bincount(strata)[strata[order]]]
    ).tolist()
    with appending(audit) as database:
        if not database.execute("SELECT 1 FROM sample").fetchone():
            database.executemany("INSERT INTO sample VALUES (NULL, ?, ?, ?)", lines)
        size = (min(max(readings, ROUND), len(order)), now())
        database.execute("INSERT OR IGNORE INTO sample_sizes VALUES (?, ?)", size)


def drawn_sample(audit: AuditFolder) -> pd.DataFrame:
    """The reviews to read, in order, with `stratum`, `stratum_size` and `verdict` ("" if unread).

    Only readings made without the model's opinion on screen count.
    """
    sample = select(
        audit,
        "SELECT review, stratum, stratum_size FROM sample "
        "WHERE place <= (SELECT max(readings) FROM sample_sizes) ORDER BY place",
    )
    sample = sample.astype(int).set_index("review")
    read = outcomes(standing_verdicts(audit, "sample"))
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
    return counts.rename(index=dict(enumerate(STRATA)))


def estimate_from(sample: pd.DataFrame) -> Estimate | None:
    """None until a first round is read, which reaches every stratum."""
    sizes, read, mismatches, unclear = tally(sample).to_numpy(int).T
    if sample.empty or read.sum() < min(ROUND, len(sample)) or not read.all():
        return None
    return Estimate(
        reviews=int(sizes.sum()),
        readings=int(read.sum()),
        planned=len(sample),
        mismatches=int(mismatches.sum()),
        unclear=int(unclear.sum()),
        unclear_as_right=stratified_rate(sizes, read, mismatches),
        unclear_as_mismatch=stratified_rate(sizes, read, mismatches + unclear),
    )


def estimate_rate(audit: AuditFolder) -> Estimate | None:
    return estimate_from(drawn_sample(audit))
