"""The reviews over time: what the rating did, what broke, and when many came at once."""

from dataclasses import dataclass, replace
from datetime import date
from enum import StrEnum
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.stats import binom

from starlint.core.reviews import Scale

from .changes import Calendar, between, change_points
from .claims import Difference, Outcome, compare_averages, compare_shares, settled
from .incidents import Incident, Status, find_incidents, theme_incidents
from .mix import Mix
from .subjects import telling_subject

INCIDENT_COLUMNS = [
    *("start", "end", "name", "reviews", "expected", "rating_change", "version"),
    *("status", "also", "product"),
]
PERIODS = {"D": "day", "W": "week", "M": "month", "Q": "quarter", "Y": "year"}
# As many bars as a chart of half a page holds.
_MOST_PERIODS = 40
# A chart across the page holds this many, and it opens on the finest period that gives no more.
_MOST_POINTS = 100
# Ten years of days, which a browser still draws at once.
_MOST_DRAWN = 3700
# A period with fewer ratings than this, as a rule, gives a line that is all noise.
_USUAL_PERIOD_SIZE = 15
# A version is taken as released when this share of its reviews are in, as testers come earlier.
_RELEASED_SHARE = 0.05
_LEAST_RELEASE_REVIEWS = 5
_MOST_RELEASES = 12
# A busy spell lasts this many days at most, and is held against this many on either side.
_LONGEST_SPELL = 30
_DAYS_AROUND = 45
# Real traffic swings by more than chance does, so a spell must also be this steep and this large.
_SPELL_SURGE = 3
_LEAST_SPELL = 20
_SPELL_LEVEL = 0.01
_MOST_SPELLS = 5
_DAY = pd.Timedelta(days=1)
# No level is drawn across a longer time without a rating.
_LONGEST_GAP = np.timedelta64(45, "D")
_TRENDS = {
    Outcome.HIGHER: "rising",
    Outcome.LOWER: "falling",
    Outcome.SAME: "steady",
    Outcome.UNKNOWN: "unclear",
}


class Carrier(StrEnum):
    """Ratings that can move the average while the texts say the same as before."""

    NO_TEXT = "no_text"
    SUSPECTS = "suspects"


@dataclass(frozen=True)
class Step:
    """A claim that the average moved on `day`, from one level to the next.

    Attributes:
        earliest: The first day on which it may have moved.
        latest: The last.
        lasts: Whether half of it is left between all that came before and all that came after.
        monthly: Whether the file knows only the months.
        carrier: The ratings without which less than half of it is left, if there are such.
    """

    day: pd.Timestamp
    difference: Difference
    earliest: pd.Timestamp
    latest: pd.Timestamp
    lasts: bool
    monthly: bool
    carrier: Carrier | None


@dataclass(frozen=True, eq=False)
class BusySpell:
    """A claim that far more ratings came from `start` to `end` than the `expected` number.

    Attributes:
        difference: Their average against that of the days around them.
        about: The theme or wording that sets them apart, or "".
        raising: How many of them have it.
        newcomers: How many have origins that the file lacks up to the day `since`.
    """

    start: pd.Timestamp
    end: pd.Timestamp
    records: pd.Index
    expected: float
    difference: Difference
    about: str
    raising: int
    newcomers: int
    since: pd.Timestamp


