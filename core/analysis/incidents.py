"""Incidents: a theme, or a wording too rare to be one, that surges in a window or a version."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np
import pandas as pd

from .changes import Calendar
from .mix import Mix
from .significance import p_of_more
from .subjects import (
    MOST_COMPLAINTS,
    SECOND_LEVEL,
    WORDING_SURGE,
    members_of,
    sharper_subjects,
    wordings,
)
from .surges import LEAST_REVIEWS, Surge, Window, find_surges, neighbourhood

# Levels for a whole file. Overlapping windows and Chernoff's bound make the correction many times
# too strict, so these were set on shuffled files (benchmarks/timeline.py --tuning).
_THEME_LEVEL = 0.3
_PART_LEVEL = 0.05
_WORDING_LEVEL = 0.4
_VERSION_LEVEL = 0.003
# An incident that reaches this near to the file's last day is going on.
_RECENT = pd.Timedelta(days=14)
# For the test that an incident is over.
_OVER_LEVEL = 0.05
# Times the usual number. A large file has many smaller real swings.
_THEME_SURGE = 2
# A wording that a larger share of the other complaints has is everyday language.
_EVERYDAY_SHARE = 0.08
_MOST_WORDINGS = 10_000
# Two incidents are one event if they share this much of the smaller one's reviews, and this much
# of all the reviews in their days.
_SHARED_REVIEWS = 0.2
_SHARED_DAYS = 1 / 3
# Over a longer time, different faults share their days and some reviews by chance.
_LONGEST_EVENT = pd.Timedelta(days=45)
# What a review with an incident's wording counts, beside the themes' scores.
_WORDING_SCORE = 2.0
# In place of none, to say how steep a surge is.
_LEAST_EXPECTED = 0.1
# A file's largest product has half of any incident's reviews by chance.
_NEARLY_ALL = 0.75


class Status(StrEnum):
    """Whether an incident is over. It is `UNKNOWN` if too few reviews have come since."""

    OVER = "over"
    ONGOING = "ongoing"
    UNKNOWN = "unknown"


@dataclass(frozen=True, eq=False)
class Incident:
    """A claim that one subject came up far more often than usual.

    Attributes:
        name: The theme, or the wording.
        is_theme: Which of the two.
        raising: All the reviews that raise it.
        members: Those in the window or version.
        among: How many reviews the window or version has.
        expected: How many of those would raise it at the usual rate.
        strength: The logarithm of how many times over it passes its search's level.
        start: The first day. NaT if the reviews have no dates.
        end: The last day.
        since: How many reviews raised it afterwards, up to any next wave, and of how many.
        status: Whether it is over.
        rating_change: What the reviews beyond the expected did to the average of all `among`,
            against rating as the neighbouring days or the other versions did.
        version: The version that most of its reviews have, or "".
        in_version: Whether it was found in that version, and not in a window.
        is_costly: Whether its `rating_change` is for the worse.
        also: The subjects that surged with it. All its numbers are of the reviews with any of them.
        product: The one that nearly all its reviews are of, if the file has several; or "".
        monthly: Whether the file knows only the months of its dates.
        by_mix: Whether it came with an origin that has too few other reviews to show it as new.
    """

    name: str
    is_theme: bool
    raising: pd.Index
    members: pd.Index
    among: int
    expected: float
    strength: float
    start: pd.Timestamp
    end: pd.Timestamp
    since: tuple[int, int]
    status: Status
    rating_change: float
    version: str = ""
    in_version: bool = False
    is_costly: bool = True
    also: tuple[str, ...] = ()
    product: str = ""
    monthly: bool = False
    by_mix: bool = False

    @property
    def subject(self) -> str:
        """What its reviews raise."""
        return " or ".join([self.name, *self.also])

    @property
    def excess(self) -> float:
        return len(self.members) - self.expected


def find_incidents(
    reviews: pd.DataFrame, themes: pd.DataFrame, parts: pd.DataFrame, versions: pd.Series
) -> list[Incident]:
    """Find every incident: those that are not over first, and then the largest.

    Args:
        reviews: As `Timeline` has them.
        themes: A line for each `review` and `subject`, with a `score` that is 1 for a member.
        parts: The same for the themes' parts.
        versions: The version of each review that has one.
    """
    calendar, subjects = Calendar(reviews["date"]), members_of(themes)
    found: list[Incident] = []
    surges = find_surges(calendar, parts, pd.Index(subjects["review"]), _PART_LEVEL, _THEME_SURGE)
    of_parts = _window_incidents(calendar, reviews, parts, surges, True)
    for incident in sorted([*theme_incidents(calendar, reviews, themes), *of_parts], key=_strength):
        others = [each for each in found if each.name != incident.name]
        found += [] if _is_known(incident, others) else [incident]
    for incident in sorted(_wording_incidents(reviews), key=_strength):
        if not _is_known(incident, found):
            incident = _as_theme(incident, calendar, reviews, subjects) or incident
            found += [] if _is_known(incident, found) else [incident]
    events = _events(found, calendar, reviews, pd.concat([themes, parts], ignore_index=True))
    found = [replace(each, version=_commonest(each.members, versions, 0.5)) for each in events]
    for incident in sorted(_version_incidents(reviews, subjects, versions), key=_strength):
        found += [] if _is_known(incident, found) else [incident]
    if (products := reviews["product"]).nunique() > 1:
        found = [replace(e, product=_commonest(e.members, products, _NEARLY_ALL)) for e in found]
    return sorted(found, key=lambda each: (each.status == Status.OVER, -each.excess))


def theme_incidents(
    calendar: Calendar, reviews: pd.DataFrame, themes: pd.DataFrame
) -> list[Incident]:
    """The incidents of `themes` in the windows of the `calendar` of some `reviews`."""
    themed = pd.Index(members_of(themes)["review"])
    surges = find_surges(calendar, themes, themed, _THEME_LEVEL, _THEME_SURGE)
    return list(_window_incidents(calendar, reviews, themes, surges, True))


def _events(
    found: list[Incident], calendar: Calendar, reviews: pd.DataFrame, scores: pd.DataFrame
) -> Iterator[Incident]:
    """Joins the incidents that are sides of one event, and adds its sharpest further subject.

    The event is searched for again as one subject, so all its reviews date it and count once.
    """
    left, lines = sorted(found, key=_strength), members_of(scores)
    themed = pd.Index(lines["review"].unique())
    while left:
        lead, *left = left
        if lead.end - lead.start > _LONGEST_EVENT:
            yield lead
            continue
        sides = [each for each in left if _are_sides(lead, each, calendar)]
        steepness = len(lead.members) / max(lead.expected, _LEAST_EXPECTED)
        inside = _days_of(lead, calendar)
        sharper = sharper_subjects(lead.name, lead.members, steepness, lines, inside)[:1]
        names = list(dict.fromkeys([*(each.name for each in (lead, *sides)), *sharper]))
        if len(names) > 1:
            own = _as_one(scores, names, [each for each in (lead, *sides) if not each.is_theme])
            surges = find_surges(calendar, own, themed, _THEME_LEVEL, _THEME_SURGE)
            waves = _window_incidents(calendar, reviews, own, surges, lead.is_theme)
            if event := next((each for each in waves if _are_sides(lead, each, calendar)), None):
                lead = replace(event, also=tuple(names[1:]))
                left = [each for each in left if each not in sides]
        yield lead


def _as_one(scores: pd.DataFrame, names: list[str], worded: list[Incident]) -> pd.DataFrame:
    """Each review's best score for these subjects and wordings, under the first of the `names`."""
    own = scores[scores["subject"].isin(names)].set_index("review")["score"]
    own = pd.concat([own, *(pd.Series(_WORDING_SCORE, each.raising) for each in worded)])
    best = own.groupby(level=0).max().rename_axis("review")
    return best.reset_index(name="score").assign(subject=names[0])


