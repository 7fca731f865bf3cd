"""Which passages are quoted for a theme."""

import numpy as np
import pandas as pd
import pytest

from starlint.core.analysis.themes import quoted
from starlint.core.themes.quotes import share_of_name, with_confirmed
from starlint.core.themes.theme import (
    COMPLAINT,
    FOUND,
    LINE_TYPES,
    PRAISE,
    SPECIFIC,
    Theme,
    no_lines,
)

NOISE = Theme.new(COMPLAINT, "Noise", FOUND)


def quotes(leans, theme=NOISE, complaints=()):
    """For passages, the closest first, and a judge's `leans`: the quotes, and what it was asked."""
    texts, asked = pd.Series(list(leans)), []

    def confirm(passages):
        asked.extend(passages)
        return np.array([leans[passage] for passage in passages])

    lines = [(at, theme.key, "", text, 2, 0.8 - at / 100) for at, text in texts.items()]
    lines += [(at, SPECIFIC, "", "", 1, 0) for at in complaints]
    lines = pd.DataFrame(lines, columns=list(LINE_TYPES)).astype(LINE_TYPES)
    members = with_confirmed(lines, [theme], confirm).assign(theme=theme.name, side=1)
    found = quoted(members.sort_values("closeness", ascending=False), texts)
    return found["quote"].tolist(), asked


def test_only_plain_complaints_are_quoted():
    leans = {"No noise at all": 0.5, "Awful noise": -1, "Some noise": -0.3, "Noisy nights": -0.5}
    assert quotes(leans)[0] == ["Awful noise", "Noisy nights"]


def test_the_judge_reads_distinct_passages_with_the_name_until_it_has_three():
    passages = ["The staff were rude", "Noise one", "NOISE ONE", "Noise two", "Noisy", "Noise four"]
    assert quotes(dict.fromkeys(passages, -1)) == (["Noise one", "Noise two", "Noisy"],) * 2


def test_a_review_that_complains_as_a_whole_goes_before_closer_ones():
    assert "Noise 4" in quotes({f"Noise {n}": -1 for n in range(5)}, complaints=[4])[0]


def test_a_passage_without_the_name_is_quoted_if_none_has_it():
    assert quotes({"The lift rattled": -1})[0] == ["The lift rattled"]


def test_after_nine_mild_passages_the_least_pleased_is_the_one_quote():
    leans = {f"Noise {n}": abs(n - 4) / 10 for n in range(12)}
    assert quotes(leans) == (["Noise 4"], list(leans)[:9])


def test_praise_is_quoted_by_its_name_without_the_judge():
    view = Theme.new(PRAISE, "Great view", FOUND)
    assert quotes({"Great stay": 1, "The view is great": 1}, view) == (["The view is great"], [])


def test_without_the_judge_s_answer_the_closest_are_quoted():
    leans = {f"Noise {n}": np.nan for n in range(4)}
    assert quotes(leans)[0] == list(leans)[:3]


def test_the_judge_is_not_asked_about_a_theme_without_members():
    assert with_confirmed(no_lines(), [NOISE], pytest.fail).empty


@pytest.mark.parametrize(
    ("name", "share"),
    [("Can't order card", 1), ("Price and order", 1), ("Card details", 0.5), ("👎", 0)],
)
def test_a_passage_has_a_name_by_its_stems(name, share):
    assert share_of_name(name, "I am not able to be ordering cards") == share


def test_a_quote_is_borne_out_by_its_rating_and_has_the_theme_s_name():
    texts = pd.Series(
        [
            "No noise at all from the street outside",
            "The lift rattled past our room all night",
            "Noise",
            "The noise from the street kept us awake",
            "They made a lot of noise about their award",
        ]
    )
    members = pd.DataFrame({"review": texts.index, "passage": texts, "theme": "Noise"})
    found = quoted(members.assign(side=[0, 1, 1, 1, 1], closeness=[0.8, 0.8, 0.7, 0.6, 0.3]), texts)
    assert found["review"].tolist() == [3, 1, 2]


@pytest.mark.parametrize(
    ("before", "opening"), [("Sadly, ", "Sadly, the pool"), ("So " * 40, "…the pool")]
)
def test_a_long_review_is_quoted_from_its_passage_on(before, opening):
    text = f"{'Nice lobby. ' * 30}{before}the pool is on the roof. It was shut. {'Bye. ' * 60}"
    line = {"review": [0], "passage": "the pool is on the roof", "theme": "Pool"}
    (quote,) = quoted(pd.DataFrame(line).assign(side=1, closeness=1), pd.Series([text]))["quote"]
    assert quote.startswith(f"{opening} is on the roof. It was shut.") and len(quote) < 250
