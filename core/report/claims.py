"""Every claim in words. A sentence says no more than the claim's evidence bears out."""

from dataclasses import dataclass
from functools import singledispatch
from typing import Any

import pandas as pd

from starlint.core.analysis.average import Average
from starlint.core.analysis.claims import Difference, Outcome
from starlint.core.analysis.incidents import Incident, Status
from starlint.core.analysis.timeline import BusySpell, Carrier, Step, Timeline
from starlint.core.wording import counted, day_name, days_name, shortened

FIGURE_TITLES = {
    "published_average": "Average as published",
    "implied_average": "Average that the texts imply",
    "complaint_rate": "Complaints",
    "mismatch_rate": "Suspects",
    "hidden_complaint_rate": "Complaints under good ratings",
    "hidden_praise_rate": "Praise under poor ratings",
}
STATUSES = {Status.OVER: "Over", Status.ONGOING: "Going on", Status.UNKNOWN: "May be over"}
_TRENDS = {
    "rising": "It is rising.",
    "falling": "It is falling.",
    "surged": "It surged for a time; the timeline has the dates.",
    "steady": "It is steady.",
    "unclear": "The file can't tell whether it is rising or falling.",
}
# In characters: a shorter quote says little, and a longer one is not read.
QUOTE_LENGTHS = (25, 200)
_QUOTES = 2
_CARRIERS: dict[Carrier | None, str] = {
    Carrier.NO_TEXT: ", mostly through ratings without a text",
    Carrier.SUSPECTS: ", mostly through ratings that seem to contradict their text",
}
# The days that "around" may be off by, for a date and for a month.
_AROUND = (14, 31)
_BY_MIX = ", perhaps only because the mix of products or sources changed"


@dataclass(frozen=True)
class Claim:
    """One of an audit's conclusions: its `kind`, its `sentence`, and the `evidence` for it."""

    kind: str
    sentence: str
    evidence: Any


@singledispatch
def say(claim: object) -> str:
    """The sentence for an `Average`, a `Difference`, a `Step`, an `Incident` or a `BusySpell`."""
    raise TypeError(f"No sentence for {type(claim).__name__}.")


@say.register
def _(average: Average) -> str:
    published, implied, low, high = (
        f"{value:.2f}" for value in (average.published, average.implied, average.low, average.high)
    )
    imply = f"the texts imply {implied}" + f" ({low} to {high})" * (low != high)
    if average.outcome == Outcome.SAME:
        return f"The average rating of {published} stands, to within {average.margin:g}: {imply}."
    if average.outcome == Outcome.UNKNOWN:
        return f"The file can't tell yet whether the average of {published} is off: {imply}."
    off = "low" if average.outcome == Outcome.HIGHER else "high"
    return f"The average rating of {published} is too {off}: {imply}."


@say.register
def _(claim: Difference) -> str:
    title = FIGURE_TITLES.get(claim.subject, f"“{claim.subject}”")
    was, now = (figure_text(value, claim.is_share) for value in (claim.reference, claim.value))
    if claim.stands:
        verb = "rose" if claim.outcome == Outcome.HIGHER else "fell"
        ending = " of reviews" * claim.is_share + _BY_MIX * claim.by_mix
        return f"{title} {verb} from {was} to {now}{ending}."
    if claim.outcome == Outcome.SAME:
        margin = figure_text(claim.margin, claim.is_share)
        return f"{title} held, to within {margin}: {was}, then {now}."
    return f"{title} went from {was} to {now}, but the file can't tell whether that is a change."


@say.register
def _(step: Step) -> str:
    claim = step.difference
    verb = "rose" if claim.outcome == Outcome.HIGHER else "fell"
    when = f"Around {day_name(step.day, step.monthly)}"
    if max(step.day - step.earliest, step.latest - step.day).days > _AROUND[step.monthly]:
        first, last = (day_name(day, step.monthly) for day in (step.earliest, step.latest))
        when = f"Between {first.removesuffix(f' {step.latest.year}')} and {last}"
    return (
        f"{when} the average {verb} from {claim.reference:.2f} "
        f"({counted(claim.reference_size, 'rating')}) to {claim.value:.2f} ({claim.size:,})"
        f"{_CARRIERS.get(step.carrier, _BY_MIX * claim.by_mix)}."
    )


@say.register
def _(incident: Incident) -> str:
    return f"{incident_title(incident)} surged {_when(incident)}: {incident_evidence(incident)}"


@say.register
def _(spell: BusySpell) -> str:
    claim = spell.difference
    about = "No subject stands out in them"
    if 2 * spell.newcomers > len(spell.records):
        about = (
            f"{spell.newcomers:,} of them are of products or sources that the file has only after "
            f"{day_name(spell.since)}"
        )
    elif spell.about:
        about = f"{spell.raising:,} of them speak of “{spell.about}”"
    return (
        f"{counted(len(spell.records), 'rating')} came {days_name(spell.start, spell.end)}, "
        f"against {_expected(spell.expected)}. Their average was {claim.value:.2f}, and that of "
        f"the weeks around them {claim.reference:.2f}. {about}."
    )


def incident_title(incident: Incident) -> str:
    title = f"“{incident.name}”" if incident.is_theme else f"The wording “{incident.name}”"
    also = ", ".join(f"“{subject}”" for subject in incident.also)
    return f"{title} (with {also})" if also else title