def _days_of(incident: Incident, calendar: Calendar) -> pd.Series:
    """Whether each dated review is from the incident's days."""
    first, last = calendar.days.searchsorted(np.array([incident.start, incident.end], "M8[D]"))
    return calendar.day_of.between(first, last)


def _are_sides(one: Incident, other: Incident, calendar: Calendar) -> bool:
    """Whether two incidents have much the same days, and share some of their reviews."""
    fewer = min(len(one.members), len(other.members))
    if len(one.members.intersection(other.members)) < _SHARED_REVIEWS * fewer:
        return False
    days = _days_of(one, calendar), _days_of(other, calendar)
    return bool((days[0] & days[1]).sum() >= _SHARED_DAYS * (days[0] | days[1]).sum())


def _strength(incident: Incident) -> tuple[float, int]:
    """Of two wordings that the same reviews have, the longer says more."""
    return -incident.strength, -len(incident.name)


def _is_known(incident: Incident, known: list[Incident]) -> bool:
    """Whether most of its reviews are in one of the known, or most of one's reviews in it."""
    return any(
        2 * len(incident.members.intersection(other.members))
        >= min(len(incident.members), len(other.members))
        for other in known
    )


def _window_incidents(
    calendar: Calendar,
    reviews: pd.DataFrame,
    scores: pd.DataFrame,
    surges: Iterable[Surge],
    is_theme: bool,
) -> Iterator[Incident]:
    for surge in surges:
        lines = members_of(scores[scores["subject"] == surge.subject])
        raising = pd.Index(lines["review"][lines["review"].isin(calendar.day_of.index)])
        for window in surge.waves:
            if found := _in_window(surge, window, is_theme, raising, calendar, reviews):
                yield found


