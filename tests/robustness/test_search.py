from dataclasses import replace

import pandas as pd
import pytest

from starlint.core.robustness.search import Recipe, build_recipe, search
from starlint.core.robustness.words import changeable_words, swapped

SWAPS = {"good": ["fine", "okay"], "great": ["fine", "okay"], "food": ["meal"]}
RECIPE = Recipe(lambda words: [SWAPS.get(w.typed.lower(), []) for w in words], "delete")


def attack(victim, *texts, recipe=RECIPE, **options):
    return search(victim, pd.DataFrame({"model_text": texts, "side": True}), recipe, **options)


@pytest.mark.parametrize("ranking", ["delete", "mask", "pwws"])
def test_the_weightiest_word_goes_first_and_the_search_stops_at_success(counter, ranking):
    # 3 + 2 - 2 = 3, and "okay" for "great" leaves -0.5.
    recipe = replace(RECIPE, ranking=ranking)
    (outcome,) = attack(counter, "Good food, great view, bad wine", recipe=recipe).itertuples()
    assert outcome.attacked_text == "Good food, okay view, bad wine"
    assert (outcome.succeeded, outcome.words_changed) == (True, 1)


def test_a_swap_that_loses_the_meaning_is_not_made(counter):
    strict = replace(RECIPE, similar=lambda pairs: ["okay" not in new for _, new in pairs])
    (outcome,) = attack(counter, "great view", recipe=strict).itertuples()
    assert (outcome.attacked_text, outcome.succeeded) == ("fine view", False)
    for shortest, succeeds in ((2, False), (3, True)):
        outcome = attack(counter, "great view", recipe=replace(strict, shortest_checked=shortest))
        assert outcome["succeeded"].item() == succeeds


@pytest.mark.parametrize("ranking", ["delete", "pwws"])
@pytest.mark.parametrize("budget", [4, 7, 20])
def test_the_budget_holds_and_every_query_is_counted(counter, ranking, budget):
    outcome = attack(
        counter, "great " * 30, recipe=replace(RECIPE, ranking=ranking), queries=budget
    )
    assert sum(map(len, counter.batches)) == outcome["queries"].item() <= budget


def test_reviews_share_batches_and_get_what_they_would_alone(counter):
    texts = ["good", "great food", "great good slow", "no word to swap"]
    together = attack(counter, *texts)
    shared_batches = len(counter.batches)
    alone = pd.concat([attack(counter, text) for text in texts])
    assert together["attacked_text"].tolist() == alone["attacked_text"].tolist()
    assert len(together) == 3
    assert shared_batches < len(counter.batches) - shared_batches


def test_the_rough_model_never_decides_a_success(counter):
    rough = type(counter)()
    rough.weights["fine"] = -5
    only_fine = replace(RECIPE, propose=lambda words: [["fine"] for _ in words])
    assert not attack(counter, "great", recipe=only_fine, rough=rough)["succeeded"].item()


def test_an_adaptive_attacker_goes_on_until_the_alarm_is_silent(counter):
    text = "great good bad"
    blind = attack(counter, text)
    knowing = attack(
        counter, text, shortfall=lambda texts, predictions: predictions.activations[:, 0] + 2
    )
    assert blind["attacked_text"].item() == "okay good bad"
    assert (knowing["attacked_text"].item(), knowing["succeeded"].item()) == ("okay okay bad", True)


def test_capitals_and_articles_follow_a_swap():
    text = "GREAT price, a good buy"
    words = {word.typed: word for word in changeable_words(text)}
    swaps = {words["GREAT"]: "fine", words["good"]: "excellent"}
    assert swapped(text, swaps) == "FINE price, an excellent buy"


def test_misspellings_keep_the_first_letter_and_are_one_slip_away():
    from rapidfuzz.distance import OSA

    words = changeable_words("Wonderful kettle, big lid")
    for word, slips in zip(words, build_recipe("deepwordbug").propose(words), strict=True):
        assert slips
        assert all(s[0] == word.typed[0] and OSA.distance(s, word.typed) == 1 for s in slips)
