"""The first screen of Summary and the report: the finding, two quotes and the next steps."""

from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import islice
from typing import Any

from starlint.core.findings.personal_data import masked
from starlint.core.wording import counted, share, shortened

from .summary import Analysis

_MOST_STEPS, _QUOTED_FROM = 3, 20
_QUOTE_LENGTHS = (25, 200)


@dataclass(frozen=True)
class Quote:
    title: str
    text: str
    file: str
    row: int


@dataclass(frozen=True)
class Step:
    action: str
    reason: str
    page: str
    """The dashboard's page on which to take it."""
    theme: str = ""


@dataclass(frozen=True)
class Brief:
    analysis: Analysis

    @property
    def rating(self) -> str:
        """Whether the average can be trusted."""
        average = self.analysis.average
        published, implied, low, high = (
            f"{value:.2f}"
            for value in (average.published, average.implied, average.low, average.high)
        )
        interval = f" (could be {low} to {high})" if low != high else ""
        if implied == published:
            return f"The average rating of {published} stands: the texts imply the same{interval}."
        return (
            f"The average rating is {published} as published; the texts imply {implied}{interval}."
        )

    @property
    def directions(self) -> str:
        """The headline's count by direction, and whether the two cancel."""
        average, count = self.analysis.average, self.analysis.count
        if not count or not (both := average.complaints + average.praise):
            return ""
        complaints = round(count * average.complaints / both)
        parts = [
            f"{counted(number, kind)} under {rating} ratings "
            f"({share(number, max(among, number))} of those)"
            for number, kind, rating, among in (
                (complaints, "complaint", "good", average.good_ratings),
                (count - complaints, "compliment", "poor", average.poor_ratings),
            )
            if number
        ]
        gap = (average.published - average.implied) * self.analysis.scale.direction
        outcome = "The two largely cancel." if average.cancel else "They don't cancel"
        if not average.cancel:
            effect = "flatters" if gap > 0 else "understates"
            outcome += "." if abs(gap) < 0.005 else f", so the rating {effect} what people wrote."
        sentence = f"{'It is' if count == 1 else 'They are'} {' and '.join(parts)}."
        return f"{sentence} {outcome}" if len(parts) > 1 else sentence

    @cached_property
    def quotes(self) -> list[Quote]:
        """One from each direction: confirmed if there is one, and short enough to read at once."""
        reviews, name, quotes = self.analysis.reviews, self.analysis.scale.name, []
        for side, reads in ((1, "a complaint"), (-1, "praise")):
            flagged = reviews[reviews["flagged"] & (reviews["side"] == side)]
            best = flagged[flagged["confirmed"]] if flagged["confirmed"].any() else flagged
            best = best.head(_QUOTED_FROM)
            fitting = best[best["text"].str.len().between(*_QUOTE_LENGTHS)]
            for review in (fitting if len(fitting) else best).head(1).itertuples():
                verb = "confirmed as" if review.confirmed else "but reads as"
                text = masked(review.text).replace("\n", " — ", self.analysis.titles)
                title = f"Rated {name(review.rating)}, {verb} {reads}"
                quotes.append(
                    Quote(title, shortened(text, _QUOTE_LENGTHS[1]), review.file, review.row)
                )
        return quotes

    @cached_property
    def steps(self) -> list[Step]:
        steps = (self._fix, self._answer, self._check, self._look, self._sample)
        return list(islice(filter(None, (step() for step in steps)), _MOST_STEPS))

    def describe(self) -> dict[str, Any]:
        return {
            "finding": " ".join(
                filter(
                    None,
                    [self.analysis.headline, self.analysis.basis, self.directions, self.rating],
                )
            ),
            "quotes": list(map(asdict, self.quotes)),
            "next_steps": [f"{step.action}. {step.reason}" for step in self.steps],
        }

    def _fix(self) -> Step | None:
        """The largest theme that is rising, or else the largest."""
        themes = self.analysis.theme_sizes.query("reviews > 0")
        if themes.empty:
            return None
        rising = themes[
            (themes["trend"] == "rising") & (2 * themes["reviews"] > themes["reviews"].max())
        ]
        theme = (rising if len(rising) else themes).iloc[0]
        reason = f"{counted(theme['reviews'], 'review')} raise it"
        reason += f", {theme['hidden']:,} of them under good ratings" * bool(theme["hidden"])
        reason += ", and it is rising" * len(rising[:1])
        return Step(f"Look into “{masked(theme['name'])}”", f"{reason}.", "themes", theme["name"])

    def _answer(self) -> Step | None:
        if not (waiting := (~self.analysis.to_answer["answered"]).sum()):
            return None
        reason = "Under a good rating, a complaint or a call for help escapes a filter on low ones."
        return Step(f"Answer {counted(waiting, 'customer')}", reason, "replies")

    def _check(self) -> Step | None:
        if not (unread := (self.analysis.suspects["verdict"] == "").sum()):
            return None
        reason = "Only a person's verdict confirms a mismatch, or corrects a rating."
        return Step(f"Check {counted(unread, 'suspect')}", reason, "triage")

    def _look(self) -> Step | None:
        for grouping in self.analysis.groupings:
            for group in grouping.notable[grouping.notable["more_complaints"]].head(1).itertuples():
                usual = grouping.usual("complaint_rate")
                reason = (
                    f"{group.complaint_rate:.0%} of its reviews complain, and {usual:.0%} of all."
                )
                return Step(f"Look at {grouping.by} {shortened(group.group, 40)}", reason, "groups")
        return None

    def _sample(self) -> Step | None:
        if self.analysis.estimate or not self.analysis.count:
            return None
        reason = "It measures what the models miss, for a rate that you can quote."
        return Step("Read a random sample", reason, "estimate")
