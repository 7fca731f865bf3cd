"""Which passages are quoted for a theme."""

import numpy as np
import pandas as pd
import pytest

from starlint.core.analysis.themes import quoted
from starlint.core.themes.quotes import share_of_name, with_confirmed
from starlint.core.themes.theme import COMPLAINT, FOUND, LINE_TYPES, PRAISE, Theme, no_lines

NOISE = Theme.new(COMPLAINT, "Noise", FOUND)


def quotes(odds, theme=NOISE):
    """For passages, the closest first, and a judge's `odds`: the quotes, and what it was asked."""
    texts, asked = pd.Series(list(odds)), []

    def confirm(passages, names):
        asked.extend(passages)
        assert set(names) == {theme.name}
        return np.array([odds[passage] for passage in passages])

    lines = [(at, theme.key, "", text, 2, 0.8 - at / 100) for at, text in texts.items()]
    lines = pd.DataFrame(lines, columns=list(LINE_TYPES)).astype(LINE_TYPES)
    members = with_confirmed(lines, [theme], confirm).assign(theme=theme.name, side=1)
    found = quoted(members.sort_values("closeness", ascending=False), texts)
    return found["quote"].tolist(), asked


def test_only_what_the_judge_is_sure_of_is_quoted():
    odds = {"No noise at all": -2, "Awful noise": 2, "Some noise": 0.3, "Noise all night": 1}
    assert quotes(odds)[0] == ["Awful noise", "Noise all night"]


def test_the_judge_reads_those_with_the_name_first_and_stops_at_three_quotes():
    odds = {"The lift rattled": 3, "Noise one": 2, "NOISE ONE": 2, "Noise two": 2, "Noisy": 2}
    assert quotes(odds) == (["Noise one", "Noise two", "Noisy"],) * 2


def test_a_passage_without_the_name_is_quoted_only_if_none_has_it():
    assert quotes({"The staff were rude": 3, "Awful noise": 2})[0] == ["Awful noise"]
    assert quotes({"The lift rattled": 3})[0] == ["The lift rattled"]


def test_after_nine_doubtful_passages_the_least_doubted_is_the_one_quote():
    odds = {f"Noise {n}": -abs(n - 4) for n in range(12)}
    assert quotes(odds) == (["Noise 4"], list(odds)[:9])


@pytest.mark.parametrize("theme", [NOISE, Theme.new(PRAISE, "Noise", FOUND)])
def test_without_the_judge_s_answer_the_closest_are_quoted(theme):
    odds = {f"Noise {n}": np.nan for n in range(4)}
    found, asked = quotes(odds, theme)
    assert (found, bool(asked)) == (list(odds)[:3], theme.kind == COMPLAINT)


def test_the_judge_is_not_asked_about_a_theme_without_members():
    assert with_confirmed(no_lines(), [NOISE], pytest.fail).empty


@pytest.mark.parametrize(
    ("name", "share"),
    [("Can't order card", 1), ("Price and delivery", 1), ("Card details", 0.5), ("👎", 0)],
)
def test_a_passage_has_a_name_by_its_stems(name, share):
    assert share_of_name(name, "I ordered two cards and nothing was delivered") == share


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
