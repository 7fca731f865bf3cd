"""Incidents: a theme, or a wording too rare to be one, that surges in a window or a version."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import coo_array

from .changes import Calendar, Days, between
from .significance import log_likelihood_ratio, p_of_more

# Bonferroni levels for a whole file. Overlapping windows and whole counts make that correction
# several times too strict, so these were set on shuffled files (benchmarks/timeline.py --tuning).
_THEME_LEVEL = 0.05
_PART_LEVEL = 0.03
_WORDING_LEVEL = 0.03
_VERSION_LEVEL = 0.01
# For a further test of what has already stood out in the whole search.
_SECOND_LEVEL = 0.001
# For the test that an incident is over.
_OVER_LEVEL = 0.05
# A handful of reviews is an anecdote, however unlikely.
_LEAST_REVIEWS = 5
# Times the usual number. A large file has many smaller real swings.
_THEME_SURGE = 2
# Times the number that the window's complaints explain, as any word rises a little with them.
_WORDING_SURGE = 4
# A wording that a larger share of the other complaints has is everyday language.
_EVERYDAY_SHARE = 0.08
# A window is also held against this many reviews on either side, or as many as it has itself.
_LEAST_NEIGHBOURS = 200
# An incident that reaches this near to the file's last day is going on.
_RECENT = pd.Timedelta(days=14)
# A window within another stands for itself at this level, if the rest is this many times larger.
_SHARP_LEVEL = 0.002
_SHARPER = 2
# "Add money" names an incident in place of "Money" if it has this share of that one's surplus…
_MUCH_OF_SURPLUS = 0.45
# …and is this many times as steep.
_STEEPER = 1.2
# In days. An incident must stand out within so long a window, which a slow drift does not.
_LONGEST = 150
# In log-likelihood for each e-fold of length, so that a stray review doesn't stretch a window.
_LENGTH_PENALTY = 2.0
# Of one subject. More are a level that swings.
_MOST_WAVES = 4
# Wordings are sought in this many of the latest complaints, which takes a few seconds.
_MOST_COMPLAINTS = 30_000
_MOST_WORDINGS = 10_000
# Characters of a text that are searched for wordings. A complaint has named its subject by then.
_READ = 600
# Only this many of the subjects that surge are followed up, the strongest first.
_MOST_SURGING = 60
# Subjects that are scanned at once, to bound the memory.
_BATCH = 200
# A window's exact p-value is worked out if its likelihood ratio is within this of enough.
_SLACK = 5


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
        p_value: That of the window or version alone.
        start: The first day. NaT if the reviews have no dates.
        end: The last day.
        since: How many reviews raised it afterwards, up to any next wave, and of how many.
        status: Whether it is over.
        rating_change: What the reviews beyond the expected did to the average of all `among`,
            against rating as the neighbouring days or the other versions did.
        version: The version that most of its reviews have, or "".
        in_version: Whether it was found in that version, and not in a window.
    """

    name: str
    is_theme: bool
    raising: pd.Index
    members: pd.Index
    among: int
    expected: float
    p_value: float
    start: pd.Timestamp
    end: pd.Timestamp
    since: tuple[int, int]
    status: Status
    rating_change: float
    version: str = ""
    in_version: bool = False

    @property
    def excess(self) -> float:
        return len(self.members) - self.expected


