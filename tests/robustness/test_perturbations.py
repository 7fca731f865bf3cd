import json
import os
import sys
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from starlint.core.errors import StarlintError
from starlint.core.reviews.text import add_typos, typos_at_rate
from starlint.core.robustness.catalogue import AttackOptions
from starlint.core.robustness.checklist import (
    OURS,
    contract,
    contraction_variants,
    expand,
    find_engine,
)
from starlint.core.robustness.perturbations import (
    Perturbation,
    build_perturbations,
    function_perturbation,
    perturb,
)
from starlint.core.store.uploads import SAMPLE


@pytest.fixture
def vectors(shared):
    return json.loads((shared / "checklist_vectors.json").read_text())


def test_typos_equal_checklists_recorded_ones(vectors):
    for case in vectors["add_typos"]:
        random = np.random.RandomState(case["numpy_seed"])
        assert add_typos(case["text"], case["typos"], random) == case["result"]


def test_contractions_equal_checklists_recorded_ones(vectors):
    for case in vectors["contractions"]:
        assert contraction_variants(case["text"]) == case["contractions"]
        assert (expand(case["text"]), contract(case["text"])) == (
            case["expanded"],
            case["contracted"],
        )


def test_the_real_checklist_makes_our_typos_and_contractions():
    try:
        theirs = find_engine("checklist")
    except StarlintError:
        if os.environ.get("CI"):
            raise
        pytest.skip("needs CheckList, from `python run.py install --checklist`")
    texts = [*pd.read_csv(SAMPLE, keep_default_na=False)["text"], "İt's fine", "ıt is so"]
    assert [*map(theirs.contractions, texts)] == [*map(OURS.contractions, texts)]
    typos = build_perturbations("typos", 3, AttackOptions(engine="checklist"))
    ours = build_perturbations("typos", 3, AttackOptions(engine="starlint"))
    assert {each.engine for each in [*typos, *build_perturbations("typos")]} == {"checklist"}
    assert not {"pattern", "checklist.perturb", "checklist.editor"} & set(sys.modules)
    for one, other in zip(typos, ours, strict=True):
        assert [*map(one.variants, texts)] == [*map(other.variants, texts)]


@settings(derandomize=True, deadline=None)
@given(st.text(max_size=30), st.integers(0, 5), st.integers(0, 99))
def test_typos_only_move_characters(text, typos, seed):
    changed = add_typos(text, typos, np.random.RandomState(seed))
    assert Counter(changed) == Counter(text)
    assert sum(a != b for a, b in zip(changed, text, strict=True)) <= 2 * typos


def test_contractions_keep_capitals_and_leave_a_final_verb():
    assert expand("It's fine, I can't say.") == "It is fine, I cannot say."
    assert contract("Do not buy. Yes, it is.") == "Don't buy. Yes, it is."


def test_short_texts_get_the_same_share_of_typos():
    random = np.random.RandomState(0)
    drawn = [typos_at_rate("one two", 0.2, random) for _ in range(4000)]
    assert np.mean(drawn) == pytest.approx(0.4, abs=0.03)


def targets(*texts):
    return pd.DataFrame({"model_text": texts, "side": True}, index=range(10, 10 + len(texts)))


def test_a_text_that_cannot_be_changed_is_not_attacked(counter):
    tiny = targets("a", "aaaa", "👍")
    for perturbation in [*build_perturbations("typos"), *build_perturbations("contractions")]:
        assert perturb(counter, tiny, perturbation).empty
    assert len(perturb(counter, tiny, *build_perturbations("typo-rate"))) == 3


def test_one_variant_that_fools_the_model_is_a_success(counter):
    def spoil(text):
        return [f"{text} slow", f"{text} bad bad"]

    found = perturb(counter, targets("good", "great great"), function_perturbation(spoil))
    assert found[["review", "succeeded", "queries"]].values.tolist() == [
        [10, True, 2],
        [11, False, 2],
    ]
    assert found["attacked_text"].iloc[0] == "good bad bad"


def test_a_function_that_returns_no_text_is_named(counter):
    with pytest.raises(StarlintError, match="The attack len must return a text"):
        perturb(counter, targets("good"), function_perturbation(len))


def test_the_victim_reads_only_what_may_fool_the_rough_model_and_decides_it(counter):
    rough = type(counter)()
    rough.weights |= {"fine": -5, "okay": 0.5}
    targets = pd.DataFrame({"model_text": ["a great", "a fine", "a okay", "a bad"], "side": True})
    outcomes = perturb(counter, targets, Perturbation(lambda text: [text[2:]]), rough)
    assert counter.batches == [["fine", "okay", "bad"]]
    assert outcomes["succeeded"].tolist() == [False, False, True, True]
    assert outcomes["activations"][2] == [-0.5]
