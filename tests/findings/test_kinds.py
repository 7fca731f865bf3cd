import numpy as np
import pandas as pd
import pytest

from starlint.core.errors import StarlintError
from starlint.core.findings.finding import COLUMNS
from starlint.core.findings.kinds import KINDS, kind_named, search

LAMP = "This lamp gives a warm light and the arm stays where I put it every time"
TORCH = LAMP.replace("lamp", "torch")
PAN = "The pan warped on the first day and the handle came loose soon after that"


@pytest.mark.parametrize("texts", [["Good"], ["👍", "!"], [LAMP, PAN], [LAMP, LAMP, TORCH, ""]])
def test_any_file_gives_one_shape_and_a_word_on_every_kind(corpus_of, texts):
    found = search(corpus_of(texts))
    assert found.findings.dtypes.astype(str).to_dict() == COLUMNS
    assert found.findings["score"].between(0, 1).all()
    assert not found.findings.duplicated(["review", "kind"]).any()
    assert found.checks["kind"].tolist() == list(KINDS)
    assert (found.checks["ran"] | (found.checks["note"] != "")).all()


def test_an_unknown_kind_is_refused_with_the_known_ones():
    with pytest.raises(StarlintError, match="near_duplicate"):
        kind_named("duplicates")


def test_the_largest_group_is_first_and_stock_phrases_are_only_counted(corpus_of):
    found = search(corpus_of([PAN, PAN, LAMP, f"{LAMP.upper()}!", LAMP, "Good", "good"]))
    duplicates = found.findings[found.findings["kind"] == "duplicate"]
    assert duplicates[["review", "group"]].to_numpy().tolist() == [
        [2, 1], [3, 1], [4, 1], [0, 2], [1, 2],
    ]  # fmt: skip
    note = found.checks.set_index("kind").at["duplicate", "note"]
    assert note == "Not flagged: 2 reviews that share 1 short stock phrase."


def test_near_duplicates_are_scored_by_their_likeness(find):
    found = find("near_duplicate", [LAMP, PAN, TORCH, PAN])
    assert found.index.tolist() == [0, 2]
    assert found["score"].tolist() == pytest.approx([1 - 9 / (2 * len(LAMP) + 1)] * 2)


def test_short_sentences_that_strangers_could_share_are_no_near_duplicates(find):
    texts = [f"I am not able to change my {it}" for it in ("delivery address", "phone number")]
    assert find("near_duplicate", texts).empty
    edited = [texts[0], texts[0].upper().replace("ADDRESS", "ADRESS")]
    assert find("near_duplicate", edited)["score"].tolist() == pytest.approx([86 / 87] * 2, 0.01)


def test_the_outvoted_side_of_a_conflict_scores_higher(find):
    found = find("conflicting_label", [LAMP] * 4 + [PAN] * 2, rating=[5, 4, 1, 3, 1, 3])
    assert found["score"].to_dict() == {0: 0.5, 1: 0.5, 2: 0.75, 3: 0.75, 4: 0.5, 5: 0.5}
    assert found["reason"][0].endswith("text, 1 rated low, 1 at the middle and 2 high.")


def test_a_leak_crosses_splits_and_stays_in_the_held_out_one(corpus_of):
    texts = [LAMP, TORCH, PAN, PAN, "Good", "Good", PAN]
    corpus = corpus_of(texts, split=["train", "test", "train", "train", "train", "test", ""])
    found = KINDS["leakage"].find(corpus)
    assert found["reason"].str.extract("“(.*)”")[0].to_dict() == {0: "test", 1: "train"}
    members = found.assign(split=corpus.splits, text=corpus.reviews.texts, dropping=True)
    assert KINDS["leakage"].spare(members).tolist() == [1]


def test_only_a_surge_that_is_alike_in_rating_or_wording_is_a_burst(find):
    random = np.random.default_rng(0)
    days = [*random.integers(0, 365, 600), *[100] * 60]
    dates = pd.Timestamp("2024-01-01") + pd.to_timedelta(days, "D")
    usual = random.choice([1, 2, 3, 4, 5], 660, p=[0.15, 0.05, 0.1, 0.2, 0.5])

    def burst(ratings, texts="Fine"):
        rating = [*usual[:600], *ratings]
        return find("burst", texts, rating=rating, date=dates, product="Lamp")

    assert burst(usual[600:]).empty
    assert burst([1] * 42 + [2] * 12 + [3] * 6).empty  # as after an outage
    for end in (1, 5):
        found = burst([end] * 60)
        assert set(found.index) >= set(range(600, 660)) and set(dates[found.index]) == {dates[600]}
        assert "of “Lamp” in a burst, 2024-04-10." in found["reason"].iloc[0]
        assert f"are rated {end}," in found["reason"].iloc[0]
    copied = ["Fine"] * 652 + ["The finest lamp that money can buy, so order yours today"] * 8
    assert sorted(burst(usual[600:], copied).index) == list(range(652, 660))


def test_an_author_stands_out_only_beyond_chance_and_is_not_named(find):
    authors = ["backwards"] * 3 + ["busy"] * 150 + [f"user {n}" for n in range(150)]
    suspect = np.isin(np.arange(303), [0, 1, 2, 10, 20, 200])
    found = find("author", "Fine", author=authors, suspect=suspect)
    assert found["reason"].to_dict() == dict.fromkeys(
        range(3), "3 of this author's 3 reviews are suspects."
    )