@dataclass(frozen=True, eq=False)
class Timeline:
    """An audit's events. People's verdicts on ratings don't change them.

    Attributes:
        scale: The file's scale.
        records: The `date`, `rating` and `origin` of every record that has a rating.
        reviews: Each review's `date`, `rating`, `origin`, masked `text` and `product`, whether it
            is a `complaint` and a `suspect`, and a number for its `author`.
        themes: A line for each `review` and `theme` that it raises, the closest first.
        scores: Each `review`'s `score` for each theme, as its `subject`, with the near misses.
        parts: The same for the members of the themes' parts.
        versions: The version of each review that has one.
        repeats: How many rows repeat another, and are not among the records.
    """

    scale: Scale
    records: pd.DataFrame
    reviews: pd.DataFrame
    themes: pd.DataFrame
    scores: pd.DataFrame
    parts: pd.DataFrame
    versions: pd.Series
    repeats: int = 0

    @cached_property
    def calendar(self) -> Calendar:
        return Calendar(self.records["date"])

    @property
    def has_dates(self) -> bool:
        return len(self.calendar.days) > 1

    @property
    def undated(self) -> int:
        return len(self.records) - len(self.calendar.day_of)

    @cached_property
    def incidents(self) -> list[Incident]:
        found = find_incidents(self.reviews, self.scores, self.parts, self.versions)
        better, monthly = self.scale.direction, self.calendar.is_monthly
        return [
            replace(each, is_costly=each.rating_change * better < 0, monthly=monthly)
            for each in found
        ]

    @property
    def incident_table(self) -> pd.DataFrame:
        """What `incidents.csv` holds."""
        lines = [
            (
                *("" if pd.isna(day) else f"{day:%Y-%m-%d}" for day in (each.start, each.end)),
                *(each.name, len(each.members), round(each.expected, 1)),
                *(
                    round(each.rating_change, 3),
                    each.version,
                    each.status.value,
                    "; ".join(each.also),
                    each.product,
                ),
            )
            for each in self.incidents
        ]
        return pd.DataFrame(lines, columns=INCIDENT_COLUMNS)

    @cached_property
    def steps(self) -> list[Step]:
        """The change points of the average, the strongest first of those that last."""
        if not self.has_dates:
            return []
        scale, calendar = self.scale, self.calendar
        values = (self.records["rating"] - scale.low) / (scale.high - scale.low)
        days, steps = change_points(calendar, values), []
        cuts = [0, *sorted(days), len(calendar.days)]
        for day, (earliest, latest) in days.items():
            first, _, end = cuts[cuts.index(day) - 1 :][:3]
            later, earlier = calendar.reviews_in(day, end), calendar.reviews_in(first, day)
            claim = replace(self._compare(later, earlier), stands=True)
            whole = self._across(calendar.day(day))
            lasts = (whole.value - whole.reference) / (claim.value - claim.reference) > 0.5
            span = calendar.day(earliest - 1) + _DAY, calendar.day(latest)
            carrier = self._carrier(later, earlier, claim.value - claim.reference)
            steps.append(Step(calendar.day(day), claim, *span, lasts, calendar.is_monthly, carrier))
        return sorted(steps, key=lambda step: (step.difference.by_mix, not step.lasts))

    @property
    def levels(self) -> pd.Series:
        """The average from the first day and from each step on, and again on the last day.

        It is NaN in a long gap between the ratings.
        """
        steps, calendar = sorted(self.steps, key=lambda step: step.day), self.calendar
        first = steps[0].difference.reference if steps else self.records.dropna()["rating"].mean()
        levels = [first, *(step.difference.value for step in steps)]
        known, days = pd.Series(levels, [calendar.day(0), *(s.day for s in steps)]), calendar.days
        gaps = np.flatnonzero(np.diff(days) > _LONGEST_GAP)
        points = known.index.union(days[[*gaps, *(gaps + 1), -1]])
        breaks = pd.Series(np.nan, days[gaps] + _DAY.to_numpy())
        return pd.concat([known.reindex(points, method="ffill"), breaks]).sort_index()

    @cached_property
    def usual_span(self) -> tuple[pd.Timestamp, pd.Timestamp]:
        """The first and the last day, but for strays that lie far from all the others."""
        dates, (low, high) = self.records["date"], _usual_ends(self.records["date"])
        reach = high - low + pd.Timedelta(days=_LONGEST_SPELL)
        near = dates[dates.between(low - reach, high + reach)]
        return near.min(), near.max()

    @cached_property
    def halves(self) -> Difference:
        """The later half against the earlier. Without `steps`, it says how large one could be."""
        return self._across(pd.Timestamp(middle_day(self.records["date"])))

    @cached_property
    def strongest_day(self) -> date | None:
        """Where to divide the file: at the step that parts it most, an incident, or the middle."""

        def parting(day: pd.Timestamp) -> float:
            claim = self._across(day)
            return abs(claim.value - claim.reference) / (claim.high - claim.low)

        if days := [step.day for step in self.steps if not step.difference.by_mix]:
            return max(days, key=parting).date()
        reviewed = self.reviews["date"]
        starts = (each.start.date() for each in self.incidents if each.start > reviewed.min())
        return next(starts, middle_day(reviewed))

    @cached_property
    def spells(self) -> list[BusySpell]:
        """The surges in volume, the largest first."""
        if not self.has_dates:
            return []
        calendar = self.calendar
        spells: list[BusySpell] = []
        (first, end, share), days = calendar.windows, calendar.days.astype(np.int64)
        since, until = days[first] - _DAYS_AROUND, days[end - 1] + 1 + _DAYS_AROUND
        since, until = np.maximum(since, days[0]), np.minimum(until, days[-1] + 1)
        before, after = np.searchsorted(days, [since, until])
        size, around = between(calendar.sizes, first, end), between(calendar.sizes, before, after)
        width = days[end - 1] + 1 - days[first]
        # A file may know months alone, or leave out weekends, so the days that it has count too.
        part = np.maximum(width / (until - since), (end - first) / (after - before))
        expected = (around - size) * part / np.maximum(1 - part, 1e-9)
        steep = (size >= _LEAST_SPELL) & (size >= _SPELL_SURGE * expected)
        sure = binom.sf(size - 1, around, part) < _SPELL_LEVEL * share
        found = np.flatnonzero(steep & sure & (width <= _LONGEST_SPELL))
        strength = size * np.log(size / np.maximum(expected, 1)) - size + expected
        found = found[np.argsort(-strength[found])]
        while len(found) and len(spells) < _MOST_SPELLS:
            at = found[0]
            inside = calendar.reviews_in(first[at], end[at])
            others = calendar.reviews_in(before[at], after[at]).difference(inside)
            about = telling_subject(self.reviews, self.scores, inside, others)
            ends = calendar.day(first[at]), calendar.day(end[at] - 1)
            new = self._newcomers(inside, before[at]), calendar.day(before[at])
            claim = self._compare(inside, others)
            spells.append(BusySpell(*ends, inside, float(expected[at]), claim, *about, *new))
            found = found[(end[found] < first[at]) | (first[found] > end[at])]
        return spells

    @cached_property
    def releases(self) -> pd.Series:
        """The day on which each of the larger versions came, but for those there from the start."""
        dates = self.reviews["date"].dropna()
        groups = dates.groupby(self.versions)
        sizes = groups.size().loc[lambda sizes: sizes >= _LEAST_RELEASE_REVIEWS]
        if len(sizes) < 2:
            return dates[:0]
        days = groups.quantile(_RELEASED_SHARE, interpolation="lower")[sizes.index].sort_values()[
            1:
        ]
        return days[days.index.isin(sizes[days.index].nlargest(_MOST_RELEASES).index)]

    @cached_property
    def periods(self) -> list[str]:
        """The codes of the `PERIODS` that can be drawn."""
        codes = "MQ" if self.calendar.is_monthly else "DWMQ"
        return [code for code in codes if 1 < self._period_count(code) <= _MOST_DRAWN] or [codes[0]]

    @property
    def usual_period(self) -> str:
        most = min(_MOST_POINTS, max(len(self.calendar.day_of) / _USUAL_PERIOD_SIZE, 8))
        return next((c for c in self.periods if self._period_count(c) <= most), self.periods[-1])

    @property
    def subjects(self) -> list[str]:
        """What can be followed over time: the incidents' subjects, and then the other themes."""
        themes = self.themes["theme"].value_counts().index
        return list(dict.fromkeys([*(incident.subject for incident in self.incidents), *themes]))

    def by_period(self, code: str, subject: str | None = None) -> pd.DataFrame:
        """Each period's `ratings`, their `average`, and the reviews `raising` a subject.

        Args:
            code: One of `periods`.
            subject: One of `subjects`. `share` is the part of the reviews that raise it.
        """
        dated = self.records.loc[self.calendar.day_of.index]
        marks = dated.assign(
            raising=dated.index.isin(self._raising(subject)),
            reviews=dated.index.isin(self.reviews.index),
        ).groupby(dated["date"].dt.to_period(code))
        table = marks["rating"].agg(ratings="size", average="mean")
        table = table.join(marks[["raising", "reviews"]].sum())
        return table.assign(share=table["raising"] / table["reviews"].clip(lower=1))

    def in_period(self, period: pd.Period, subject: str | None = None) -> pd.Index:
        """The reviews of one period or, with a `subject`, those of them that raise it."""
        inside = self.reviews.index[self.reviews["date"].dt.to_period(period.freq) == period]
        return inside if subject is None else inside.intersection(self._raising(subject))

    def with_text(self, records: pd.Index) -> pd.Index:
        """Those of the records that are reviews."""
        return records.intersection(self.reviews.index)

    def _carrier(self, later: pd.Index, earlier: pd.Index, change: float) -> Carrier | None:
        ratings = self.reviews["rating"]
        rests = {Carrier.NO_TEXT: ratings, Carrier.SUSPECTS: ratings[~self.reviews["suspect"]]}
        for carrier, rest in rests.items():
            if (rest.reindex(later).mean() - rest.reindex(earlier).mean()) / change < 0.5:
                return carrier
        return None

    def _newcomers(self, records: pd.Index, day: int) -> int:
        """How many of the records have origins without a rating up to a day of the calendar."""
        origins = self.records["origin"]
        return int((~origins[records].isin(origins[self.calendar.reviews_in(0, day + 1)])).sum())

    def _raising(self, subject: str | None) -> pd.Index:
        known = (incident.raising for incident in self.incidents if incident.subject == subject)
        return next(known, pd.Index(self.themes.loc[self.themes["theme"] == subject, "review"]))

    def _period_count(self, code: str) -> int:
        return len(pd.period_range(*self.usual_span, freq=code))

    def _across(self, day: pd.Timestamp) -> Difference:
        dates = self.records["date"]
        return self._compare(dates.index[dates >= day], dates.index[dates < day])

    def _compare(self, records: pd.Index, others: pd.Index) -> Difference:
        own, other = self.records.loc[records], self.records.loc[others]
        claim = compare_averages("published_average", own["rating"], other["rating"], self.scale)
        mix = Mix.of(own["origin"], other["origin"])
        return replace(claim, by_mix=mix.explains(np.append(own["rating"], other["rating"])))