def find_incidents(
    reviews: pd.DataFrame, themes: pd.DataFrame, parts: pd.DataFrame, versions: pd.Series
) -> list[Incident]:
    """Find every incident: those that are not over first, and then the largest.

    Args:
        reviews: As `Timeline` has them.
        themes: A line for each `review` and `theme` that it raises.
        parts: The same for the themes' parts.
        versions: The version of each review that has one.
    """
    calendar, subjects, ratings = Calendar(reviews["date"]), _subjects(themes), reviews["rating"]
    found: list[Incident] = []
    of_parts = _window_incidents(calendar, ratings, _subjects(parts), _PART_LEVEL, True)
    for incident in sorted([*theme_incidents(calendar, ratings, themes), *of_parts], key=_strength):
        others = [each for each in found if each.name != incident.name]
        if not _is_known(incident, others):
            found.append(incident)
        elif broader := next((each for each in others if _is_sharper(incident, each)), None):
            found[found.index(broader)] = incident
    for incident in sorted(_wording_incidents(reviews), key=_strength):
        if not _is_known(incident, found):
            incident = _as_theme(incident, calendar, ratings, subjects) or incident
            found += [] if _is_known(incident, found) else [incident]
    found = [replace(each, version=_main_version(each.members, versions)) for each in found]
    for incident in sorted(_version_incidents(reviews, subjects, versions), key=_strength):
        found += [] if _is_known(incident, found) else [incident]
    return sorted(found, key=lambda each: (each.status == Status.OVER, -each.excess))


def theme_incidents(calendar: Calendar, ratings: pd.Series, themes: pd.DataFrame) -> list[Incident]:
    """The incidents of `themes` in the windows of a `calendar`, given the reviews' `ratings`."""
    return list(_window_incidents(calendar, ratings, _subjects(themes), _THEME_LEVEL, True))


def telling_subject(
    reviews: pd.DataFrame, themes: pd.DataFrame, inside: pd.Index, others: pd.Index
) -> tuple[str, int]:
    """The theme, or else the wording, that sets some reviews apart; and how many of them have it.

    Args:
        reviews: Each review's `text`.
        themes: A line for each `review` and `theme` that it raises.
        inside: The records to describe.
        others: Those to tell them from.
    """
    inside, others = (reviews.index.intersection(each) for each in (inside, others))
    texts = reviews["text"][inside[:_MOST_COMPLAINTS].append(others[:_MOST_COMPLAINTS])]
    for subjects, read in ((_subjects(themes), reviews.index), (wordings(texts), texts.index)):
        groups = [read.intersection(each) for each in (inside, others)]
        found, rest = (
            subjects["subject"][subjects["review"].isin(g)].value_counts() for g in groups
        )
        found = found[found >= _LEAST_REVIEWS]
        rest, (size, other_size) = rest.reindex(found.index, fill_value=0), map(len, groups)
        p_values = pd.Series(p_of_more(found, size, rest, other_size), found.index)
        steep = found * other_size >= _WORDING_SURGE * rest * size
        if len(telling := p_values[steep & (p_values * len(found) < _SECOND_LEVEL)]):
            return str(telling.idxmin()), int(found[telling.idxmin()])
    return "", 0


def wordings(texts: pd.Series) -> pd.DataFrame:
    """A line for each `review` and `subject` that its text has: a word, or two in a row."""
    lowered = pc.utf8_lower(pa.array(texts.str.slice(0, _READ).to_numpy(object), pa.large_string()))
    # Masks such as [phone number] are not the reviewer's words. In the scripts that have no
    # spaces, each character stands for a word.
    for pattern, new in ((r"\[[a-z -]+\]", " "), ("’", "'"), (r"[\p{Han}\p{Katakana}]", r" \0 ")):
        lowered = pc.replace_substring_regex(lowered, pattern, new)
    split = pc.split_pattern_regex(lowered, r"[^\pL\pM']+")
    words = pc.list_flatten(split).to_pandas().astype("str").str.strip("'")
    reviews = texts.index[pc.list_parent_indices(split).to_numpy()]
    table = pd.DataFrame({"review": reviews, "subject": words})[words != ""]
    following = table.shift(-1)
    pairs = table.assign(subject=table["subject"] + " " + following["subject"])
    table = pd.concat([table, pairs[following["review"] == table["review"]]])
    return table.drop_duplicates(ignore_index=True)


def _subjects(themes: pd.DataFrame) -> pd.DataFrame:
    return themes[["review", "theme"]].rename(columns={"theme": "subject"}).drop_duplicates()


