"""What changed: two audits, or two periods of one, side by side."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import ttest_ind_from_stats

from starlint.core.errors import StarlintError
from starlint.core.findings.themes import Theme, stored_themes
from starlint.core.judging import chance, impact
from starlint.core.judging.average import implied_average, with_shifts
from starlint.core.judging.carry import identified_reviews
from starlint.core.judging.verdicts import current_verdicts
from starlint.core.reviews.ids import match_reviews
from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import THEME_VECTORS, THEMES
from starlint.core.wording import counted, scale_ends

from .exports import require_ranking

_TITLES = {
    "published_average": "Average as published",
    "implied_average": "Average that the texts imply",
    "complaint_rate": "Complaints",
    "mismatch_rate": "Mismatches",
    "hidden_complaint_rate": "Complaints under good ratings",
    "hidden_praise_rate": "Praise under poor ratings",
}
_NAMED = 2


@dataclass(frozen=True)
class Side:
    """Some of an audit's `reviews`, from `with_shifts`, and their period's `ratings`."""

    name: str
    audit: AuditFolder
    reviews: pd.DataFrame
    ratings: pd.Series

    @cached_property
    def figures(self) -> dict[str, float]:
        """By the scores and the verdicts, as a sample is seldom read on both sides."""
        average = implied_average(self.reviews, self.ratings, self.audit.scale)
        counts = (
            impact.is_complaint(self.reviews).sum(),
            average.complaints + average.praise,
            average.complaints,
            average.praise,
        )
        rates = (float(count / len(self.reviews)) for count in counts)
        return dict(zip(_TITLES, (average.published, average.implied, *rates), strict=True))

    def count(self, themes: list[Theme], names: list[str]) -> tuple[np.ndarray, int]:
        """How many reviews raise each name's themes, and of how many that the encoder read."""
        stored = self.audit.results.read(THEME_VECTORS)
        inside = np.isin(stored["reviews"], self.reviews.index)
        vectors, reviews = stored["vectors"][inside].astype(np.float32), stored["reviews"][inside]
        found: dict[str, set[int]] = {name: set() for name in names}
        for theme in themes:
            found[theme.name].update(reviews[theme.holds(vectors)])
        read = int(np.isin(stored["covered"], self.reviews.index).sum())
        return np.array([len(found[name]) for name in names], int), read

    def only(self, reviews: pd.Index) -> "Side":
        return Side(self.name, self.audit, self.reviews.loc[reviews], self.ratings[reviews])


@dataclass(frozen=True)
class Comparison:
    """`fresh` is `new` without the reviews that `old` has too. Chance is judged on those alone."""

    old: Side
    new: Side
    fresh: Side

    @cached_property
    def table(self) -> pd.DataFrame:
        """Each figure's `name`, `title`, `old` and `new` values, and `beyond_chance`."""
        table = pd.DataFrame({"title": _TITLES, "old": self.old.figures, "new": self.new.figures})
        odds = self._chances() if len(self.fresh.reviews) else np.ones(len(table))
        table["beyond_chance"] = chance.beyond_chance(odds)
        return table.rename_axis("name").reset_index()

    @property
    def figure_texts(self) -> pd.DataFrame:
        """`table` in words: `title`, `old`, `new`, and the `change` if it is beyond chance."""
        table = self.table
        texts = {key: list(map(figure_text, table["name"], table[key])) for key in ("old", "new")}
        change = np.where(table["new"] > table["old"], "↑ rose", "↓ fell")
        return table[["title"]].assign(**texts, change=np.where(table["beyond_chance"], change, ""))

    @cached_property
    def themes(self) -> pd.DataFrame:
        """The themes of both sides, each counted on both: its `old` and `new` share of reviews."""
        themes = self._shared_themes()
        names = list(dict.fromkeys(theme.name for theme in themes))
        table = pd.DataFrame({"name": names, "old": 0.0, "new": 0.0, "beyond_chance": False})
        if themes:
            old, new, fresh = (s.count(themes, names) for s in (self.old, self.new, self.fresh))
            table["old"], table["new"] = (found / max(read, 1) for found, read in (old, new))
            table["beyond_chance"] = chance.beyond_chance(chance.chance_of_difference(*old, *fresh))
        table["change"] = table["new"] - table["old"]
        order = np.lexsort((-table["change"].abs(), ~table["beyond_chance"].astype(bool)))
        return table.iloc[order].reset_index(drop=True)

    @property
    def sentence(self) -> str:
        if self.fresh.reviews.empty:
            return "The later audit has no review that the earlier one lacks."
        parts: list[str] = []
        for line in self.table[self.table["beyond_chance"]].head(_NAMED + 1).itertuples():
            if line.name != "implied_average" or not parts:
                was, now = (figure_text(line.name, value) for value in (line.old, line.new))
                verb = "rose" if line.new > line.old else "fell"
                parts.append(f"{line.title} {verb} from {was} to {now}.")
        for line in self.themes[self.themes["beyond_chance"]].head(_NAMED).itertuples():
            verb = "rose" if line.new > line.old else "fell"
            parts.append(f"“{line.name}” {verb} from {line.old:.1%} to {line.new:.1%} of reviews.")
        return " ".join(parts) or "Nothing changed by more than chance explains."

    @property
    def basis(self) -> str:
        old, new, fresh = (len(side.reviews) for side in (self.old, self.new, self.fresh))
        sentence = f"{self.old.name}: {counted(old, 'review')}. {self.new.name}: {new:,}"
        if 0 < fresh < new:
            sentence += f", of which {fresh:,} are new. Chance is judged on the new ones"
        return f"{sentence}."

    @property
    def why_no_themes(self) -> str:
        audits = (self.old.audit, self.new.audit)
        if missing := [audit.name for audit in audits if not audit.results.has(THEMES)]:
            return f"Themes are not compared, as {missing[0]} has none yet. Run that audit again."
        if len({str(audit.results.array(THEME_VECTORS, "model")) for audit in audits}) > 1:
            return "Themes are not compared, as different models found them."
        return ""

    def describe(self) -> dict[str, Any]:
        """What `starlint compare --json` prints."""

        def side(key: str, side: Side) -> dict[str, Any]:
            themes = [
                {"name": name, "reviews": round(share * len(side.reviews)), "share": share}
                for name, share in zip(self.themes["name"], self.themes[key], strict=True)
            ]
            facts = {"name": side.name, "reviews": len(side.reviews)}
            return facts | side.figures | {"themes": themes}

        return {
            "new_reviews": len(self.fresh.reviews),
            "old": side("old", self.old),
            "new": side("new", self.new),
            "figures": self.table.drop(columns="title").to_dict("records"),
            "themes": self.themes.drop(columns="change").to_dict("records"),
            "finding": f"{self.sentence} {self.why_no_themes}".strip(),
        }

    def _chances(self) -> list[float]:
        """Welch's test for the averages, and Fisher's for the rates."""
        sides, odds = (self.old, self.fresh), []
        for name in _TITLES:
            if name.endswith("average"):
                facts = [(s.figures[name], s.ratings.std(), len(s.ratings)) for s in sides]
                with np.errstate(all="ignore"):
                    odds.append(ttest_ind_from_stats(*facts[0], *facts[1], equal_var=False).pvalue)
            else:
                counts = [(round(s.figures[name] * len(s.reviews)), len(s.reviews)) for s in sides]
                odds.append(float(chance.chance_of_difference(*counts[0], *counts[1])))
        return odds

    def _shared_themes(self) -> list[Theme]:
        if self.why_no_themes:
            return []
        new, old = (stored_themes(side.audit) for side in (self.new, self.old))
        return new + [t for t in old if not any(t.name == n.name or t.resembles(n) for n in new)]