def incident_place(incident: Incident) -> str:
    """Its dates, its product and its version."""
    when = _when(incident)
    return when[:1].upper() + when[1:]


def incident_evidence(incident: Incident) -> str:
    """Its size, its cost, and whether it is over."""
    sentence = (
        f"{len(incident.members):,} of {counted(incident.among, 'review')}, against "
        f"{_expected(incident.expected)}."
    )
    if not incident.is_costly:
        sentence += " Their ratings are no worse than usual."
    elif abs(change := incident.rating_change) >= 0.005:
        whose = "that version's" if incident.in_version else "that period's"
        sentence += (
            f" It {'lowered' if change < 0 else 'raised'} {whose} average by {abs(change):.2f}."
        )
    if incident.by_mix:
        sentence += " It came with a product or source that may always have had it."
    found, size = incident.since
    since = f"{f'{found:,}' if found else 'none'} of the next {counted(size, 'review')}"
    if incident.status == Status.OVER:
        return f"{sentence} It is over: {since} {'raises' if found < 2 else 'raise'} it."
    if incident.status == Status.ONGOING:
        return f"{sentence} It is still going on."
    return f"{sentence} The file can't tell whether it is over."


def incident_quotes(timeline: Timeline, incident: Incident) -> list[tuple[str, str]]:
    """A few of its reviews, each with a title: the closest that can be read at once."""
    reviews = timeline.reviews.loc[incident.members[:100]].drop_duplicates("text")
    awkward = ~reviews["text"].str.len().between(*QUOTE_LENGTHS)
    chosen = reviews.loc[awkward.sort_values(kind="stable").index[:_QUOTES]]
    return [
        (_quote_title(line, timeline), shortened(line.text.replace("\n", " — ", 1), 280))
        for line in chosen.itertuples()
    ]


def timeline_claims(timeline: Timeline) -> list[Claim]:
    """The events, as a reader should meet them: incidents, steps and busy spells."""
    kinds: dict[str, list[Any]] = {
        "incident": timeline.incidents,
        "step": timeline.steps,
        "busy_spell": timeline.spells,
    }
    return [Claim(kind, say(each), each) for kind, events in kinds.items() for each in events]


def timeline_headline(timeline: Timeline) -> str:
    """What to know first: the leading incident, and the leading step of the average."""
    steps = [step_headline(timeline)] if timeline.steps else []
    if not timeline.incidents:
        return steps[0] if steps else f"No incident was found. {no_step(timeline)}"
    return " ".join([incident_headline(timeline.incidents[0]), *steps])


def step_headline(timeline: Timeline) -> str:
    """The first of the steps, and the level of today if later ones have changed it."""
    first, last = timeline.steps[0], max(timeline.steps, key=lambda step: step.day)
    since = f" Since about {day_name(last.day, last.monthly)} it is {last.difference.value:.2f}."
    return say(first) + since * (last is not first)


def incident_headline(incident: Incident) -> str:
    """Its subject, its dates, and whether it is over."""
    ending = {Status.OVER: ", and is over", Status.ONGOING: ", and is still going on"}
    return f"{incident_title(incident)} surged {_when(incident)}{ending.get(incident.status, '')}."


def no_step(timeline: Timeline) -> str:
    """What it means that the average has no step."""
    if not timeline.has_dates:
        return "Without dates, the file can't tell what changed."
    claim = timeline.halves
    if claim.outcome == Outcome.SAME:
        return f"The average shows no step, and its two halves agree to within {claim.margin:g}."
    reach = max(abs(claim.low), abs(claim.high))
    if reach >= timeline.scale.high - timeline.scale.low:
        return "The file has too few ratings to tell whether the average moved."
    return f"No step in the average stands out, but the file can't rule out a drift of {reach:.1f}."


def repeats_note(timeline: Timeline) -> str:
    """How many rows the claims leave out, or ""."""
    rows = counted(timeline.repeats, "row")
    return f"Left out for repeating another: {rows}." * bool(timeline.repeats)


def trend_words(trend: str) -> str:
    """The sentence for a theme's `trend`; "" for a file without dates."""
    return _TRENDS.get(trend, "")


def figure_text(value: float, is_share: bool) -> str:
    return f"{value:.1%}" if is_share else f"{value:.2f}"


def _when(incident: Incident) -> str:
    dates = (
        "" if pd.isna(incident.start) else days_name(incident.start, incident.end, incident.monthly)
    )
    version = f"in version {shortened(incident.version, 40)}" * bool(incident.version)
    product = f"for {shortened(incident.product, 40)}" * bool(incident.product)
    mostly = " and ".join(filter(None, [product, version * (not incident.in_version)]))
    parts = (version * incident.in_version, dates, mostly and f"mostly {mostly}")
    return ", ".join(filter(None, parts))


def _expected(number: float) -> str:
    return "fewer than 1 expected" if number < 1 else f"{number:,.0f} expected"


def _quote_title(review: Any, timeline: Timeline) -> str:
    day = "" if pd.isna(review.date) else f", {day_name(review.date, timeline.calendar.is_monthly)}"
    return f"Rated {timeline.scale.name(review.rating)}{day}"
