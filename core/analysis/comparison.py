"""What changed: two audits, or two periods of one, side by side."""

from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from starlint.core.errors import StarlintError
from starlint.core.reviews import Scale
from starlint.core.wording import day_name, scale_ends

from .claims import Difference, compare_averages, compare_shares, settled
from .mix import Mix
from .significance import LEVEL
from .subjects import wordings

OTHER_COMPLAINTS = "Other complaints"
NO_TEXT = "Ratings without a text"
HIDDEN_PRAISE = "Praise under poor ratings"
NO_COMPLAINT = "Ratings without a complaint"
# Two audits' themes are counted in this many reviews of each, which takes some seconds.
_MOST_RECOUNTED = 20_000
_FOLDS = 5
# A theme of the earlier audit is one of the later's if this share of its reviews are in that.
_SAME_THEME = 0.5


@dataclass(frozen=True)
class Cohort:
    """Some of an audit's reviews.

    Attributes:
        reviews: Their lines of the `review_table`.
        ratings: Their period's ratings, those without a text too.
        origins: The origin of each of the audit's records that counts.
        themes: The audit's themes.
        members: A line for each `review` and `theme` that it raises, in the whole audit.
        sample: The records in which the themes were counted, if not in all.
    """

    name: str
    scale: Scale
    reviews: pd.DataFrame
    ratings: pd.Series
    origins: pd.Series
    themes: list[str]
    members: pd.DataFrame
    sample: pd.Index | None = None

    @cached_property
    def themed(self) -> Self:
        """The part in which the themes were counted."""
        return self if self.sample is None else self.only(self.sample, self.name)

    @cached_property
    def averaged(self) -> dict[str, pd.Series]:
        """The values behind each figure that is an average."""
        shifts = self.reviews["probability"] * self.reviews["correction"]
        implied = self.ratings + shifts.reindex(self.ratings.index, fill_value=0)
        return {"published_average": self.ratings, "implied_average": implied}

    @cached_property
    def marked(self) -> dict[str, pd.Series]:
        """Whether each review counts for each figure that is a rate, as in Groups."""
        flagged, polarity = self.reviews["flagged"], self.reviews["polarity"]
        return {
            "complaint_rate": self.reviews["complaint"],
            "mismatch_rate": flagged,
            "hidden_complaint_rate": flagged & (polarity > 0),
            "hidden_praise_rate": flagged & (polarity < 0),
        }

    @property
    def figures(self) -> dict[str, float]:
        return {name: float(each.mean()) for name, each in (self.averaged | self.marked).items()}

    @cached_property
    def raising(self) -> pd.DataFrame:
        """The `members` that lie in this cohort."""
        return self.members[self.members["review"].isin(self.reviews.index)]

    @cached_property
    def theme_marks(self) -> dict[str, pd.Series]:
        """Whether each review raises each theme."""
        lines, reviews = self.raising, self.reviews.index.to_series()
        return {name: reviews.isin(lines["review"][lines["theme"] == name]) for name in self.themes}

    def losses(self, usual: float) -> pd.Series:
        """Split the gap between the average and `usual` among the themes, and what is in none.

        A review that raises several themes is shared evenly among them.
        """
        themed, raising = self.themed, self.themed.raising
        gaps = (themed.ratings - usual) / len(themed.ratings)
        each = raising["review"].map(gaps / raising["review"].value_counts())
        parts = each.groupby(raising["theme"]).sum().reindex(self.themes, fill_value=0.0)
        complaints = themed.reviews.index[themed.reviews["complaint"]]
        parts[OTHER_COMPLAINTS] = gaps[complaints.difference(raising["review"])].sum()
        others = themed.reviews.drop(complaints.union(raising["review"].unique()))
        parts[HIDDEN_PRAISE] = gaps[others.index[others["flagged"]]].sum()
        parts[NO_TEXT] = gaps.drop(themed.reviews.index).sum()
        parts[NO_COMPLAINT] = self.ratings.mean() - usual - parts.sum()
        return parts

    def only(self, records: pd.Index, name: str) -> Self:
        """The part that lies among these records, under another name."""
        reviews, ratings = (t[t.index.isin(records)] for t in (self.reviews, self.ratings))
        return replace(self, name=name, reviews=reviews, ratings=ratings)