def figure_text(name: str, value: float) -> str:
    return f"{value:.2f}" if name.endswith("average") else f"{value:.1%}"


def compare_audits(old: AuditFolder, new: AuditFolder) -> Comparison:
    scales = [(a.scale.low, a.scale.high, a.scale.backwards) for a in (old, new)]
    before, after = _whole(old), _whole(new)
    if scales[0] != scales[1]:
        raise StarlintError(
            f"One audit is rated {scale_ends(old.scale)} and the other {scale_ends(new.scale)}, or "
            "the other way round. Compare audits of one scale."
        )
    seen = match_reviews(identified_reviews(old), identified_reviews(new)).to_numpy()
    fresh = after.only(after.reviews.index.difference(seen)) if len(seen) else after
    return Comparison(before, after, fresh)


def compare_periods(audit: AuditFolder, since: date | None = None) -> Comparison:
    """The reviews before a day, and those from it on. By default, the day that halves them."""
    whole, dates = _whole(audit), audit.records(["date"])["date"]
    since = since or middle_day(dates[whole.reviews.index])
    sides = []
    for words, inside in (
        ("Before", dates < pd.Timestamp(since)),
        ("From", dates >= pd.Timestamp(since)),
    ):
        reviews, ratings = whole.reviews[inside[whole.reviews.index]], whole.ratings[inside]
        if since is None or reviews.empty:
            raise StarlintError(
                "The audit has no dated reviews on one side of that day. Choose another day, or "
                "compare it with an earlier audit."
            )
        sides.append(Side(f"{words} {since.day} {since:%b %Y}", audit, reviews, ratings))
    return Comparison(sides[0], sides[1], sides[1])


def usual_comparison(audit: AuditFolder) -> Comparison | None:
    """With the audit that this one follows, or else between the halves of its own dates."""
    if audit.after:
        with suppress(StarlintError):
            return compare_audits(AuditFolder(audit.after), audit)
    with suppress(StarlintError):
        return compare_periods(audit)
    return None


def middle_day(dates: pd.Series) -> date | None:
    """The day that halves the dates, or None if they are all of one day."""
    days = dates.dropna().dt.normalize()
    if days.nunique() < 2:
        return None
    return max(days.quantile(0.5, "nearest"), days[days > days.min()].min()).date()


def _whole(audit: AuditFolder) -> Side:
    require_ranking(audit)
    reviews = with_shifts(
        impact.with_verdicts(audit.shown_queue(), current_verdicts(audit)), audit.scale
    )
    return Side(audit.name, audit, reviews, audit.records(["rating"])["rating"].dropna())
