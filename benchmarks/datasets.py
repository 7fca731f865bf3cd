"""The benchmark sets: reviews as `text` and `rating`, with the truth in `is_mismatch`."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from .app_store import app_store
from .languages import LANGUAGES, reviews_in

PLANTED_SHARE = 0.02
_TEST_ROWS, _MUSICAL_ROWS = 4000, 2000


def cebab(data: Path) -> pd.DataFrame:
    """Real mismatches: the diner's rating and the crowd's reading lie on opposite sides of 3."""
    table = pd.read_csv(data / "cebab.csv.gz", keep_default_na=False)
    crowd = pd.to_numeric(table["crowd_majority"], errors="coerce")
    return table[["text", "rating"]].assign(is_mismatch=(table["rating"] - 3) * (crowd - 3) < 0)


def imdb(data: Path) -> pd.DataFrame:
    """Real mismatches: crowd workers read the text on the other side. All 1,310 are hard cases."""
    table = pd.read_csv(data / "imdb_label_errors.csv.gz", keep_default_na=False)
    return table[["text", "rating"]].assign(is_mismatch=table["verdict"] == "flipped")


def musical(data: Path, seed: int = 0) -> pd.DataFrame:
    """2,000 Amazon reviews of musical instruments, with mismatches planted by `seed`."""
    table = pd.read_csv(data / "amazon_musical.csv.gz", keep_default_na=False)
    table = table[table["reviewText"] != ""].sample(_MUSICAL_ROWS, random_state=0)
    text = (table["summary"] + "\n" + table["reviewText"]).str.strip()
    return plant(pd.DataFrame({"text": text, "rating": table["overall"].astype(int)}), seed)


def clothing(data: Path, seed: int = 0) -> pd.DataFrame:
    """4,000 clothing reviews, always the same ones, with mismatches planted by `seed`."""
    return plant(all_clothing(data)[:_TEST_ROWS], seed)


def clothing_for_tuning(data: Path, rows: int = 3000, seed: int = 100) -> pd.DataFrame:
    """Other clothing reviews. Settings are chosen on these, never on the sets above."""
    return plant(all_clothing(data)[_TEST_ROWS:][:rows], seed)


def plant(reviews: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Mirrors the rating of 2% of all rows, drawn from those not at 3 stars."""
    reviews = reviews.reset_index(drop=True)
    chosen = np.random.default_rng(seed).choice(
        np.flatnonzero(reviews["rating"] != 3), round(PLANTED_SHARE * len(reviews)), replace=False
    )
    planted = reviews.index.isin(chosen)
    return reviews.assign(
        rating=reviews["rating"].mask(planted, 6 - reviews["rating"]), is_mismatch=planted
    )


def recombined(source: pd.DataFrame, size: int) -> pd.DataFrame:
    """Reviews of three sentences, each from one of `source` with the same rating."""
    sentences = source.assign(text=source["text"].str.split(r"(?<=[.!?]) ")).explode("text")
    reviews = source.sample(size, replace=True, random_state=0, ignore_index=True)
    random = np.random.default_rng(0)
    for rating, rated in sentences.groupby("rating"):
        rows = reviews["rating"] == rating
        drawn = random.choice(rated["text"].to_numpy(), (rows.sum(), 3))
        reviews.loc[rows, "text"] = list(map(" ".join, drawn))
    return reviews


def all_clothing(data: Path) -> pd.DataFrame:
    """Every clothing review that has a text, shuffled, with nothing planted."""
    table = pd.read_csv(data / "clothing.csv.gz", keep_default_na=False)
    table = table[table["Review Text"] != ""].sample(frac=1, random_state=0)
    text = (table["Title"] + "\n" + table["Review Text"]).str.strip()
    return pd.DataFrame({"text": text, "rating": table["Rating"]})


def foreign(languages: Sequence[str], data: Path) -> pd.DataFrame:
    return plant(reviews_in(*languages), seed=0)


FIXED: dict[str, Callable[..., pd.DataFrame]] = {
    "cebab": cebab,
    "imdb": imdb,
    "apps": app_store,
    **{language: partial(foreign, [language]) for language in LANGUAGES[1:]},
    "mixed": partial(foreign, LANGUAGES),
}
PLANTED: dict[str, Callable[..., pd.DataFrame]] = {"clothing": clothing, "musical": musical}
