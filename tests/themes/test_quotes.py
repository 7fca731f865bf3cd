"""Which passages are quoted for a theme."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import HashingVectorizer

from starlint.core.analysis.themes import quoted
from starlint.core.themes.edits import NO_CHECKS, SPLIT, Edit, apply_edits
from starlint.core.themes.quotes import share_of_name, with_quotes
from starlint.core.themes.reading import PassageReader
from starlint.core.themes.theme import COMPLAINT, FOUND, LINE_TYPES, PRAISE, Theme, no_lines
from starlint.core.themes.wishes import WISH_THEME

NOISE = Theme.new(COMPLAINT, "Noise", FOUND)


@cache
def reader():
    """For its encoder, texts are alike as far as they share words."""
    words = HashingVectorizer(n_features=512, alternate_sign=False)
    lines = [("Lovely view", 0.9), ("Dirty room", -0.9)] * 20
    reviews = pd.DataFrame(lines, columns=["text", "lean"])
    return PassageReader(reviews, lambda texts: words.transform(texts).toarray(), 100_000)


def quotes(leans, theme=NOISE, judged=True, closest=0.8):
    """For passages, the closest first, and a judge's `leans`: the quotes, and what it was asked."""
    texts, asked = pd.Series(list(leans)), []

    def judge(passages):
        asked.extend(passages)
        return np.array([leans[passage] for passage in passages])

    lines = [(at, theme.key, "", text, 2, closest * 0.99**at) for at, text in texts.items()]
    lines = pd.DataFrame(lines, columns=list(LINE_TYPES)).astype(LINE_TYPES)
    members = with_quotes(lines, [theme], reader(), judge if judged else None)
    found = quoted(members.sort_values("closeness", ascending=False), texts)
    return found["quote"].tolist(), asked


def test_only_plain_complaints_are_quoted_and_the_plainest_first():
    leans = {"Zero noise": 0.5, "Nightly noise": -0.7, "Some noise": 0.1, "Constant noise": -1}
    assert quotes(leans)[0] == ["Constant noise", "Nightly noise"]


def test_the_judge_reads_distinct_passages_with_the_name_until_it_has_three():
    passages = ["The staff were rude", "Noise aa", "NOISE AA", "Noise bb", "Noise cc", "Noise dd"]
    assert quotes(dict.fromkeys(passages, -1)) == (["Noise aa", "Noise bb", "Noise cc"],) * 2


def test_a_passage_that_is_about_the_name_goes_before_a_closer_one_that_mentions_it():
    leans = {
        "They made such a noise about their new award": -1,
        "Noise, noise and more noise tonight": -1,
    }
    assert quotes(leans)[0] == list(leans)[::-1]


def test_after_nine_mild_passages_a_theme_has_no_quote():
    leans = {f"Noise {n}{n}": 0.3 for n in "abcdefghijkl"}
    assert quotes(leans) == ([], list(leans)[:9])


def test_the_judge_is_spared_the_passages_that_no_answer_could_save():
    assert quotes({"The lift rattled": -1}, closest=0.01) == ([], [])


def test_praise_must_praise():
    view = Theme.new(PRAISE, "View", FOUND)
    assert quotes({"View blocked": -0.5, "Lovely view": 1}, view)[0] == ["Lovely view"]


def test_the_plainest_wishes_are_quoted_without_the_judge():
    leans = dict.fromkeys(["Add a timer", "I wish it folded", "Bring it back", "Needs hooks"], 1)
    assert quotes(leans, WISH_THEME) == (list(leans)[:3], [])


@pytest.mark.parametrize("judged", [True, False])
def test_without_a_judge_s_answer_the_likeliest_are_quoted(judged):
    leans = {f"Noise {n}{n}": np.nan for n in "abcd"}
    assert quotes(leans, judged=judged)[0] == list(leans)[:3]


def test_the_judge_is_not_asked_about_a_theme_without_members():
    assert with_quotes(no_lines(), [NOISE], reader(), pytest.fail).empty


def test_both_halves_of_a_split_theme_have_quotes_of_their_own():
    lines = [(at, NOISE.key, "", "Loud", 2, 1.5 if at < 3 else at / 10) for at in range(8)]
    lines += [(at, NOISE.key, "Street", "Loud", 2, at / 10) for at in range(4)]
    lines = pd.DataFrame(lines, columns=list(LINE_TYPES)).astype(LINE_TYPES)
    shown = apply_edits([NOISE], lines, [Edit(1, SPLIT, NOISE.key, "Street")], NO_CHECKS)
    texts = pd.Series([f"Review {at}" for at in range(8)])
    members = shown.members(COMPLAINT).groupby("theme")
    found = {name: quoted(own, texts)["review"].tolist() for name, own in members}
    assert found == {"Noise": [7, 6, 5], "Street": [3, 2, 1]}


@pytest.mark.parametrize(
    ("name", "share"),
    [("Can't order card", 1), ("Price and order", 1), ("Card details", 0.5), ("👎", 0)],
)
def test_a_passage_has_a_name_by_its_stems(name, share):
    assert share_of_name(name, "I am not able to be ordering cards") == share


def test_a_curt_quote_goes_last():
    texts = pd.Series(["Noise", "The noise from the street kept us awake", "Noise all night long"])
    members = pd.DataFrame({"review": texts.index, "passage": texts, "closeness": [1.9, 1.8, 0.9]})
    assert quoted(members, texts)["review"].tolist() == [1, 0]


@pytest.mark.parametrize(
    ("before", "opening"), [("Sadly, ", "Sadly, the pool"), ("So " * 40, "…the pool")]
)
def test_a_long_review_is_quoted_from_its_passage_on(before, opening):
    text = f"{'Nice lobby. ' * 30}{before}the pool is on the roof. It was shut. {'Bye. ' * 60}"
    line = {"review": [0], "passage": "the pool is on the roof", "theme": "Pool"}
    (quote,) = quoted(pd.DataFrame(line).assign(closeness=1), pd.Series([text]))["quote"]
    assert quote.startswith(f"{opening} is on the roof. It was shut.") and len(quote) < 250