def _strength(incident: Incident) -> tuple[float, int]:
    """Of two wordings that the same reviews have, the longer says more."""
    return incident.p_value, -len(incident.name)


def _is_known(incident: Incident, known: list[Incident]) -> bool:
    """Whether most of its reviews are in one of the known, or most of one's reviews in it."""
    return any(
        2 * len(incident.members.intersection(other.members))
        >= min(len(incident.members), len(other.members))
        for other in known
    )


def _is_sharper(incident: Incident, other: Incident) -> bool:
    """Whether it holds much of the `other`'s surplus, and stands higher above the usual."""
    shared = len(incident.members.intersection(other.members))
    steepness = len(incident.members) * other.expected / len(other.members)
    return shared >= _MUCH_OF_SURPLUS * other.excess and steepness >= _STEEPER * incident.expected


def _window_incidents(
    calendar: Calendar, ratings: pd.Series, subjects: pd.DataFrame, level: float, is_theme: bool
) -> Iterator[Incident]:
    subjects = subjects[subjects["review"].isin(calendar.day_of.index)]
    sizes = subjects["subject"].value_counts().head(_MOST_WORDINGS)
    names = sizes.index[sizes >= _LEAST_REVIEWS]
    if names.empty or len(calendar.days) < 2:
        return
    subjects, level = subjects[subjects["subject"].isin(names)], level / len(names)
    rows, raising = names.get_indexer(subjects["subject"]), pd.Index(subjects["review"])
    places = (rows, calendar.day_of[raising].to_numpy())
    by_day = coo_array((np.ones(len(rows), int), places), (len(names), len(calendar.days))).tocsr()
    surge, strengths = _THEME_SURGE if is_theme else _WORDING_SURGE, np.zeros(len(names))
    for start in range(0, len(names), _BATCH):
        counts = by_day[start : start + _BATCH].toarray()
        batch, _, ratios = _standing_out(calendar, counts, calendar.sizes, level, surge)
        np.maximum.at(strengths, start + batch, ratios)
    for row in np.argsort(-strengths)[: min(np.count_nonzero(strengths), _MOST_SURGING)]:
        waves = list(_waves(calendar, by_day[[row]].toarray()[0], level, surge))
        name, members = names[row], raising[rows == row]
        for wave in waves:
            if found := _in_window(name, is_theme, members, wave, waves, calendar, ratings):
                yield found


