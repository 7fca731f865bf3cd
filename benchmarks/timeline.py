"""False claims in files with shuffled dates and groups, and planted incidents that are found.

It needs finished audits of apps_english, app_reviews and apps_turkish, and runs no model.
"""

import argparse
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import starlint
from starlint.core.analysis.comparison import Cohort, compare_periods
from starlint.core.analysis.subjects import members_of, wordings
from starlint.core.analysis.summary import Analysis
from starlint.core.analysis.timeline import Timeline, theme_trends

MOVED, DAYS, NEAR = 25, 10, pd.Timedelta(days=7)
SHORTEST_REACH = 0.1
# The levels in core/analysis were set on seeds from this one on. Those below it are reported.
TUNING_SEEDS = 10_000


def shuffled(values: pd.Series, random: np.random.Generator) -> pd.Series:
    return values.set_axis(random.permutation(values.index)).sort_index()


def with_dates(timeline: Timeline, dates: pd.Series, random: np.random.Generator) -> Timeline:
    """The timeline with these dates, and with shuffled versions."""
    records, reviews = (table.assign(date=dates) for table in (timeline.records, timeline.reviews))
    versions = shuffled(timeline.versions.reindex(reviews.index), random).dropna()
    return replace(timeline, records=records, reviews=reviews, versions=versions)


def in_any_order(records: pd.DataFrame, random: np.random.Generator) -> pd.Series:
    return shuffled(records["date"], random)


def latest_of_each(records: pd.DataFrame, random: np.random.Generator) -> pd.Series:
    """Shuffled dates that reach back less far for some products, as in an export of each one's
    latest reviews.
    """
    dates, products = in_any_order(records, random), records["origin"].unique()
    reaches = pd.Series(
        np.geomspace(1, SHORTEST_REACH, len(products)), random.permutation(products)
    )
    return dates.max() - (dates.max() - dates) * records["origin"].map(reaches)


def false_claims(
    analysis: Analysis, dates: pd.Series, random: np.random.Generator
) -> dict[str, bool]:
    """Whether each kind of claim is made with these `dates`, and not put down to the mix."""
    timeline, names = with_dates(analysis.timeline, dates, random), analysis.themes["name"].tolist()
    rated = timeline.records["rating"], timeline.records["origin"]
    whole = Cohort("", analysis.scale, analysis.reviews, *rated, names, analysis.theme_members)
    figures, themes = compare_periods(whole, dates, timeline.strongest_day).claims
    trends = theme_trends(timeline.scores, timeline.reviews.dropna(subset="date"), pd.Index(names))
    groupings = [analysis.grouped(by, shuffled(v, random)) for by, v in analysis.labels.items()]
    return {
        "incident": bool(timeline.incidents),
        "step": any(not step.difference.by_mix for step in timeline.steps),
        "trend": bool(set(trends) - {"steady", "unclear"}),
        "compare": any(claim.stands and not claim.by_mix for claim in figures + themes),
        "groups": any(len(grouping.notable) for grouping in groupings),
    }


def complaint_wordings(timeline: Timeline) -> pd.DataFrame:
    return wordings(timeline.reviews["text"][timeline.reviews["complaint"]])


def planted(
    timeline: Timeline, labels: pd.Series, label: str, random: np.random.Generator, shuffle: bool
) -> dict[str, bool]:
    """Moves some of the reviews with one of the `labels` into ten days.

    A subject is the right one if that is the commonest label among all its reviews, or if it is
    the theme that matches the label best, by F1. One in an incident's title must be right.
    """
    labelled = labels.index[labels == label]
    dates = timeline.records["date"]
    dates = shuffled(dates, random) if shuffle else dates.copy()
    first, last = dates.quantile([0.02, 0.98]).dt.normalize()
    start = first + pd.Timedelta(days=random.integers((last - first).days - DAYS))
    moved = pd.Index(random.choice(labelled, MOVED, replace=False))
    dates[moved] = start + pd.to_timedelta(random.integers(DAYS, size=MOVED), "D")
    end, themes = start + pd.Timedelta(days=DAYS - 1), timeline.themes
    incidents = with_dates(timeline, dates, random).incidents
    found = [each for each in incidents if each.members.isin(moved).sum() >= 5]
    dated = [each for each in found if max(abs(each.start - start), abs(each.end - end)) <= NEAR]
    groups = themes["review"].isin(labelled).groupby(themes["theme"])
    best = (groups.sum() / (groups.size() + len(labelled))).idxmax()
    lines = members_of(pd.concat([timeline.scores, timeline.parts]))

    def is_right(subject: str) -> bool:
        own = lines if (lines["subject"] == subject).any() else complaint_wordings(timeline)
        raising = own["review"][own["subject"] == subject]
        return subject == best or label in labels[labels.index.isin(raising)].mode().tolist()

    return {
        "found": bool(found),
        "and dated": bool(dated),
        "and named": any(is_right(name) for each in dated for name in (each.name, *each.also)),
        "by the first subject": any(is_right(each.name) for each in dated),
        "as one incident": len(found) == 1,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("apps_english", type=Path, help="its audit's folder")
    parser.add_argument("app_reviews", type=Path, help="its audit's folder")
    parser.add_argument("apps_turkish", type=Path, help="its audit's folder")
    parser.add_argument("labels", type=Path, help="the labelled themes of apps_english")
    parser.add_argument("--files", type=int, default=100, help="shuffled files of each set")
    parser.add_argument("--planted", type=int, default=300, help="planted files of each kind")
    parser.add_argument("--tuning", action="store_true", help="use seeds that are not reported")
    arguments = parser.parse_args()
    offset = TUNING_SEEDS * arguments.tuning
    folders = (arguments.apps_english, arguments.app_reviews, arguments.apps_turkish)
    analyses = [found for folder in folders if (found := starlint.open_audit(folder).analysis())]
    for at, dating in (
        (0, in_any_order),
        (1, in_any_order),
        (0, latest_of_each),
        (2, latest_of_each),
    ):
        analysis, seeds = analyses[at], range(offset, offset + arguments.files)
        claims = pd.DataFrame(
            false_claims(analysis, dating(analysis.timeline.records, random), random)
            for random in map(np.random.default_rng, seeds)
        )
        print(f"{folders[at].name}, {dating.__name__}: {claims.any(axis=1).sum()} of {len(claims)}")
        print(claims.sum().to_dict())

    labels = pd.read_csv(arguments.labels).dropna()
    labels = labels.set_index(labels["row"] - 1)["complaints"].str.split("|").explode()
    labels = labels[~labels.isin(["vague", "other"])]
    names = sorted(set(labels))
    for shuffle in (True, False):
        counts, missed = Counter[str](), Counter[str]()
        for seed in range(arguments.planted):
            name, random = names[seed % len(names)], np.random.default_rng(offset + seed)
            result = planted(analyses[0].timeline, labels, name, random, shuffle)
            counts.update(step for step, passed in result.items() if passed)
            missed[name] += not result["and named"]
        print(f"Planted among {'shuffled' if shuffle else 'real'} dates, of {arguments.planted}:")
        print(dict(counts), "missed:", dict(+missed))


if __name__ == "__main__":
    main()
