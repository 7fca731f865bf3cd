"""Passages that ask for something, and the theme that they make."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import starlint
from starlint.core.jobs import runner
from starlint.core.themes.wishes import WISH_THEME, WishModel, wish_lines
from starlint.core.themes.words import terms_of
from starlint.core.verdicts.themes import inherit_themes

WISHES = [
    "Please add a timer to the base",
    "I just wish it had a longer cord",
    "It would be nice to have an option to keep it warm",
    "Please bring back the green one",
]
FAULTS = [(1, "The lid pops open", -0.9), (1, "The parcel never arrived", -0.9)] * 10
PRAISE = [(5, "The handle is comfortable", 0.9)] * 30


def odds(text, is_english=True):
    vocabulary = np.unique(terms_of(text))
    terms = sparse.csr_array(np.full((1, len(vocabulary)), 0.3))
    return WishModel(vocabulary, is_english).odds(terms)[0]


def audited(make_audit, lines, earlier=None):
    store = make_audit(lines)
    if earlier:
        inherit_themes(store, earlier)
    runner.run(store, "themes")
    return store, starlint.open_audit(store.path)


@pytest.mark.parametrize("text", WISHES)
def test_a_wish_is_told_by_its_wording_in_an_english_file(text):
    assert odds(text) > 0 > odds(text, is_english=False)


@pytest.mark.parametrize(
    "text",
    [
        "Please fix this",
        "I wish I had read the reviews",
        "I can't add a card",
        "I would buy it again",
    ],
)
def test_a_plea_a_regret_a_fault_or_praise_is_no_wish(text):
    assert odds(text) < 0


def test_a_review_s_line_is_that_of_its_plainest_wish():
    texts = pd.Series(["Maybe", "Add hooks", "Near", "Far"], [4, 4, 5, 6])
    lines = wish_lines(texts, np.array([0.5, 2, -1, -3]))
    found = lines[["review", "passage", "score"]].to_numpy().tolist()
    assert found == [[4, "Add hooks", 1.5], [5, "Near", 0.75]]


def test_wishes_under_five_stars_are_a_theme_that_a_later_audit_keeps(make_audit, by_words):
    wishes = [(5, text, 0.9) for text in WISHES * 3]
    store, audit = audited(make_audit, [*FAULTS, *PRAISE, *wishes])
    line = audit.themes.set_index("name").loc[WISH_THEME.name]
    assert (line["reviews"], line["hidden"]) == (12, 12)
    assert set(line["quote_1":"quote_3"]) < set(WISHES)
    assert audit.praise["name"].tolist() == ["Handle is comfortable"]
    later = audited(make_audit, [*FAULTS, *PRAISE, *wishes[:1] * 2], store)[1]
    assert later.themes.set_index("name").at[WISH_THEME.name, "reviews"] == 2


def test_a_few_wishes_are_no_theme(make_audit, by_words):
    audit = audited(make_audit, [*FAULTS, *PRAISE, *[(5, WISHES[0], 0.9)] * 3])[1]
    assert set(audit.themes["name"]) == {"Lid pops open", "Parcel never arrived"}
