"""The table of themes: each one's size, how much of it good ratings hide, its trend and quotes."""

import numpy as np
import pandas as pd

from starlint.core.findings.personal_data import masked
from starlint.core.findings.themes import theme_members, theme_names
from starlint.core.judging import chance
from starlint.core.judging.impact import periods_of
from starlint.core.store import files
from starlint.core.store.folder import THEMES_FILE, AuditFolder
from starlint.core.wording import shortened

from .spreadsheet import write_csv

QUOTES = ["quote_1", "quote_2", "quote_3"]
THEME_COLUMNS = ["name", "reviews", "share", "hidden", "hidden_share", "trend", *QUOTES]
_LEAST_QUOTE, _LONGEST_QUOTE, _QUOTED_FROM = 30, 240, 40


def themed_reviews(audit: AuditFolder, reviews: pd.DataFrame) -> pd.DataFrame:
    """`theme_members` with any `text`, the `rating` and `date`, and `hidden` for a good rating."""
    members = theme_members(audit).join(reviews.filter(["text", "rating", "date"]), on="review")
    good = audit.scale.side(members["rating"].to_numpy()) * audit.scale.direction > 0
    return members.assign(hidden=good)


def theme_table(audit: AuditFolder, reviews: pd.DataFrame) -> pd.DataFrame:
    """`theme_sizes` with the `QUOTES`."""
    table, groups = theme_sizes(audit, reviews), themed_reviews(audit, reviews).groupby("theme")
    quotes = {name: quoted(lines)["quote"].tolist() for name, lines in groups}
    for at, column in enumerate(QUOTES):
        table[column] = [[*quotes.get(name, []), "", "", ""][at] for name in table["name"]]
    return table[THEME_COLUMNS]


def theme_sizes(audit: AuditFolder, reviews: pd.DataFrame) -> pd.DataFrame:
    """A line for each theme, largest first. `share` is of all `reviews`; one may have several."""
    members, names = themed_reviews(audit, reviews[["rating", "date"]]), theme_names(audit)
    groups = members.groupby("theme")
    table = groups.agg(reviews=("review", "size"), hidden=("hidden", "sum"))
    table = table.reindex(pd.Index(names, dtype="str", name="name"), fill_value=0).astype(int)
    table["share"] = table["reviews"] / len(reviews)
    table["hidden_share"] = table["hidden"] / table["reviews"].clip(lower=1)
    table["trend"] = _trends(members, reviews["date"].dropna(), table.index)
    return table.sort_values("reviews", ascending=False, kind="stable").reset_index()


def themes_sentence(themes: pd.DataFrame) -> str:
    largest = themes[themes["reviews"] > 0].head(len(QUOTES))
    if largest.empty:
        return "No complaint comes up often enough to make a theme."
    named = [f"“{masked(name)}” ({count:,})" for name, count in largest[["name", "reviews"]].values]
    return f"People complain most of {', '.join(named)}."


def theme_timeline(members: pd.DataFrame, reviews: pd.DataFrame) -> pd.Series | None:
    """One theme's share of each period's reviews. Periods with a handful are left out."""
    dates = reviews["date"].dropna()
    if dates.empty:
        return None
    periods = periods_of(dates)[0]
    inside = pd.Series(dates.index.isin(members["review"]), dates.index).groupby(periods)
    shares = inside.mean()[inside.size() >= inside.size().median() / 4]
    return shares if len(shares) > 1 else None


def quoted(members: pd.DataFrame) -> pd.DataFrame:
    """Three of one theme's lines, with a `quote`: close, not curt, and a hidden one first."""
    near = pd.concat([members[members["hidden"]].head(1), members.head(_QUOTED_FROM)])
    whole = near["text"].str.len() <= _LONGEST_QUOTE
    quotes = [
        shortened(masked(text).replace("\n", " — ", 1), _LONGEST_QUOTE)
        for text in near["text"].where(whole, near["passage"])
    ]
    near = near.assign(quote=pd.array(quotes, "str")).drop_duplicates("quote")
    curt = (near["quote"].str.len() < _LEAST_QUOTE) & ~near["hidden"]
    return near.iloc[np.argsort(curt.to_numpy(), kind="stable")[: len(QUOTES)]]


def write_themes(audit: AuditFolder) -> None:
    """A rerun writes none until it has taken the audit's place."""
    if audit.run == audit.manifest.run:
        with files.replacing(audit.path / THEMES_FILE) as draft:
            write_csv(theme_table(audit, audit.reviews()), draft)


def _trends(members: pd.DataFrame, dates: pd.Series, names: pd.Index) -> np.ndarray | str:
    """Each theme's share of the later half of the reviews, against that of the earlier half."""
    if dates.nunique() < 2:
        return ""
    middle = max(dates.median(), dates[dates > dates.min()].min())
    sizes = (dates < middle).sum(), (dates >= middle).sum()
    before, after = (
        members.loc[half, "theme"].value_counts().reindex(names, fill_value=0).to_numpy()
        for half in (members["date"] < middle, members["date"] >= middle)
    )
    changed = chance.beyond_chance(chance.chance_of_difference(before, sizes[0], after, sizes[1]))
    rising = after * sizes[0] > before * sizes[1]
    return np.where(changed, np.where(rising, "rising", "falling"), "steady")
