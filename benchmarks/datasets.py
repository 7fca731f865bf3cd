"""The benchmark sets: reviews as `text` and `rating`, with the truth in `is_mismatch`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

PLANTED_SHARE = 0.02
_TEST_ROWS, _MUSICAL_ROWS = 4000, 2000


def cebab(data: Path) -> pd.DataFrame:
    """Real mismatches: three or more of five crowd votes lie on the other side of 3 stars."""
    table = pd.read_csv(data / "cebab.csv.gz", keep_default_na=False)
    low, high = table["votes_1"] + table["votes_2"], table["votes_4"] + table["votes_5"]
    is_mismatch = ((table["rating"] > 3) & (low >= 3)) | ((table["rating"] < 3) & (high >= 3))
    return table[["text", "rating"]].assign(is_mismatch=is_mismatch)


def labelled(name: str, data: Path) -> pd.DataFrame:
    """Real mismatches by a model's blind `label`: N (a complaint), P (praise) or M (neither)."""
    table = pd.read_csv(data / f"{name}.csv.gz", keep_default_na=False)
    renamed = {"content": "text", "score": "rating", "model_label": "label"}
    table = table.rename(columns=renamed).filter(["title", "text", "rating", "label"])
    return with_truth(table)


def with_truth(table: pd.DataFrame) -> pd.DataFrame:
    side = table["label"].map({"N": -1, "M": 0, "P": 1})
    return table.assign(is_mismatch=side * (table["rating"] - 3) < 0).reset_index(drop=True)


def sample(data: Path | None = None) -> pd.DataFrame:
    """The model-written sample, whose mismatches are planted among sarcastic reviews."""
    folder = Path(__file__).parent.parent / "sample_data"
    table = pd.read_csv(folder / "reviews.csv", keep_default_na=False)
    is_mismatch = table["review_id"].isin(pd.read_csv(folder / "key.csv")["review_id"])
    return table[["title", "text", "rating"]].assign(is_mismatch=is_mismatch)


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


ENGLISH = ("apps_english", "app_reviews", "hotels", "teachers")
FOREIGN = ("apps_turkish", "shop_portuguese", "gyms_danish")
FIXED: dict[str, Callable[..., pd.DataFrame]] = {
    "cebab": cebab,
    **{name: partial(labelled, name) for name in ENGLISH + FOREIGN},
    "sample": sample,
    "imdb": imdb,
}
PLANTED: dict[str, Callable[..., pd.DataFrame]] = {"clothing": clothing, "musical": musical}


def many_planted(data: Path, rows: int) -> pd.DataFrame:
    """Distinct reviews, recombined from the clothing export, with 2% of the ratings mirrored."""
    made = recombined(all_clothing(data), rows + rows // 100)
    return plant(made.drop_duplicates("text")[:rows], seed=0)