@dataclass(frozen=True)
class Comparison:
    """`fresh` is `new` without the reviews that `old` has too. Only those are tested.

    `are_rivals` says that two audits have no origin in common, so that no mix is to blame.
    """

    old: Cohort
    new: Cohort
    fresh: Cohort
    are_rivals: bool = False

    @cached_property
    def claims(self) -> tuple[list[Difference], list[Difference]]:
        """`fresh` against `old`: in each figure, and in each theme. They are tested as one."""
        old, fresh = self.old, self.fresh

        def compared(new: dict[str, pd.Series], earlier: dict[str, pd.Series]) -> list[Difference]:
            return [self._difference(name, values, earlier[name]) for name, values in new.items()]

        figures = compared(fresh.averaged | fresh.marked, old.averaged | old.marked)
        themes = compared(fresh.themed.theme_marks, old.themed.theme_marks)
        claims = settled(figures + themes)
        return claims[: len(figures)], claims[len(figures) :]

    @cached_property
    def table(self) -> pd.DataFrame:
        """Each figure's `name`, `old` and `new` values, `beyond_chance`, `outcome` and `by_mix`."""
        table = pd.DataFrame({"old": self.old.figures, "new": self.new.figures})
        return _with_outcomes(table, self.claims[0])

    @cached_property
    def themes(self) -> pd.DataFrame:
        """The same for the share of each theme, the largest sure changes first."""
        old, new = (pd.DataFrame(c.themed.theme_marks).mean() for c in (self.old, self.new))
        table = _with_outcomes(pd.DataFrame({"old": old, "new": new}), self.claims[1])
        order = np.lexsort(
            (-(table["new"] - table["old"]).abs(), table["by_mix"], ~table["beyond_chance"])
        )
        return table.iloc[order].reset_index(drop=True)

    @cached_property
    def parts(self) -> pd.Series:
        """Each theme's part of the change in the average. They add up to it; the largest first."""
        content = self.old.reviews.loc[~self.old.reviews["complaint"], "rating"]
        usual = float((content if len(content) else self.old.ratings).mean())
        parts = self.new.losses(usual) - self.old.losses(usual)
        absent = parts.index.isin([NO_TEXT, HIDDEN_PRAISE]) & (parts == 0)
        return parts[~absent].sort_values(key=abs, ascending=False)

    def _difference(self, name: str, new: pd.Series, old: pd.Series) -> Difference:
        if new.dtype == bool:
            claim = compare_shares(name, new.sum(), len(new), old.sum(), len(old))
        else:
            claim = compare_averages(name, new, old, self.old.scale)
        if self.are_rivals or claim.p_value > LEVEL:
            return claim
        mix = Mix.of(self.fresh.origins[new.index], self.old.origins[old.index])
        return replace(claim, by_mix=mix.explains(np.append(new, old)))


def compare_audits(old: Cohort, new: Cohort, seen: np.ndarray) -> Comparison:
    """Compare two whole audits.

    Args:
        old: The earlier audit.
        new: The later one.
        seen: Those of the later audit's reviews that the earlier one has too.
    """
    if len({(c.scale.low, c.scale.high, c.scale.backwards) for c in (old, new)}) > 1:
        raise StarlintError(
            f"One audit is rated {scale_ends(old.scale)} and the other {scale_ends(new.scale)}, or "
            "the other way round. Compare audits of one scale."
        )
    old, new = _with_common_themes(old, new)
    fresh = new.only(new.reviews.index.difference(seen), new.name) if len(seen) else new
    return Comparison(old, new, fresh, not new.origins.isin(old.origins.unique()).any())