def _standing_out(
    calendar: Calendar, counts: np.ndarray, sizes: np.ndarray, level: float, surge: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """What stands out in `counts` (subjects by days): each row, window and likelihood ratio."""
    first, end, share = calendar.windows
    found, size = between(counts, first, end), between(sizes, first, end)
    rest, others = counts.sum(axis=1, keepdims=True) - found, sizes.sum() - size
    steep = (found >= _LEAST_REVIEWS) & (found * others >= surge * rest * size)
    rows, windows = np.nonzero(steep)
    tests = np.array([found[steep], size[windows], rest[steep], others[windows]])
    ratios, least = log_likelihood_ratio(*tests), -np.log(level * share[windows])
    passed = ratios > least  # Chernoff's bound: the p-value is at most exp(-ratio).
    near = np.flatnonzero(~passed & (ratios > least - _SLACK))
    passed[near] = p_of_more(*tests[:, near]) < np.exp(-least[near])
    return rows[passed], windows[passed], ratios[passed]


def _waves(
    calendar: Calendar, counts: np.ndarray, level: float, surge: float
) -> Iterator[tuple[int, int]]:
    """One subject's windows. Each is taken out of the file before the next is sought."""
    counts, sizes = counts.copy(), calendar.sizes.copy()
    days = calendar.days.astype(np.int64)

    def best(firsts: Days, ends: Days, longest: float = _LONGEST) -> tuple[int, int] | None:
        """Of some windows, the one that stands out most from both the file and its neighbours."""
        firsts, ends = np.broadcast_arrays(firsts, ends)
        found, size = between(counts, firsts, ends), between(sizes, firsts, ends)
        lengths, ratios = days[ends - 1] + 1 - days[firsts], []
        for around in ((0, len(days)), _neighbourhood(sizes, firsts, ends)):
            rest, others = between(counts, *around) - found, between(sizes, *around) - size
            higher = (found * others > rest * size) & (size <= sizes.sum() / 2)
            ratios.append(log_likelihood_ratio(found, size, rest, others) * higher)
        allowed = (np.minimum(*ratios) > 0) & (found >= _LEAST_REVIEWS) & (lengths <= longest)
        if not allowed.any():
            return None
        scores = np.minimum(*ratios) - _LENGTH_PENALTY * np.log(lengths)
        at = np.argmax(np.where(allowed, scores, -np.inf))
        return int(firsts[at]), int(ends[at])

    def fitted(window: tuple[int, int], longest: float) -> tuple[int, int]:
        """Each end moves in turn to the day that fits best."""
        raised = np.flatnonzero(counts)
        for _ in range(2):
            window = best(raised[raised < window[1]], window[1], longest) or window
            window = best(window[0], raised[raised >= window[0]] + 1, longest) or window
        return window

    for _ in range(_MOST_WAVES):
        windows = _standing_out(calendar, counts[np.newaxis], sizes, level, surge)[1]
        firsts, ends = calendar.windows[0][windows], calendar.windows[1][windows]
        if not (window := best(firsts, ends)):
            return
        window = fitted(window, _LONGEST)
        length = days[window[1] - 1] - days[window[0]]
        # An outage within a bad season is an incident of its own, and is taken out first.
        found, size = between(counts, firsts, ends), between(sizes, firsts, ends)
        rest, others = between(counts, *window) - found, between(sizes, *window) - size
        sharp = (firsts >= window[0]) & (ends <= window[1]) & (_SHARPER * size <= others)
        sharp[sharp] = p_of_more(*np.array([found, size, rest, others])[:, sharp]) < _SHARP_LEVEL
        if inner := best(firsts[sharp], ends[sharp]):
            window = fitted(inner, length / _SHARPER)
        elif length > _LONGEST - _RECENT.days:  # It was cut short, and goes on.
            window = fitted(window, np.inf)
        yield window
        counts[slice(*window)], sizes[slice(*window)] = 0, 0


def _neighbourhood(sizes: np.ndarray, first: Days, end: Days) -> tuple[Days, Days]:
    """Windows widened on either side by as many reviews as they hold, or `_LEAST_NEIGHBOURS`."""
    before = np.insert(np.cumsum(sizes), 0, 0)
    reach = np.maximum(before[end] - before[first], _LEAST_NEIGHBOURS)
    since = np.maximum(np.searchsorted(before, before[first] - reach, "right") - 1, 0)
    return since, np.minimum(np.searchsorted(before, before[end] + reach), len(sizes))


def _in_window(
    name: str,
    is_theme: bool,
    raising: pd.Index,
    window: tuple[int, int],
    waves: list[tuple[int, int]],
    calendar: Calendar,
    ratings: pd.Series,
) -> Incident | None:
    """The incident of the reviews `raising` a subject, unless its neighbours raise it as often."""
    first, end = window
    counts = np.bincount(calendar.day_of[raising], minlength=len(calendar.days))
    sizes = calendar.sizes.copy()
    found, size = counts[first:end].sum(), sizes[first:end].sum()
    for wave in waves:
        counts[slice(*wave)], sizes[slice(*wave)] = 0, 0
    near = slice(*_neighbourhood(calendar.sizes, first, end))
    beside = (counts[near].sum(), sizes[near].sum())
    expected = size * max(counts.sum() / max(sizes.sum(), 1), beside[0] / max(beside[1], 1))
    if found < _THEME_SURGE * expected or p_of_more(found, size, *beside) > _SECOND_LEVEL:
        return None
    among, last = calendar.reviews_in(first, end), calendar.day(end - 1)
    after = slice(end, min((wave[0] for wave in waves if wave[0] >= end), default=None))
    members, since = (
        raising[raising.isin(among)],
        (int(counts[after].sum()), int(sizes[after].sum())),
    )
    usual = calendar.reviews_in(int(near.start), int(near.stop)).difference(among)
    return Incident(
        name,
        is_theme,
        raising,
        members,
        int(size),
        float(expected),
        float(p_of_more(found, size, counts.sum(), sizes.sum())),
        calendar.day(first),
        last,
        since,
        _status(found, size, expected, since, calendar.day(-1) - last),
        _rating_change(ratings[members], ratings[usual], expected, size),
    )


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
    latest = reviews.loc[reviews["complaint"], "date"].dropna().nlargest(_MOST_COMPLAINTS)
    if latest.empty:
        return
    words = wordings(reviews["text"][latest.index[::-1]].drop_duplicates())
    products = wordings(reviews["product"].drop_duplicates().head(_MOST_WORDINGS))
    words = words[~words["subject"].isin(products["subject"].unique())]
    words = words[~words.assign(review=words["review"].map(reviews["author"])).duplicated()]
    dates = reviews["date"]
    calendar = Calendar(dates[dates >= latest.min()] if len(latest) == _MOST_COMPLAINTS else dates)
    lengths = words["review"].value_counts()
    days = dates[lengths.index].dt.normalize()
    for incident in _window_incidents(calendar, reviews["rating"], words, _WORDING_LEVEL, False):
        inside, found = days.between(incident.start, incident.end), len(incident.members)
        rest = len(incident.raising) - found
        steep = found * lengths[~inside].sum() >= _WORDING_SURGE * rest * lengths[inside].sum()
        if steep and rest <= _EVERYDAY_SHARE * (~inside).sum():
            yield incident


def _as_theme(
    incident: Incident, calendar: Calendar, ratings: pd.Series, subjects: pd.DataFrame
) -> Incident | None:
    """A wording's incident as that of the theme of most of its reviews, if that surged with it."""
    subjects = subjects[subjects["review"].isin(calendar.day_of.index)]
    raised = subjects.loc[subjects["review"].isin(incident.members), "subject"].value_counts()
    if raised.empty or 2 * raised.iloc[0] < len(incident.members):
        return None
    name, days = raised.index[0], calendar.day_of[incident.members]
    raising = pd.Index(subjects.loc[subjects["subject"] == name, "review"])
    window = (int(days.min()), int(days.max()) + 1)
    found = _in_window(name, True, raising, window, [window], calendar, ratings)
    # A wording that alone makes up the theme's surge, and is rare in it, is the sharper name.
    return found if found and found.excess > incident.excess else None


def _main_version(members: pd.Index, versions: pd.Series) -> str:
    counts = versions.reindex(members).value_counts()
    return str(counts.index[0]) if len(counts) and 2 * counts.iloc[0] > counts.sum() else ""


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
    tried = max((sizes >= _LEAST_REVIEWS).sum() * lines["subject"].nunique(), 1)
    steep = (found >= _LEAST_REVIEWS) & (found >= _THEME_SURGE * tests["expected"])
    for line in tests[steep & (tests["p"] < _VERSION_LEVEL / tried)].itertuples():
        name, version = line.Index
        raising = pd.Index(subjects.loc[subjects["subject"] == name, "review"])
        among, usual = versions.index[versions == version], versions.index[versions != version]
        members = raising[raising.isin(among)]
        start, end = dates[members].dt.normalize().agg(["min", "max"])
        later = dates.index[dates.dt.normalize() > end]
        since = (int(raising.isin(later).sum()), len(later))
        yield Incident(
            name,
            True,
            raising,
            members,
            len(among),
            float(line.expected),
            float(line.p),
            start,
            end,
            since,
            _status(len(members), len(among), line.expected, since, dates.max() - end),
            _rating_change(ratings[members], ratings[usual], line.expected, len(among)),
            str(version),
            in_version=True,
        )
