import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from starlint.core.ranking import direction
from starlint.core.ranking import score as ranking
from starlint.core.ranking.curves import CURVES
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


def test_each_review_takes_the_curve_of_its_readers():
    curves = {("words",): (-2, 1, 0, 4), ("words", "judge"): (-3, 0.5, 2, 1, 5)}
    against = np.array([[0.5, np.nan, np.nan], [0.5, np.nan, 0.8], [np.nan] * 3])
    assert ranking.log_odds(against, np.zeros((3, 2)), curves).tolist() == [0, 1.5, -np.inf]
    inputs = np.column_stack([ranking.mildness(np.array([0.75, -1 / 3, 0.5])), [1, -1, 1]])
    assert ranking.log_odds(against, inputs, curves).tolist() == [0.5, 0, -np.inf]


def test_the_manuals_worked_example():
    opinions = pd.DataFrame({"words": [-0.3], "frozen": -0.5, "judge": -0.8})
    against = ranking.contradictions(np.ones(1), opinions)
    assert ranking.log_odds(against, np.zeros((1, 2)), CURVES) == pytest.approx([1.72])


def test_trained_readers_never_clear_what_a_trusted_judge_is_sure_of():
    given, opinions = shop(1000, 0)
    given[:30], opinions[:30] = 1, [0.9, 0.7, -0.95]
    opinions.loc[30:, "judge"] = opinions["judge"].clip(-0.8, 0.8)
    assert np.flatnonzero(ranking.mismatch(given, opinions) > 0.5).tolist() == list(range(30))


def test_a_judge_that_contradicts_plainly_right_ratings_loses_its_say():
    given, opinions = shop(1000, 20)
    guessing = opinions.assign(judge=np.random.default_rng(0).choice([-0.95, 0.95], 1000))
    trust = [
        score_reviews(pd.Series(3 + 2 * given), Scale(1, 5), each)["trust"].mean()
        for each in (opinions, guessing)
    ]
    assert trust == [1, 0]
    suspects = ranking.mismatch(given, guessing) > 0.5
    assert suspects[:20].sum() >= 15 and suspects[20:].sum() == 0


def test_a_doubtful_review_scores_higher_where_plain_mismatches_are_common():
    doubtful = []
    for wrong in (0, 300):
        given, opinions = shop(3000, wrong)
        given[-1], opinions.iloc[-1] = 1, -0.36
        doubtful.append(ranking.mismatch(given, opinions)[-1])
    assert doubtful[1] > 1.5 * doubtful[0]


def test_neutral_mismatches_are_scored_both_ways_and_never_suspects():
    scale = Scale(0, 2, labels=("negative", "neutral", "positive"))
    ratings, read = pd.Series([1.0, 1, 2, 2, 0]), [-0.9, 0.1, 0.02, 0.8, 0.9]
    scores = score_reviews(ratings, scale, pd.DataFrame({"judge": read})).sort_index()
    assert (scores["neutral_mismatch"] > 0.5).tolist() == [True, False, True, False, False]
    assert scores["suspect"].tolist() == [False] * 4 + [True]
    assert scores["reason"][[0, 2]].tolist() == [
        "Rated neutral, though the text reads as a complaint.",
        "Rated positive, though the text reads as neutral.",
    ]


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
    whole = ranking.mismatch(given, timid.assign(judge=opinions["judge"] / 0.75)).sum()
    assert whole == pytest.approx(2000, rel=0.2)
    assert ranking.mismatch(given, sampled).sum() == pytest.approx(whole, rel=0.15)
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
