"""One audit's tables, and the numbers that follow from them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from starlint.core.findings.kinds import Search, examples
from starlint.core.ranking.count import Expected
from starlint.core.reviews import ParseReport, Scale
from starlint.core.robustness.outcomes import success_rates
from starlint.core.verdicts.estimate import Estimate
from starlint.core.verdicts.log import MISMATCH, RIGHT

from .average import Average, corrected_count, implied_average
from .groups import Grouping
from .products import corrected_ratings, product_impact
from .timeline import Timeline


@dataclass(frozen=True)
class Analysis:
    """Three numbers are kept apart: the models' suspects, people's verdicts, and the estimate.

    Personal data is masked in every table.

    Attributes:
        reading: How the export was read.
        scale: Its scale, with the direction that the ranking found.
        summary: The stored summary. It is empty until the queue's order is final.
        notes: What the user should know of how the audit went.
        reviews: The `review_table`, most suspect first.
        records: The `rating` and `product` of every record, with or without a text.
        labels: For each of the usual groupings, every record's group.
        themes: A line for each theme, as in `themes.csv`.
        theme_members: A line for each `review` and `theme` that it raises.
        waiting: The reviews that need an answer and have none, the most pressing first, without
            their texts.
        outcomes: A line for each attacked text, if there were attacks.
        estimate: The mismatch rate by a random sample, once enough of one is read.
        sample: That sample, as `implied_average` takes it.
        timeline: The events.
    """

    reading: ParseReport
    scale: Scale
    summary: dict[str, Any]
    notes: list[str]
    reviews: pd.DataFrame
    records: pd.DataFrame
    labels: dict[str, pd.Series]
    themes: pd.DataFrame
    theme_members: pd.DataFrame
    waiting: pd.DataFrame
    outcomes: pd.DataFrame | None
    estimate: Estimate | None
    sample: pd.DataFrame | None
    timeline: Timeline

    @cached_property
    def suspects(self) -> pd.DataFrame:
        return self.reviews[self.reviews["suspect"]]

    @cached_property
    def ratings(self) -> pd.DataFrame:
        return corrected_ratings(self.records, self.reviews)

    @cached_property
    def expected(self) -> Expected:
        return corrected_count(self.reviews, self.scale)

    @cached_property
    def count(self) -> int:
        """The mismatches, by the best evidence: the sample, or else the scores and the verdicts."""
        confirmed = int(self.reviews["confirmed"].sum())
        if self.estimate:
            return max(confirmed, round(self.estimate.rate * len(self.reviews)))
        return max(round(self.expected.mismatches), confirmed + int(self.reviews["open"].any()))

    @property
    def has_doubts(self) -> bool:
        """Whether a verdict or a suggested rating shows a possible mismatch."""
        given, read = (self.scale.side(self.reviews[c]) for c in ("rating", "suggested_rating"))
        verdicts = self.reviews["verdict"]
        return bool((given * read < 0).any() or (~verdicts.isin(["", RIGHT])).any())

    @cached_property
    def average(self) -> Average:
        return implied_average(self.reviews, self.ratings["published"], self.scale, self.sample)

    @cached_property
    def groupings(self) -> list[Grouping]:
        """The usual ones, as far as they have groups to compare."""
        groupings = (self.grouped(by, labels) for by, labels in self.labels.items())
        return [grouping for grouping in groupings if len(grouping.table) > 1]

    def grouped(self, by: str, labels: pd.Series) -> Grouping:
        """The reviews in the groups that `labels` gives each record. Repeated rows count once."""
        origins, members = self.timeline.records["origin"], self.theme_members
        reviews, ratings = (t[t.index.isin(origins.index)] for t in (self.reviews, self.ratings))
        members = members[members["review"].isin(origins.index)]
        return Grouping(by, labels, reviews, ratings["published"], members, origins)

    @cached_property
    def products(self) -> pd.DataFrame:
        return product_impact(self.ratings)

    @cached_property
    def affected_products(self) -> pd.DataFrame:
        return self.products[self.products["confirmed"] + self.products["open"] > 0]

    def of_product(self, product: str) -> pd.Index:
        """A product's open suspects and confirmed mismatches."""
        return self.reviews.index[self.reviews["flagged"] & (self.reviews["product"] == product)]

    @cached_property
    def fragility(self) -> pd.DataFrame | None:
        """Each attack's `success_rate`, with its interval."""
        if self.outcomes is None:
            return None
        return success_rates(self.outcomes).sort_values("typos", kind="stable", ignore_index=True)

    def examples(self, most: int) -> pd.DataFrame:
        """Up to `most` reviews: confirmed mismatches, then the strongest of the open suspects."""
        flagged = self.reviews[self.reviews["flagged"]].drop_duplicates("text")
        return flagged.sort_values("confirmed", ascending=False, kind="stable").head(most)


@dataclass(frozen=True)
class CheckedFindings:
    """The findings of every kind, as people's verdicts leave them.

    Attributes:
        counts: The `kind_counts`, with how many of each kind were `confirmed` and `cleared`.
        standing: The findings that nobody has cleared.
        records: Gives every record, masked. That is slow, and only examples need it.
    """

    counts: pd.DataFrame
    standing: Search
    records: Callable[[], pd.DataFrame]

    def examples(self, kind: str, most: int) -> pd.DataFrame:
        """Up to `most` of a kind's standing findings, each with its record."""
        return examples(self.standing, kind, most).join(self.records(), on="review")

    def reviews(self, kind: str, picked: pd.DataFrame) -> pd.Series:
        """The reviews that some `picked` examples stand for; if none are picked, all the kind's."""
        chosen = self.standing.findings[self.standing.findings["kind"] == kind]
        if len(picked):
            by = "group" if picked["group"].notna().all() else "review"
            chosen = chosen[chosen[by].isin(picked[by])]
        # A rating without a text can lie in a burst, but is no review.
        return chosen.loc[chosen["review"].map(self.records()["skipped"]) == "", "review"]


def clearest_mismatch(scores: pd.DataFrame, verdicts: pd.Series) -> int | None:
    """A confirmed mismatch if there is one, else the unread suspect that the readers agree on most.

    Agreement is how far the least convinced reader puts the text on the suggested side.

    Args:
        scores: The stored scores, with each reader's lean.
        verdicts: The verdict of each review that has one.
    """
    verdicts = verdicts.reindex(scores.index)
    confirmed = verdicts == MISMATCH
    cases = scores[confirmed if confirmed.any() else scores["suspect"] & verdicts.isna()]
    if cases.empty:
        return None
    leans = cases.filter(like="lean_").mul(cases["lean"].gt(0) * 2 - 1, axis=0)
    return int(leans.min(axis=1).fillna(0).idxmax())
