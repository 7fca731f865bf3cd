import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from starlint.core.models.linear import activation_leans, word_leans
from starlint.core.models.sampling import assign_folds
from starlint.core.reviews import Scale
from starlint.core.reviews.records import Reviews


def copy_groups(texts):
    return Reviews(texts.to_frame("model_text"), Scale(1, 5)).copy_groups


def test_texts_that_differ_in_case_spacing_or_punctuation_are_copies():
    texts = pd.Series(["Great pan!", "great  pan", "GREAT\npan…", "Great pot", "👍", "👎"])
    assert copy_groups(texts).tolist() == [0, 0, 0, 1, 2, 3]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.tuples(st.text("abAB !", max_size=4), st.sampled_from([-1, 0, 1])), min_size=1))
def test_copies_share_a_fold_whatever_their_ratings(reviews):
    texts, leans = pd.Series([text for text, _ in reviews]), np.array([lean for _, lean in reviews])
    bare = [text.lower().replace(" ", "").replace("!", "") for text in texts]
    assert (
        pd.Series(assign_folds(copy_groups(texts), leans, seed=3)).groupby(bare).nunique() == 1
    ).all()


def test_a_rare_side_is_dealt_evenly():
    leans = np.array([-1] * 20 + [1] * 980)
    folds = assign_folds(np.arange(1000), leans, seed=0)
    assert np.bincount(folds[:20]).tolist() == [2] * 10


def test_the_cheap_readers_ignore_a_reviews_own_rating():
    random = np.random.default_rng(0)
    texts = pd.Series([" ".join(random.choice(list("abcdefgh"), 4)) for _ in range(60)])
    activations, leans, folds = (
        random.normal(size=(60, 8)),
        random.uniform(-1, 1, 60),
        np.arange(60) % 5,
    )
    changed = np.where(folds == 0, -leans, leans)
    for reader, features in ((word_leans, texts), (activation_leans, activations)):
        before, after = reader(features, leans, folds), reader(features, changed, folds)
        assert (before[folds == 0] == after[folds == 0]).all()
        assert (before[folds != 0] != after[folds != 0]).all()