def _in_window(
    surge: Surge,
    window: Window,
    is_theme: bool,
    raising: pd.Index,
    calendar: Calendar,
    reviews: pd.DataFrame,
) -> Incident | None:
    """The incident of the reviews `raising` a subject, unless neighbours or origins explain it."""
    first, end = window
    counts = np.bincount(calendar.day_of[raising], minlength=len(calendar.days))
    sizes = calendar.sizes.copy()
    found, size = counts[first:end].sum(), sizes[first:end].sum()
    for wave in surge.waves:
        counts[slice(*wave)], sizes[slice(*wave)] = 0, 0
    near = slice(*neighbourhood(calendar.sizes, first, end))
    beside = (counts[near].sum(), sizes[near].sum())
    expected = size * max(counts.sum() / max(sizes.sum(), 1), beside[0] / max(beside[1], 1))
    if found < _THEME_SURGE * expected or p_of_more(found, size, *beside) > SECOND_LEVEL:
        return None
    inside, origins = calendar.day_of.between(first, end - 1), reviews["origin"]
    origins, raises = origins.reindex(inside.index), inside.index.isin(raising)
    expected, by_mix = _allowing_for_mix(expected, Mix(origins, inside), raises)
    if found < _THEME_SURGE * expected:
        return None
    among, last = inside.index[inside], calendar.day(end - 1)
    after = slice(end, min((wave[0] for wave in surge.waves if wave[0] >= end), default=None))
    members, since = (
        raising[raising.isin(among)],
        (int(counts[after].sum()), int(sizes[after].sum())),
    )
    status = _status(found, size, expected, since, calendar.day(-1) - last)
    later = calendar.day_of.between(end, after.stop or np.inf, "left")
    usual = calendar.reviews_in(int(near.start), int(near.stop)).difference(among)
    return Incident(
        surge.subject,
        is_theme,
        raising,
        members,
        int(size),
        float(expected),
        surge.waves[window],
        calendar.day(first),
        last,
        since,
        _unless_by_mix(status, origins, raises, inside, later),
        _rating_change(reviews["rating"][members], reviews["rating"][usual], expected, size),
        by_mix=by_mix,
    )


def _allowing_for_mix(expected: float, mix: Mix, raises: np.ndarray) -> tuple[float, bool]:
    """The number expected inside a `mix`, and whether the origins may explain all who raise it.

    If they may, the number is infinite, but for a new product in trouble: that is news, though it
    has no past to differ from.
    """
    if not mix.differs:
        return expected, False
    if not mix.explains(raises):
        return max(expected, mix.expected(raises)), False
    return expected if mix.has_troubled_newcomer(raises) else np.inf, True


def _unless_by_mix(
    status: Status, origins: pd.Series, raises: np.ndarray, during: pd.Series, later: pd.Series
) -> Status:
    """An incident is not shown to be over by `later` reviews of other origins. All are marks."""
    both = (during | later).to_numpy()
    ended_by_mix = status == Status.OVER and Mix(origins[both], during[both]).explains(raises[both])
    return Status.UNKNOWN if ended_by_mix else status


def _status(
    found: int, size: int, expected: float, since: tuple[int, int], quiet: pd.Timedelta
) -> Status:
    """It is over if the rate has surely fallen, and to nearer the usual than its own."""
    nearer_usual = since[0] * size < since[1] * (found + expected) / 2
    if nearer_usual and p_of_more(found, size, *since) < _OVER_LEVEL:
        return Status.OVER
    return Status.ONGOING if quiet <= _RECENT or (since[0] and not nearer_usual) else Status.UNKNOWN


def _rating_change(members: pd.Series, usual: pd.Series, expected: float, size: int) -> float:
    """The average of `size` ratings, less what it would be had the unexpected been `usual` ones."""
    return float((members.mean() - usual.mean()) * (len(members) - expected) / size)


