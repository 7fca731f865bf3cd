"""What an audit has found, in figures and sentences, for the Summary page and the report alike."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from starlint.core.attacks.outcomes import attack_outcomes
from starlint.core.attacks.rates import attack_title, success_rates
from starlint.core.findings.themes import theme_members
from starlint.core.judging import impact
from starlint.core.judging.average import Average, implied_average, with_shifts
from starlint.core.judging.causes import cause_title
from starlint.core.judging.estimate import drawn_sample, estimate_rate
from starlint.core.judging.sample import sample_design
from starlint.core.judging.verdicts import MISMATCH, RIGHT, current_verdicts
from starlint.core.models.quality import rating_table
from starlint.core.ranking.count import Expected
from starlint.core.store.folder import AuditFolder
from starlint.core.wording import counted, scale_ends, share, without_flags

from .exports import require_ranking
from .groups import Grouping, group_labels, usual_groupings
from .publish import corrected_count
from .replies import needing_answers, replies_table
from .themes import theme_sizes, theme_table

CHARTED_PRODUCTS = 10
_EXAMPLES = 6


@dataclass(frozen=True)
class Figure:
    """One of the numbers that head the findings."""

    name: str
    value: str
    detail: str
    meaning: str


def rated_records(audit: AuditFolder) -> pd.DataFrame:
    return audit.records(["rating", "product"])


class Analysis:
    """Three numbers are kept apart: the models' suspects, people's verdicts, and the estimate.

    The caller reads the `queue`, the `rated_records` and the attacks' `outcomes`, so that it can
    keep them. Verdicts are read here, as they stand now.
    """

    def __init__(
        self,
        audit: AuditFolder,
        queue: pd.DataFrame,
        records: pd.DataFrame,
        outcomes: pd.DataFrame | None,
    ) -> None:
        self.reading, self.scale = audit.reading, audit.scale
        self.summary: dict[str, Any] = audit.summary() or {}
        self.reviews = with_shifts(impact.with_verdicts(queue, current_verdicts(audit)), self.scale)
        self.suspects = self.reviews[self.reviews["suspect"]]
        self.ratings = impact.corrected_ratings(records, self.reviews)
        self.estimate = estimate_rate(audit)
        self.titles = len(self.reading.text_columns) - 1
        """How many lines at the top of a text come from other columns."""
        self._audit, self._outcomes = audit, outcomes

    @classmethod
    def of(cls, audit: AuditFolder) -> Self:
        require_ranking(audit)
        return cls(audit, audit.shown_queue(), rated_records(audit), attack_outcomes(audit))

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
    def headline(self) -> str:
        total, confirmed = len(self.reviews), int(self.reviews["confirmed"].sum())
        reviews, count = counted(total, "review"), self.count
        if self.estimate:
            most = round(self.estimate.unclear_as_mismatch.high * total)
            how = "An estimated " if self.estimate.read < total else ""
            how = "At least " if how and count == confirmed else how
        else:
            most = self.expected.high
            how = "About " if count > confirmed else "At least "
        if count:
            return (
                f"{how}{count:,} of {reviews} ({share(count, total)}) "
                f"{'has' if count == 1 else 'have'} a rating that contradicts the text."
            )
        if self._has_doubts or (self.estimate and most):
            return (
                f"Few ratings, if any, contradict their text: up to {max(most, 1):,} of {reviews}."
            )
        unread = self.reviews["reason"].str.contains("not judged").sum()
        if unread == total:
            return f"No model could read these {reviews}, so their ratings were not judged."
        among = f"the {counted(total - unread, 'review')} that could be read" if unread else reviews
        return f"No rating seems to contradict its text among {among}."

    @property
    def _has_doubts(self) -> bool:
        """Whether a verdict or the chart of suggested ratings shows a possible mismatch."""
        given, read = (self.scale.side(self.reviews[c]) for c in ("rating", "suggested_rating"))
        verdicts = self.reviews["verdict"]
        return bool((given * read < 0).any() or (~verdicts.isin(["", RIGHT])).any())

    @property
    def basis(self) -> str:
        """Where the headline's number comes from."""
        if self.estimate:
            return "That is by a random sample that people read."
        expected, confirmed = self.expected, self.reviews["confirmed"].sum()
        if not expected.high:
            return ""
        read = self.reviews["verdict"].isin([MISMATCH, RIGHT]).any()
        source = "the models' count, corrected by the verdicts" if read else "the models' count"
        source += f", with the {confirmed:,} confirmed" if confirmed else ""
        source += "" if read else ", which takes in some mixed reviews"
        return f"That is {source}; it could be {expected.low:,} to {expected.high:,}."

    @property
    def standing(self) -> str:
        """How far people have got with checking the headline."""
        verdicts = self.suspects["verdict"]
        read, confirmed = (verdicts != "").sum(), self.suspects["confirmed"].sum()
        cleared = (verdicts == RIGHT).sum()
        if read:
            doubtful = read - confirmed - cleared
            sentence = (
                f"People have read {read:,} of the suspects: {confirmed:,} confirmed, "
                f"{cleared:,} cleared{f', {doubtful:,} unclear or disputed' * bool(doubtful)}."
            )
        else:
            sentence = "Nobody has checked a suspect yet." if len(verdicts) else ""
        if missed := self.reviews["confirmed"].sum() - confirmed:
            sentence += f" People confirmed {counted(missed, 'review')} that the models had passed."
        return sentence.strip()

    @cached_property
    def average(self) -> Average:
        sample = None
        if self.estimate:
            read = drawn_sample(self._audit)["verdict"]
            mismatch = (read[read != ""] == MISMATCH).astype(float)
            sample = sample_design(self._audit).assign(mismatch=mismatch)
        return implied_average(self.reviews, self.ratings["published"], self.scale, sample)

    @cached_property
    def theme_sizes(self) -> pd.DataFrame:
        return theme_sizes(self._audit, self.reviews)

    @cached_property
    def themes(self) -> pd.DataFrame:
        return theme_table(self._audit, self.reviews)

    @cached_property
    def to_answer(self) -> pd.DataFrame:
        return needing_answers(self._audit, self.reviews)

    @cached_property
    def replies(self) -> pd.DataFrame:
        return replies_table(self.to_answer)

    @cached_property
    def groupings(self) -> list[Grouping]:
        """The usual ones, as far as they have groups to compare."""
        groupings = map(self.grouped_by, usual_groupings(self._audit))
        return [grouping for grouping in groupings if len(grouping.table) > 1]

    def grouped_by(self, by: str) -> Grouping:
        labels, themes = group_labels(self._audit, by), theme_members(self._audit)
        return Grouping(by, labels, self.reviews, self.ratings["published"], themes)

    @property
    def figures(self) -> list[Figure]:
        total, read = len(self.reviews), (self.reviews["verdict"] != "").sum()
        value, detail = "Not yet", "no sample has been read"
        if self.estimate:
            value = f"{self.estimate.rate:.1%}"
            detail = f"could be {self.estimate.low:.1%} to {self.estimate.high:.1%}"
        return [
            Figure(
                "Suspects",
                f"{len(self.suspects):,}",
                f"{share(len(self.suspects), total)} of {counted(total, 'review')}",
                "Reviews that the models think more likely a mismatch than not.",
            ),
            Figure(
                "Confirmed",
                f"{self.reviews['confirmed'].sum():,}",
                f"of {counted(read, 'review')} read",
                "Mismatches that a person has read and confirmed.",
            ),
            Figure(
                "Estimated rate",
                value,
                detail,
                "The share of mismatches in the whole file, from a random sample that people read.",
            ),
        ]

    @property
    def causes(self) -> str:
        """Why the confirmed mismatches happened, where auditors said."""
        given = self.reviews.loc[self.reviews["confirmed"], "cause"]
        counts = given[given != ""].map(cause_title).value_counts()
        listed = ", ".join(f"{cause.lower()} ({count:,})" for cause, count in counts.items())
        return f"Causes that people gave: {listed}." if listed else ""

    @property
    def notes(self) -> list[str]:
        notes = list(map(without_flags, self.summary.get("notes", self.reading.notes)))
        if skipped := self.reading.skipped:
            reasons = ", ".join(f"{reason} ({count:,})" for reason, count in skipped.items())
            left_out = sum(skipped.values())
            note = f"Rows not audited: {left_out:,} of {self.reading.rows:,}. Reasons: {reasons}."
            if not self.ratings["audited"].all():
                note += " Those that have a rating still count in the averages."
            notes.append(note)
        return notes

    @cached_property
    def matrix(self) -> pd.DataFrame:
        """Reviews by given rating (rows) and suggested rating (columns)."""
        return rating_table(self._leans("rating"), self._leans("suggested_rating"), self.scale)

    def in_cell(self, row: int, column: int) -> pd.Index:
        """The reviews in one cell of `matrix`, by its position."""
        bands = self.scale.banded()
        given, suggested = (bands.rating(self._leans(c)) for c in ("rating", "suggested_rating"))
        ratings = bands.values()
        return self.reviews.index[(given == ratings[row]) & (suggested == ratings[column])]

    def _leans(self, column: str) -> np.ndarray:
        return self.scale.lean(self.reviews[column].to_numpy())

    @cached_property
    def products(self) -> pd.DataFrame:
        return impact.product_impact(self.ratings)

    @cached_property
    def affected_products(self) -> pd.DataFrame:
        return self.products[self.products["confirmed"] + self.products["open"] > 0]

    @property
    def products_sentence(self) -> str:
        products, affected = self.products, self.affected_products
        total = counted(len(products), "product")
        unusual = products["beyond_chance"].sum()
        return (
            f"Suspects or confirmed mismatches touch {len(affected):,} of {total}. "
            f"{f'{unusual:,}' if unusual else 'None'} {'have' if unusual > 1 else 'has'} more of "
            "them than chance explains for a product of that size."
        )

    @property
    def products_method(self) -> str:
        return (
            f"Averages are on the scale {scale_ends(self.scale)}. The order weighs each change by "
            "the number of ratings behind it, so that one slip on a small product can't top the "
            "list. An open suspect is one that nobody has confirmed or cleared."
        )

    @cached_property
    def _periods(self) -> tuple[pd.Series, str] | None:
        dates = self.reviews["date"].dropna()
        return impact.periods_of(dates) if len(dates) else None

    @cached_property
    def timeline(self) -> pd.DataFrame | None:
        if not (self._periods and self.reviews["flagged"].any()):
            return None
        return impact.over_time(self.reviews, self._periods[0])

    def in_period(self, period: pd.Period) -> pd.Index:
        """The open suspects and confirmed mismatches of one line of `timeline`."""
        assert self._periods
        inside = self._periods[0].index[self._periods[0] == period]
        return inside[self.reviews.loc[inside, "flagged"]]

    @property
    def timeline_sentence(self) -> str:
        assert self.timeline is not None and self._periods
        periods, unit = self._periods
        unusual = self.timeline.index[self.timeline["beyond_chance"]]
        names = ", ".join(map(impact.period_name, unusual))
        sentence = (
            f"More mismatches than chance explains came in: {names}."
            if names
            else f"No {unit} has more mismatches than its number of reviews explains."
        )
        if undated := len(self.reviews) - len(periods):
            sentence += f" Left out for having no date: {counted(undated, 'review')}."
        return sentence

    @cached_property
    def fragility(self) -> pd.DataFrame | None:
        """Each attack's `success_rate` with its interval, under the `name` to show."""
        if self._outcomes is None:
            return None
        rates = success_rates(self._outcomes).sort_values("typos", kind="stable")
        names = [
            attack_title(attack) if pd.isna(typos) else counted(typos, "typo")
            for attack, typos in zip(rates["attack"], rates["typos"], strict=True)
        ]
        return rates.assign(name=names).reset_index(drop=True)

    def fooled_by(self, line: int) -> pd.Index:
        """The reviews on which the attack in one line of `fragility` succeeded."""
        assert self._outcomes is not None and self.fragility is not None
        fooled = self._outcomes[self._outcomes["succeeded"]]
        same = fooled.merge(self.fragility.loc[[line], ["attack", "typos"]])
        return pd.Index(same["review"].unique())

    @property
    def fragility_sentence(self) -> str:
        held_out = self.summary.get("held_out")
        accuracy = (
            f"On reviews that it never trained on, the tuned model tells a good rating from a poor "
            f"one {held_out['accuracy']:.1%} of the time; always guessing the commoner would score "
            f"{held_out['majority_rate']:.1%}. "
            if held_out
            else ""
        )
        assert self.fragility is not None
        worst = self.fragility.loc[self.fragility["success_rate"].idxmax()]
        if not worst["succeeded"]:
            tries = counted(self.fragility["attacked"].sum(), "small change")
            return f"{accuracy}None of {tries} to the texts changed its mind."
        return (
            f"{accuracy}The strongest attack tried, {worst['name']}, changed its mind on "
            f"{worst['succeeded']:,} of {counted(worst['attacked'], 'review')} "
            f"({share(worst['succeeded'], worst['attacked'])})."
        )

    @property
    def examples(self) -> pd.DataFrame:
        """Confirmed mismatches first, then the strongest of the open suspects."""
        flagged = self.reviews[self.reviews["flagged"]].drop_duplicates("text")
        return flagged.sort_values("confirmed", ascending=False, kind="stable").head(_EXAMPLES)
