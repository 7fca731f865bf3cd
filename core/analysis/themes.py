"""The tables of themes: each one's size, interval, cost in stars, trend and quotes."""

import re
from dataclasses import astuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import nnls

from starlint.core.reviews.masking import masked_texts
from starlint.core.themes.edits import ShownThemes, Themes
from starlint.core.themes.theme import COMPLAINT, MOST_QUOTES, QUOTED
from starlint.core.wording import shortened

from .timeline import periods_of, theme_trends

QUOTES = [f"quote_{at + 1}" for at in range(MOST_QUOTES)]
_SIZES = ["name", "reviews", "share", "hidden", "hidden_share", "trend"]
THEME_COLUMNS = [*_SIZES, *QUOTES, "low", "high", "impact"]
_LEAST_QUOTE = 30  # characters; a shorter one is quoted last
_LONGEST_QUOTE = 240  # characters; of a longer review, only the part around the passage
_MOST_BEFORE = 80  # characters of the passage's sentence may come before it


def describe_themes(themes: Themes, reviews: pd.DataFrame) -> pd.DataFrame:
    """`count_themes` with the `QUOTES`, for which the `reviews` need their `text`."""
    table, groups = count_themes(themes, reviews), themes.members.groupby("theme")
    quotes = {name: quoted(lines, reviews["text"])["quote"].tolist() for name, lines in groups}
    for at, column in enumerate(QUOTES):
        table[column] = [[*quotes.get(name, []), "", "", ""][at] for name in table["name"]]
    return table[THEME_COLUMNS]


def count_themes(themes: Themes, reviews: pd.DataFrame) -> pd.DataFrame:
    """A line for each theme, largest first. `share` is of all `reviews`; one may have several."""
    shown, names = themes.shown.of_kind(themes.kind), pd.Index(themes.names, "str", name="name")
    counts = [astuple(theme.count(reviews.index)) for theme in shown]
    table = pd.DataFrame(counts, names, ["reviews", "low", "high"], int)
    table["share"] = table["reviews"] / len(reviews)
    hidden = themes.members.groupby("theme")["hidden"].mean()
    table["hidden_share"] = hidden.reindex(names, fill_value=0).astype(float)
    table["hidden"] = (table["hidden_share"] * table["reviews"]).round().astype(int)
    dated = reviews[["date", "rating"]].join(themes.origins, how="inner").dropna(subset="date")
    table["trend"] = theme_trends(themes.shown.scores(themes.kind), dated, names)
    stars = stars_lost(themes.shown, reviews["rating"] * themes.scale.direction)
    table["impact"] = (table["share"] * [stars[theme.key] for theme in shown]).round(4) + 0.0
    return table.sort_values("reviews", ascending=False, kind="stable").reset_index()


def stars_lost(shown: ShownThemes, ratings: pd.Series) -> dict[str, float]:
    """For each theme's key, the stars that a review loses by raising it. Praise loses less than 0.

    All themes, and the complaints in none, are in one regression. So a review that raises two
    themes does not charge its whole loss to both. A complaint can only cost, and praise only earn.

    Args:
        shown: The themes.
        ratings: Those of all reviews, signed so that higher is better.
    """
    groups = [*(theme.members.index for theme in shown.themes), *shown.unthemed().values()]
    signs = np.array([1 if theme.kind == COMPLAINT else -1 for theme in shown.themes] + [1, 1])
    rows = [ratings.index.get_indexer(group) for group in groups]
    columns = np.repeat(np.arange(len(rows)), list(map(len, rows)))
    shape = len(ratings), len(rows)
    raises = sparse.csr_array(
        (signs[columns].astype(float), (np.concatenate(rows), columns)), shape
    )
    sums = raises.sum(axis=0)
    # The normal equations, about the means. The small ridge shares out themes that coincide.
    gram = (raises.T @ raises).toarray() - np.outer(sums, sums) / len(ratings)
    root = np.linalg.cholesky(gram + 1e-3 * np.eye(len(rows)))
    losses = raises.T @ (ratings.mean() - ratings.to_numpy())
    lost = nnls(root.T, np.linalg.solve(root, losses))[0] * signs
    return {theme.key: float(stars) for theme, stars in zip(shown.themes, lost, strict=False)}


def theme_reviews(shown: ShownThemes, reviews: pd.DataFrame) -> pd.DataFrame:
    """`theme_reviews.csv`, in the order of the `reviews`, which have a `file` and a `row`."""
    lines = shown.lines(reviews.index).sort_values("review", kind="stable")
    lines = lines.join(reviews[["file", "row"]], on="review").reset_index(drop=True)
    return lines[["file", "row", "kind", "theme", "part"]]


def theme_timeline(members: pd.DataFrame, reviews: pd.DataFrame) -> pd.Series | None:
    """One theme's share of each period's reviews. Periods with a handful are left out."""
    dates = reviews["date"].dropna()
    if dates.empty:
        return None
    periods = periods_of(dates)[0]
    inside = pd.Series(dates.index.isin(members["review"]), dates.index).groupby(periods)
    shares = inside.mean()[inside.size() >= inside.size().median() / 4]
    return shares if len(shares) > 1 else None


def quoted(members: pd.DataFrame, texts: pd.Series) -> pd.DataFrame:
    """One theme's `members` that are `QUOTED`, with a masked `quote`. Curt ones go last."""
    picked = members[members["closeness"] >= QUOTED]
    quotes = list(map(_excerpt, masked_texts(texts[picked["review"]]), picked["passage"]))
    picked = picked.assign(quote=pd.array(quotes, "str")).drop_duplicates("quote")
    curt = picked["quote"].str.len() < _LEAST_QUOTE
    return picked.iloc[np.argsort(curt, kind="stable")[:MOST_QUOTES]]


def _excerpt(text: str, passage: str) -> str:
    """A short review, or a long one from its `passage` on. A clause alone seldom says enough."""
    text = " ".join(text.replace("\n", " — ", 1).split())
    if len(text) <= _LONGEST_QUOTE:
        return text
    if (start := text.find(passage)) < 0:  # The cutting has changed its punctuation.
        return shortened(passage, _LONGEST_QUOTE)
    sentence = re.split(r"[.!?—] |[。！？]", text[:start])[-1]
    if len(sentence) <= min(_MOST_BEFORE, _LONGEST_QUOTE - len(passage) - 1):
        return shortened(text[start - len(sentence) :], _LONGEST_QUOTE)
    return shortened(f"…{text[start:]}", _LONGEST_QUOTE)