def _wording_incidents(reviews: pd.DataFrame) -> Iterator[Incident]:
    """Those whose wording is rare, and surges by more than the complaints' length and number.

    A copied text counts once, as does one author's habit, and products' names not at all.
    """
    latest = reviews.loc[reviews["complaint"], "date"].dropna().nlargest(MOST_COMPLAINTS)
    if latest.empty:
        return
    words = wordings(reviews["text"][latest.index[::-1]].drop_duplicates())
    products = wordings(reviews["product"].drop_duplicates().head(_MOST_WORDINGS))
    words = words[~words["subject"].isin(products["subject"].unique())]
    words = words[~words.assign(review=words["review"].map(reviews["author"])).duplicated()]
    dates = reviews["date"]
    calendar = Calendar(dates[dates >= latest.min()] if len(latest) == MOST_COMPLAINTS else dates)
    lengths = words["review"].value_counts()
    days = dates[lengths.index].dt.normalize()
    words = words.assign(score=1)
    surges = find_surges(calendar, words, pd.Index([]), _WORDING_LEVEL, WORDING_SURGE)
    for incident in _window_incidents(calendar, reviews, words, surges, False):
        inside, found = days.between(incident.start, incident.end), len(incident.members)
        rest = len(incident.raising) - found
        steep = found * lengths[~inside].sum() >= WORDING_SURGE * rest * lengths[inside].sum()
        if steep and rest <= _EVERYDAY_SHARE * (~inside).sum():
            yield incident


def _as_theme(
    incident: Incident, calendar: Calendar, reviews: pd.DataFrame, subjects: pd.DataFrame
) -> Incident | None:
    """A wording's incident as that of the theme of most of its reviews, if that surged with it."""
    subjects = subjects[subjects["review"].isin(calendar.day_of.index)]
    raised = subjects.loc[subjects["review"].isin(incident.members), "subject"].value_counts()
    if raised.empty or 2 * raised.iloc[0] < len(incident.members):
        return None
    name, days = raised.index[0], calendar.day_of[incident.members]
    raising = pd.Index(subjects.loc[subjects["subject"] == name, "review"])
    window = (int(days.min()), int(days.max()) + 1)
    found = _in_window(
        Surge(name, {window: incident.strength}), window, True, raising, calendar, reviews
    )
    # A wording that alone makes up the theme's surge, and is rare in it, is the sharper name.
    return found if found and found.excess > incident.excess else None


def _commonest(members: pd.Index, labels: pd.Series, share: float) -> str:
    """The label that more than this `share` of the members have, or ""."""
    counts = labels.reindex(members).value_counts()
    return str(counts.index[0]) if len(counts) and counts.iloc[0] > share * len(members) else ""


def _version_incidents(
    reviews: pd.DataFrame, subjects: pd.DataFrame, versions: pd.Series
) -> Iterator[Incident]:
    """Themes that one version's reviews raise far more often than those of the others."""
    sizes, dates, ratings = versions.value_counts(), reviews["date"], reviews["rating"]
    lines = subjects.assign(version=subjects["review"].map(versions)).dropna()
    found = lines.groupby(["subject", "version"]).size()
    rest = found.groupby("subject").transform("sum") - found
    size = sizes[found.index.get_level_values("version")].to_numpy()
    others = sizes.sum() - size
    tests = pd.DataFrame({"size": size, "expected": size * rest / np.maximum(others, 1)})
    tests["p"] = p_of_more(found, size, rest, others)
    tried = max((sizes >= LEAST_REVIEWS).sum() * lines["subject"].nunique(), 1)
    steep = (found >= LEAST_REVIEWS) & (found >= _THEME_SURGE * tests["expected"])
    labels, days = versions.reindex(reviews.index).astype("category"), dates.dt.normalize()
    origins, known = reviews["origin"], labels.notna().to_numpy()
    for line in tests[steep & (tests["p"] < _VERSION_LEVEL / tried)].itertuples():
        name, version = line.Index
        raising = pd.Index(subjects.loc[subjects["subject"] == name, "review"])
        inside, raises = labels == version, reviews.index.isin(raising)
        among, usual = reviews.index[inside], reviews.index[known & ~inside]
        members, mix = raising[raising.isin(among)], Mix(origins[known], inside[known])
        expected, by_mix = _allowing_for_mix(line.expected, mix, raises[known])
        if len(members) < _THEME_SURGE * expected:
            continue
        start, end = days[members].agg(["min", "max"])
        later = days > end
        since = (int(raises[later].sum()), int(later.sum()))
        status = _status(len(members), len(among), expected, since, dates.max() - end)
        yield Incident(
            name,
            True,
            raising,
            members,
            len(among),
            float(expected),
            float(np.log(_VERSION_LEVEL / tried) - np.log(max(line.p, np.finfo(float).tiny))),
            start,
            end,
            since,
            _unless_by_mix(status, origins, raises, inside, later),
            _rating_change(ratings[members], ratings[usual], expected, len(among)),
            str(version),
            in_version=True,
            by_mix=by_mix,
        )