def compare_periods(whole: Cohort, dates: pd.Series, since: date | None) -> Comparison:
    """Compare the reviews before a day with those from it on.

    Args:
        whole: The audit.
        dates: Each record's date.
        since: The first day of the later period, or None if the file has no two days.
    """
    if since:
        start = pd.Timestamp(since)
        old = whole.only(dates.index[dates < start], f"Before {day_name(since)}")
        new = whole.only(dates.index[dates >= start], f"From {day_name(since)}")
        if len(old.reviews) and len(new.reviews):
            return Comparison(old, new, new)
    raise StarlintError(
        "The audit has no dated reviews on one side of that day. Choose another day, or compare it "
        "with an earlier audit."
    )


def _with_common_themes(old: Cohort, new: Cohort) -> tuple[Cohort, Cohort]:
    """Both audits with one list of themes: the later one's, and those that only the earlier has.

    Each audit has learned to count its own themes in its own way, so their counts can't be set
    side by side, even under one name. Here one model counts a theme in both.
    """
    samples = [c.ratings.sample(frac=1, random_state=0).index[:_MOST_RECOUNTED] for c in (old, new)]
    parts = [c.only(sample, c.name) for c, sample in zip((old, new), samples, strict=True)]
    texts = pd.concat([part.reviews["text"] for part in parts], keys=[0, 1])
    of_old, of_new = (_recounted(texts, at, part.raising) for at, part in enumerate(parts))
    shared = of_old.T.astype(int) @ of_new.astype(int)
    known = shared.ge(_SAME_THEME * of_old.sum(), axis=0).any(axis=1) | of_old.columns.isin(
        of_new.columns
    )
    marks = of_new.join(of_old.loc[:, ~known])

    def recounted(at: int, cohort: Cohort) -> Cohort:
        rows, columns = np.nonzero((own := marks.loc[at]).to_numpy())
        members = pd.DataFrame({"review": own.index[rows], "theme": own.columns[columns]})
        return replace(cohort, themes=list(marks.columns), members=members, sample=samples[at])

    return recounted(0, old), recounted(1, new)


def _recounted(texts: pd.Series, audit: int, members: pd.DataFrame) -> pd.DataFrame:
    """Whether each of two audits' `texts` raises each theme of one `audit`, by its words.

    No text is scored by a model that learned from it, or the audit that taught the model would
    seem to have more of every theme. Each theme keeps about its size in that audit.
    """
    from sklearn.feature_extraction.text import TfidfTransformer  # It takes a second to import.
    from sklearn.linear_model import Ridge

    own, words = texts.index.get_level_values(0) == audit, wordings(texts.reset_index(drop=True))
    folds = pd.factorize(texts)[0] % _FOLDS
    if members.empty or words.empty or len(np.unique(folds[own])) < 2:
        return pd.DataFrame(index=texts.index, columns=pd.Index([], "str"), dtype=bool)
    labels = pd.crosstab(members["review"], members["theme"]).rename_axis(columns=None)
    labels = labels.reindex(texts[audit].index, fill_value=0)
    codes = pd.factorize(words["subject"])[0]
    counts = csr_array(
        (np.ones(len(codes)), (words["review"], codes)), (len(texts), codes.max() + 1)
    )
    features = TfidfTransformer().fit_transform(counts)
    scores = np.zeros((len(texts), labels.shape[1]))
    for fold in np.unique(folds):
        taught = folds[own] != fold
        model = Ridge().fit(features[own][taught], labels[taught])
        scores[folds == fold] = model.predict(features[folds == fold]).reshape(-1, labels.shape[1])
    least = np.sort(scores[own], axis=0)[-labels.sum().to_numpy(), np.arange(labels.shape[1])]
    return pd.DataFrame(scores >= least, texts.index, labels.columns)


def _with_outcomes(table: pd.DataFrame, claims: list[Difference]) -> pd.DataFrame:
    stands = np.array([claim.stands for claim in claims], bool)
    table = table.assign(beyond_chance=stands, outcome=[claim.outcome.value for claim in claims])
    table["by_mix"] = stands & np.array([claim.by_mix for claim in claims], bool)
    return table.rename_axis("name").reset_index()