def theme_trends(scores: pd.DataFrame, reviews: pd.DataFrame, names: pd.Index) -> np.ndarray | str:
    """Say of each theme whether it is rising, falling, steady or unclear, or has surged.

    A theme with an incident is rising until that is over. The others' shares of the later half of
    the reviews are held against those of the earlier half. Without dates, every trend is "".

    Args:
        scores: As `Timeline` has them.
        reviews: The `date`, `rating` and `origin` of each that has a date.
        names: The themes.
    """
    if (middle := middle_day(dates := reviews["date"])) is None:
        return ""
    later, members = dates >= pd.Timestamp(middle), scores[scores["score"] >= 1]
    half = members["review"].map(later)
    new, old = (members.loc[half == each, "subject"].value_counts() for each in (True, False))
    claims = settled(
        [
            compare_shares(name, new.get(name, 0), later.sum(), old.get(name, 0), (~later).sum())
            for name in names
        ]
    )
    trends = {claim.subject: _TRENDS[claim.outcome] for claim in claims}
    mix = Mix(reviews["origin"], later)
    for name in (claim.subject for claim in claims if claim.stands):
        if mix.explains(reviews.index.isin(members["review"][members["subject"] == name])):
            trends[name] = _TRENDS[Outcome.UNKNOWN]
    incidents = theme_incidents(Calendar(dates), reviews, scores)
    for incident in sorted(incidents, key=lambda incident: incident.end):
        trends[incident.name] = "rising" if incident.status == Status.ONGOING else "surged"
    return np.array([trends[name] for name in names], str)


def periods_of(dates: pd.Series) -> tuple[pd.Series, str]:
    """Each date's period, and what a period is called: the finest that gives few enough bars."""
    ends = _usual_ends(dates)
    fitting = (code for code in PERIODS if len(pd.period_range(*ends, freq=code)) <= _MOST_PERIODS)
    code = next(fitting, "Y")
    return dates.dt.to_period(code), PERIODS[code]


def middle_day(dates: pd.Series) -> date | None:
    """The day that halves the dates, or None if they are all of one day."""
    days, sizes = np.unique(dates.dropna().to_numpy().astype("datetime64[D]"), return_counts=True)
    if len(days) < 2:
        return None
    return days[1 + np.abs(sizes.cumsum()[:-1] - sizes.sum() / 2).argmin()].item()


def _usual_ends(dates: pd.Series) -> pd.Series:
    """A stray date, such as 1970 for "unknown", should not turn a month's reviews into one bar."""
    return dates.dropna().quantile([0.01, 0.99], interpolation="nearest")
