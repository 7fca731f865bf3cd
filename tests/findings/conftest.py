import pandas as pd
import pytest

from starlint.core.findings.finding import Corpus
from starlint.core.findings.kinds import KINDS
from starlint.core.reviews import Choices, read_export
from starlint.core.reviews.records import Reviews


@pytest.fixture
def corpus_of():
    """Makes a corpus of texts, rated 5 unless `rating` says otherwise."""

    def make(texts, rating=5, suspect=False, split="all", **columns):
        frame = pd.DataFrame({"text": texts, "rating": rating, **columns})
        roles = {role: role if role in columns else "" for role in ("product", "date", "author")}
        export = read_export(frame, Choices(("text",), "rating", (1, 5), **roles))
        scores = pd.DataFrame({"mismatch": 0.9, "suspect": suspect, "reason": "Why."}, frame.index)
        reviews = Reviews(export.records.query("skipped == ''"), export.reading.scale)
        scores = scores.loc[reviews.index]
        return Corpus(export.records, reviews, scores, pd.Series(split, frame.index))

    return make


@pytest.fixture
def find(corpus_of):
    return lambda kind, *texts, **columns: KINDS[kind].find(corpus_of(*texts, **columns))
