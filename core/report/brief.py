"""The first screen of Summary and the report: the finding, three answers and the next steps."""

from dataclasses import asdict, dataclass
from functools import cached_property
from html import escape
from itertools import islice
from typing import Any

import pandas as pd

from starlint.core.analysis.claims import Outcome
from starlint.core.analysis.incidents import Status
from starlint.core.analysis.replies import RECENT_DAYS
from starlint.core.analysis.summary import Analysis
from starlint.core.reviews import ParseReport
from starlint.core.verdicts.log import MISMATCH, RIGHT, cause_title
from starlint.core.wording import counted, share, shortened, signed, without_flags

from .claims import QUOTE_LENGTHS, incident_headline, no_step, say, step_headline
from .replies import URGENT_MEANS

# A smaller cost of a theme would be shown as 0.00.
_LEAST_IMPACT = 0.005
# As many steps as fit side by side.
_MOST_STEPS = 3
# A quote is chosen among this many of the strongest cases.
_QUOTED_FROM = 20


@dataclass(frozen=True)
class Answer:
    """One number for a question, the sentence behind it, and the `page` that has more."""

    question: str
    number: str
    sentence: str
    link: str
    page: str
    theme: str = ""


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
    """The first screen's sentences."""

    analysis: Analysis

    @property
    def headline(self) -> str:
        """How many ratings contradict their text."""
        if not self.analysis.summary:
            return "The models are still reading. The count will be here when they are done."
        total, confirmed = len(self.analysis.reviews), int(self.analysis.reviews["confirmed"].sum())
        reviews, count = counted(total, "review"), self.analysis.count
        if self.analysis.estimate:
            most = round(self.analysis.estimate.unclear_as_mismatch.high * total)
            how = "An estimated " if self.analysis.estimate.read < total else ""
            how = "At least " if how and count == confirmed else how
        else:
            most = self.analysis.expected.high
            how = "About " if count > confirmed else "At least "
        if count:
            return (
                f"{how}{count:,} of {reviews} ({share(count, total)}) "
                f"{'has' if count == 1 else 'have'} a rating that contradicts the text."
            )
        if self.analysis.has_doubts or (self.analysis.estimate and most):
            return (
                f"Few ratings, if any, contradict their text: up to {max(most, 1):,} of {reviews}."
            )
        unread = self.analysis.reviews["unread"].sum()
        if unread == total:
            return f"No model could read these {reviews}, so their ratings were not judged."
        among = f"the {counted(total - unread, 'review')} that could be read" if unread else reviews
        return f"No rating seems to contradict its text among {among}."

    @property
    def basis(self) -> str:
        """Where the headline's number comes from, and why the suspects are another number."""
        analysis, expected = self.analysis, self.analysis.expected
        if analysis.estimate:
            return analysis.estimate.sentence
        if not expected.high:
            return ""
        read = analysis.reviews["verdict"].isin([MISMATCH, RIGHT]).any()
        source = ", corrected by the verdicts" if read else ""
        sentence = (
            f"The count is the sum of every review's chance of being a mismatch{source}, "
            f"and could be {expected.low:,} to {expected.high:,}."
        )
        if (suspects := len(analysis.suspects)) and suspects != analysis.count:
            sentence += f" Triage begins with the {suspects:,} whose chance is over half."
        return sentence

    @property
    def mismatches(self) -> str:
        """All that stands behind the headline. Nothing is counted while the models are reading."""
        if not self.analysis.summary:
            return ""
        return " ".join(filter(None, [self.directions, self.basis, self.standing, self.causes]))

    @property
    def standing(self) -> str:
        """How far people have got with checking the headline."""
        verdicts = self.analysis.suspects["verdict"]
        read, confirmed = (verdicts != "").sum(), self.analysis.suspects["confirmed"].sum()
        cleared = (verdicts == RIGHT).sum()
        if read:
            doubtful = read - confirmed - cleared
            sentence = (
                f"People have read {read:,} of the suspects: {confirmed:,} confirmed, "
                f"{cleared:,} cleared{f', {doubtful:,} unclear or disputed' * bool(doubtful)}."
            )
        else:
            sentence = "Nobody has checked a suspect yet." if len(verdicts) else ""
        if missed := self.analysis.reviews["confirmed"].sum() - confirmed:
            sentence += f" People confirmed {counted(missed, 'review')} that the models had passed."
        return sentence.strip()

    @cached_property
    def answers(self) -> list[Answer]:
        """Those that the file has a number for."""
        return list(filter(None, (self._trust(), self._hurt(), self._change())))

    def _trust(self) -> Answer:
        average, question = self.analysis.average, "Can the rating be trusted?"
        published = f"{average.published:.2f}"
        if not self.analysis.summary:
            sentence = "That is the average as published. The first suspects can be read already."
            return Answer(question, published, sentence, "Triage", "triage")
        if self.analysis.reviews["unread"].all():
            sentence = "That is the average as published. No model could check it."
            return Answer(question, published, sentence, "Estimate", "estimate")
        verdict = {Outcome.SAME: "Yes", Outcome.UNKNOWN: "Perhaps"}.get(average.outcome, "No")
        return Answer(question, f"{verdict}: {published}", say(average), "Estimate", "estimate")

    def _hurt(self) -> Answer | None:
        if (theme := self._worst_theme) is None:
            return None
        name, size = theme["name"], f"about {counted(theme['reviews'], 'review')}"
        size += f" ({theme['low']:,} to {theme['high']:,})"
        sentence = f"That is what “{name}” costs the average. It comes up in {size}."
        scale = self.analysis.scale
        unit = "stars" if scale.high == 5 else "points"
        number = f"{signed(-theme['impact'] * scale.direction)} {unit}"
        if theme["impact"] < _LEAST_IMPACT:
            number = counted(theme["reviews"], "review")
            sentence = f"“{name}” comes up in {size}. No theme costs a hundredth of a star."
        return Answer("What hurts most?", number, sentence, "Themes", "themes", name)

    def _change(self) -> Answer | None:
        timeline = self.analysis.timeline
        incidents, steps = timeline.incidents, timeline.steps
        claim = steps[0].difference if steps else None
        moved = claim if claim and steps[0].lasts and not claim.by_mix else None
        if incidents and (incidents[0].status != Status.OVER or not moved):
            number, sentence = counted(len(incidents), "incident"), incident_headline(incidents[0])
            if moved:
                was, now = moved.reference, moved.value
                sentence += f" The average also stepped from {was:.2f} to {now:.2f}."
        elif moved:
            past = f" {counted(len(incidents), 'incident')} came and went." * bool(incidents)
            number, sentence = signed(moved.value - moved.reference), step_headline(timeline) + past
        elif claim:
            number = "Nothing sure" if claim.by_mix else "A passing swing"
            sentence = step_headline(timeline)
        elif timeline.has_dates and self.analysis.summary:
            number, sentence = "Nothing sure", no_step(timeline)
        else:
            return None
        return Answer("What changed?", number, sentence, "Timeline", "timeline")

    @cached_property
    def _worst_theme(self) -> pd.Series | None:
        themes = self.analysis.themes.query("reviews > 0")
        return themes.loc[themes["impact"].idxmax()] if len(themes) else None

    @property
    def causes(self) -> str:
        """Why the confirmed mismatches happened, where auditors said."""
        given = self.analysis.reviews.loc[self.analysis.reviews["confirmed"], "cause"]
        counts = given[given != ""].map(cause_title).value_counts()
        listed = ", ".join(f"{cause.lower()} ({count:,})" for cause, count in counts.items())
        return f"Causes that people gave: {listed}." if listed else ""

    @property
    def notes(self) -> list[str]:
        notes = list(map(without_flags, self.analysis.notes))
        if skipped := self.analysis.reading.skipped:
            reasons = ", ".join(f"{reason} ({count:,})" for reason, count in skipped.items())
            left_out = sum(skipped.values())
            rows = self.analysis.reading.rows
            note = f"Rows not audited: {left_out:,} of {rows:,}. Reasons: {reasons}."
            if not self.analysis.ratings["audited"].all():
                note += " Those that have a rating still count in the averages."
            notes.append(note)
        if repeats := self.analysis.timeline.repeats:
            notes.append(
                f"Rows that repeat another: {repeats:,}. They count in the average and the themes' "
                "sizes, but not in the timeline, groups, comparisons or replies."
            )
        return notes

    def one_line(self, text: str) -> str:
        """A review's text with dashes after the lines that came from other columns."""
        return text.replace("\n", " — ", len(self.analysis.reading.text_columns) - 1)

    @property
    def directions(self) -> str:
        """The headline's count by direction, and whether the two cancel."""
        average, count = self.analysis.average, self.analysis.count
        if not count or not (both := average.complaints + average.praise):
            return ""
        exact = count == self.analysis.reviews["confirmed"].sum()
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
        subject = "It is" if count == 1 else "They are" if exact else "They are about"
        sentence = f"{subject} {' and '.join(parts)}."
        if average.cancel:
            return f"{sentence} The two largely cancel."
        unbalanced = len(parts) > 1 and average.outcome in (Outcome.HIGHER, Outcome.LOWER)
        return sentence + " They don't cancel." * unbalanced

    @cached_property
    def quotes(self) -> list[Quote]:
        """One from each direction: confirmed if there is one, and short enough to read at once."""
        reviews, name, quotes = self.analysis.reviews, self.analysis.scale.name, []
        for polarity, reads in ((1, "a complaint"), (-1, "praise")):
            flagged = reviews[reviews["flagged"] & (reviews["polarity"] == polarity)]
            best = flagged[flagged["confirmed"]] if flagged["confirmed"].any() else flagged
            best = best.head(_QUOTED_FROM)
            fitting = best[best["text"].str.len().between(*QUOTE_LENGTHS)]
            for review in (fitting if len(fitting) else best).head(1).itertuples():
                verb = "confirmed as" if review.confirmed else "but reads as"
                text = self.one_line(review.text)
                title = f"Rated {name(review.rating)}, {verb} {reads}"
                quotes.append(
                    Quote(title, shortened(text, QUOTE_LENGTHS[1]), review.file, review.row)
                )
        return quotes

    @cached_property
    def steps(self) -> list[Step]:
        steps = (self._fix, self._answer, self._check, self._look, self._sample)
        if not self.analysis.summary:
            return []
        return list(islice(filter(None, (step() for step in steps)), _MOST_STEPS))

    def describe(self) -> dict[str, Any]:
        return {
            "finding": " ".join(
                filter(
                    None,
                    [self.headline, self.directions, self.basis, self.answers[0].sentence],
                )
            ),
            "answers": {answer.question: answer.sentence for answer in self.answers},
            "quotes": list(map(asdict, self.quotes)),
            "next_steps": [f"{step.action}. {step.reason}" for step in self.steps],
        }

    def _fix(self) -> Step | None:
        """An incident that is not over, or else the theme that hurts most."""
        for incident in self.analysis.timeline.incidents[:1]:
            if incident.status != Status.OVER:
                reason = (
                    f"{counted(len(incident.members), 'review')} so far, with no sign of an end."
                )
                return Step(f"Look into “{incident.name}”", reason, "timeline")
        if (theme := self._worst_theme) is None:
            return None
        reason = "Of all themes, mending it would gain most."
        return Step(f"Look into “{theme['name']}”", reason, "themes", theme["name"])

    def _answer(self) -> Step | None:
        """The urgent among the recent, or else the recent, or else all."""
        waiting = self.analysis.waiting
        dated = waiting["date"].notna().any()
        recent = waiting[waiting["recent"]] if dated else waiting
        if recent.empty:
            return None
        when = f" from the export's last {RECENT_DAYS} days" * bool(dated)
        if urgent := recent["urgent"].sum():
            reason = f"Unanswered reviews{when}, {URGENT_MEANS}."
            return Step(f"Answer {counted(urgent, 'urgent review')}", reason, "replies")
        reason = f"Unanswered complaints and calls for help{when}."
        return Step(f"Answer {counted(len(recent), 'customer')}", reason, "replies")

    def _check(self) -> Step | None:
        if not (self.analysis.suspects["verdict"] == "").any():
            return None
        reason = "Only a person's verdict confirms a mismatch, or corrects a rating."
        return Step("Check the suspects", reason, "triage")

    def _look(self) -> Step | None:
        for grouping in self.analysis.groupings:
            for group in grouping.notable[grouping.notable["more_complaints"]].head(1).itertuples():
                claim = grouping.claim(group.Index)
                reason = f"{claim.value:.0%} complain there, and {claim.reference:.0%} elsewhere."
                return Step(f"Look at {grouping.by} {shortened(group.group, 40)}", reason, "groups")
        return None

    def _sample(self) -> Step | None:
        if self.analysis.estimate or not self.analysis.count:
            return None
        reason = "It measures what the models miss, for a rate that you can quote."
        return Step("Read a random sample", reason, "estimate")


def notebook_html(
    name: str, reading: ParseReport, effort: str, counts: pd.DataFrame | None, notes: list[str]
) -> str:
    """What a notebook shows for an audit. It quotes no review.

    Args:
        name: The audit's name.
        reading: How its export was read.
        effort: The effort that it ran with.
        counts: Those of `CheckedFindings`, or None while the queue is unfinished.
        notes: The audit's notes.
    """
    facts = f"{counted(reading.usable_rows, 'review')}, {effort} effort"
    if skipped := reading.rows - reading.usable_rows:
        facts += f", {counted(skipped, 'row')} skipped"
    heading = f"<p><b>Audit of {escape(name)}</b>: {facts}.</p>"
    if counts is None:
        return f"{heading}<p>Its queue is not finished. Run it again to resume.</p>"
    numbers = counts[["reviews", "confirmed", "cleared"]].astype("str")
    table = numbers.assign(remark=counts["remark"]).rename_axis(None).to_html(na_rep="–", border=0)
    return heading + table + "".join(f"<p>{escape(note)}</p>" for note in notes)
