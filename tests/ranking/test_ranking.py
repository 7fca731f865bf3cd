import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from starlint.core.ranking import direction
from starlint.core.ranking import score as ranking
from starlint.core.ranking.reasons import score_reviews
from starlint.core.reviews import Scale

READERS = ("words", "frozen", "judge")


def shop(reviews, wrong, seed=0):
    """Leans as given and as three readers read them, with the first `wrong` ratings mirrored."""
    random = np.random.default_rng(seed)
    true = random.choice([-1, -0.5, 0.5, 1], reviews, p=[0.15, 0.05, 0.15, 0.65])
    read = {name: 0.75 * true + random.normal(0, 0.15, reviews) for name in READERS}
    return np.where(np.arange(reviews) < wrong, -true, true), pd.DataFrame(read)


def test_the_blend_is_a_weighted_mean_of_the_kinds_that_read_the_review():
    opinions = pd.DataFrame({"words": 0.3, "judge": [-0.4, np.nan], "pretrained": [-0.8, np.nan]})
    assert ranking.blend(opinions) == pytest.approx([(0.3 - 4 * 0.6) / 5, 0.3])


def test_the_tuned_model_counts_half_as_much_as_the_frozen_head():
    opinions = pd.DataFrame({"frozen": [0.9, np.nan], "tuned": [0.3, 0.3]})
    assert ranking.blend(opinions) == pytest.approx([0.7, 0.3])


def test_each_review_takes_the_curve_of_its_readers():
    curves = {("words",): (-2, 1, 4), ("words", "judge"): (-3, 0.5, 1, 5)}
    against = np.array([[0.5, np.nan, np.nan], [0.5, np.nan, 0.8], [np.nan] * 3])
    assert ranking.log_odds(against, np.array([1, -1, 1]), curves).tolist() == [0, 1.5, -np.inf]
    mild = ranking.log_odds(against, np.array([0.75, -1 / 3, 0.5]), curves)
    assert mild.tolist() == [0.5, 2, -np.inf]


def test_contradiction_is_the_distance_past_the_middle():
    found = ranking.contradiction(
        np.array([1, -0.5, 1, 0, 0, 1 / 9]), np.array([-0.7, 0.2, 0.9, 1.3, 0, -0.8])
    )
    assert found == pytest.approx([0.7, 0.2, -0.9, 0, -1, -0.2])


def test_a_clean_file_has_no_suspects_and_a_dirty_one_about_as_many_as_it_holds():
    assert (ranking.mismatch(*shop(3000, 0)) > 0.5).sum() == 0
    suspects = ranking.mismatch(*shop(3000, 150)) > 0.5
    assert suspects[:150].mean() > 0.8
    assert suspects[150:].sum() < 10


def test_the_judges_sample_corrects_the_count_among_the_reviews_that_it_did_not_read():
    given, opinions = shop(20_000, 2000)
    timid = opinions[["words"]] / 3
    sampled = timid.assign(judge=opinions["judge"].where(np.arange(20_000) % 40 == 0) / 0.75)
    assert abs(ranking.mismatch(given, sampled).sum() - 2000) < 400
    assert (ranking.mismatch(given, sampled) > 0.5).sum() > 2 * (
        ranking.mismatch(given, timid) > 0.5
    ).sum()


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.tuples(st.sampled_from([-1, -0.5, 0, 0.5, 1]), st.floats(-2, 2)), min_size=1))
def test_scores_are_probabilities_and_the_same_on_a_mirrored_scale(reviews):
    leans, read = np.array(reviews, dtype=float).T
    scores = ranking.mismatch(leans, pd.DataFrame({"words": read}))
    assert ((scores >= 0) & (scores <= 1)).all()
    assert not (scores[leans == 0] > 0.5).any()
    assert ranking.mismatch(-leans, pd.DataFrame({"words": -read})) == pytest.approx(
        scores, abs=1e-3
    )


def test_the_queue_puts_mismatches_first_then_raving_neutral_reviews_and_says_why():
    ratings = pd.Series([5.0, 3, 1, 4, 5])
    opinions = pd.DataFrame(
        {"words": [0.9, 0.95, 0.9, 0.1, -0.7], "pretrained": [1, 1, 1, 0.1, -0.9]}
    )
    scores = score_reviews(ratings, Scale(1, 5), opinions)
    assert scores.index.tolist() == [2, 4, 1, 3, 0]
    assert scores["suspect"].tolist() == [True, True, False, False, False]
    assert scores["reason"].tolist() == [
        "Rated 1, but the text reads as praise (suggested: 5). Models that read it so: 2 of 2.",
        "Rated 5, but the text reads as a complaint (suggested: 1). "
        "Models that read it so: 2 of 2.",
        "Rated 3, though the text reads as praise.",
        "Rated 4, and the text reads as mixed.",
        "Rated 5, and the text agrees.",
    ]


def test_reasons_use_the_files_own_words_and_direction():
    scale = Scale(0, 1, labels=("No", "Yes"))
    opinions = pd.DataFrame({"pretrained": [0.95]})
    (reason,) = score_reviews(pd.Series([0.0]), scale, opinions, backwards=True)["reason"]
    assert reason == "Rated No, but the text reads as a complaint (suggested: Yes)."


def test_a_scale_runs_backwards_only_if_both_sides_say_so():
    leans = np.array([-1] * 20 + [1] * 6)
    assert direction.runs_backwards(leans, -leans)
    assert not direction.runs_backwards(leans, leans)
    assert not direction.runs_backwards(leans, np.ones(26))
    assert not direction.runs_backwards(leans[17:23], -leans[17:23])
