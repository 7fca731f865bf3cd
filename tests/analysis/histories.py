"""Files whose history is known, and their timelines."""

import numpy as np
import pandas as pd

from starlint.core.analysis.comparison import Cohort
from starlint.core.analysis.timeline import Timeline
from starlint.core.reviews import Scale

SCALE, START = Scale(1, 5), pd.Timestamp("2025-01-01")


def year(seed=0):
    """Five reviews a day. One in five complains, and a quarter of those of "Login"."""
    random, days = np.random.default_rng(seed), np.repeat(np.arange(365), 5)
    complaint = random.random(len(days)) < 0.2
    words = random.choice([a + b for a in "abcdefgh" for b in "aeiou"], (len(days), 4))
    return pd.DataFrame(
        {
            "day": days,
            "rating": np.where(complaint, 1.0, 5.0),
            "text": list(map(" ".join, words)),
            "product": "",
            "author": np.arange(len(days)),
            "complaint": complaint,
            "theme": np.where(complaint & (random.random(len(days)) < 0.25), "Login", ""),
            "version": "",
        }
    )


def broken(reviews, first, last, theme="Login", words=""):
    """Three of each day's five reviews complain of one thing."""
    hit = reviews["day"].between(first, last) & (reviews.index % 5 < 3)
    reviews.loc[hit, ["rating", "complaint", "theme"]] = 1.0, True, theme
    reviews.loc[hit, "text"] += words
    return reviews


def timeline(reviews):
    reviews = reviews.assign(date=START + pd.to_timedelta(reviews["day"], "D"))
    reviews = reviews.assign(origin=reviews["product"], suspect=False)
    themes = reviews.query("theme != ''")["theme"].rename_axis("review").reset_index()
    versions = reviews.query("version != ''")["version"]
    scores = themes.rename(columns={"theme": "subject"}).assign(score=2.0)
    records = reviews[["date", "rating", "origin"]]
    return Timeline(SCALE, records, reviews, themes, scores, scores[:0], versions)


def cohort(reviews):
    reviews = reviews.assign(probability=0, correction=0, flagged=False, polarity=1)
    members = reviews.query("theme != ''")["theme"].rename_axis("review").reset_index()
    names = sorted(set(members["theme"]))
    return Cohort("", SCALE, reviews, reviews["rating"], reviews["product"], names, members)
