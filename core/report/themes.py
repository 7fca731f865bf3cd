"""The themes in words."""

import pandas as pd

from starlint.core.themes.edits import ADD, DELETE, MERGE, RENAME, SPLIT, Applied
from starlint.core.themes.theme import COMPLAINT, SPECIFIC, VAGUE
from starlint.core.wording import counted

from .claims import trend_words

UNTHEMED = {SPECIFIC: "Other complaints", VAGUE: "Name no fault"}
"""What the complaints in no theme are called."""
_NAMED = 3
_EDITS = {
    ADD: "Added “{name}”",
    RENAME: "Renamed “{name}” to “{other}”",
    MERGE: "Merged “{name}” into “{other}”",
    SPLIT: "Split “{other}” from “{name}”",
    DELETE: "Deleted “{name}”",
}


def themes_sentence(themes: pd.DataFrame, kind: str = COMPLAINT) -> str:
    """Names the largest `themes` of one `kind`, which are a table of `count_themes`."""
    largest = themes[themes["reviews"] > 0].head(_NAMED)
    if largest.empty:
        return f"No {kind} comes up often enough to make a theme."
    named = [f"“{name}” ({count:,})" for name, count in largest[["name", "reviews"]].values]
    verb = "complain most of" if kind == COMPLAINT else "give most praise to"
    return f"People {verb} {', '.join(named)}."


def size_sentence(theme: pd.Series, kind: str) -> str:
    """The size and the impact of a `theme`, which is a line of `count_themes`."""
    said = (
        f"{counted(theme['reviews'], 'review')}, likely between {theme['low']:,} and "
        f"{theme['high']:,}."
    )
    if theme["hidden"]:
        rating = "good" if kind == COMPLAINT else "poor"
        said += f" A {rating} rating hides {theme['hidden']:,} of them."
    if trend := trend_words(theme["trend"]):
        said += f" {trend}"
    if stars := round(theme["impact"], 2):
        way = "higher" if stars > 0 else "lower"
        said += f" Without it, the average would be {abs(stars):.2f} stars {way}."
    return said


def edit_sentence(applied: Applied) -> str:
    """What an edit did."""
    return _EDITS[applied.edit.change].format(name=applied.name, other=applied.other)
