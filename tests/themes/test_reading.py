"""From reviews to passages, their tones, keywords and names, without an audit."""

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import HashingVectorizer

from starlint.core.models.checkpoint import find_checkpoint
from starlint.core.models.vectors import sentence_vectors
from starlint.core.progress import no_progress
from starlint.core.settings import SENTENCE_ENCODER
from starlint.core.themes import remarks
from starlint.core.themes.clauses import Cutter, passages_of
from starlint.core.themes.counting import ThemeCounter, _having
from starlint.core.themes.keywords import Keywords, _is_slip
from starlint.core.themes.language import strange_shares
from starlint.core.themes.linear import unit
from starlint.core.themes.names import Namer
from starlint.core.themes.reading import PassageReader
from starlint.core.themes.theme import COMPLAINT, FOUND, Theme
from starlint.core.themes.words import words_of

PRAISE = [("The handle is comfortable", 0.9), ("Boils quickly", 0.9), ("Lovely colour", 0.9)] * 20
HARSH = [("The parcel never arrived", -0.9), ("Dead within a week", -0.9)] * 15


def read(lines):
    """With an encoder for which texts are alike as far as they share words."""
    words = HashingVectorizer(n_features=512, alternate_sign=False)
    reviews = pd.DataFrame(lines, columns=["text", "lean"])
    return PassageReader(reviews, lambda texts: words.transform(texts).toarray(), 100_000)


def test_a_review_is_cut_into_its_remarks():
    passages = passages_of(pd.Series({7: "Nice app but it costs $4.99. No OTP!!!", 9: "👎"}))
    assert list(passages.items()) == [(7, "Nice app"), (7, "it costs $4.99"), (7, "No OTP")]
    assert passages_of(pd.Series(["Sadly, too small, very noisy"])).tolist() == [
        "Sadly, too small",
        "very noisy",
    ]
    assert words_of("Can’t [e-mail address] 电池 पैसे") == ["can't", "电", "池", "पैसे"]


def test_a_passage_turns_only_against_one_of_its_own_review():
    texts = pd.Series(["Nice app. BUT it is slow, and it is dear", "But why", "很好但是太贵"])
    cut = Cutter(texts).cut(texts)
    assert cut["text"][cut["turns"]].tolist() == ["it is slow", "太贵"]


@pytest.mark.parametrize(
    ("text", "turn"),
    [
        (
            "Le service est rapide et très aimable mais la chambre est petite",
            "la chambre est petite",
        ),
        ("O produto chegou mais cedo do que eu esperava, mas veio sem cabo", "veio sem cabo"),
        ("Jeg er rigtig glad for at træne i centeret men musikken er høj", "musikken er høj"),
        ("The men at the desk were very kind to us but the lift was slow", "the lift was slow"),
    ],
)
def test_the_word_for_but_depends_on_the_language(text, turn):
    cut = Cutter(pd.Series([text])).cut(pd.Series([text]))
    assert cut["text"][cut["turns"]].tolist() == [turn]


def test_a_mild_complaint_is_learnt_from_good_ratings_with_a_but():
    mixed = [(f"{praise} but the cord feels a bit short", 0.7) for praise, _ in PRAISE[:9]]
    backwards = [("Dead within a week but lovely colour", 0.3)] * 3
    reader = read([*PRAISE, *HARSH, *mixed, *backwards])
    texts = ["The cord feels a bit short", "Lovely colour"]
    tones = reader.read(pd.DataFrame({"text": texts, "lean": 0.7})).tones
    assert (tones > 0).tolist() == [True, False]


def test_another_sense_of_a_keyword_that_seldom_stands_alone_is_no_member():
    lids = ["The lid pops open", "Lid flies open", "Loose lid", "Its lid cracked"] * 6
    faults = [*lids, *["Steam everywhere"] * 6, *["Seam split open sideways"] * 2]
    reader = read([*PRAISE, *HARSH, *((text, -0.9) for text in faults)])
    passages = reader.sample.of_kind(COMPLAINT)
    theme = Theme.new(COMPLAINT, "Lid", FOUND, keywords=["lid", "open", "steam"])
    members = ThemeCounter(reader, passages, [theme]).themed(passages)[theme.key]
    assert set(passages.texts[members]) == {*lids, "Steam everywhere"}


def test_a_passage_s_first_strange_word_is_taken_for_jargon():
    texts = pd.Series(["faltu bekar app", "the capo is bad", "bakwas"])
    groups = np.array([[True, False], [False, True], [True, False]])
    assert strange_shares(texts, groups).tolist() == [1 / 4, 0]


def name_of(keyword, complaints, praise=()):
    lines = [*((text, -0.9) for text in complaints), *((text, 0.9) for text in praise)]
    reader = read([*PRAISE, *HARSH, *lines])
    passages = reader.sample.of_kind(COMPLAINT)
    uses = passages.texts.str.lower().str.contains(keyword).to_numpy()[:, np.newaxis]
    group = Keywords(np.array([keyword]), uses, np.ones((1, 1)))
    return Namer(reader, passages, set()).part(group, group, set())


def test_a_complaint_is_not_named_by_the_praise_that_opens_it():
    complaints = ["Pizza was good"] * 4 + ["Pizza was burnt"] * 3
    name = name_of("pizza", complaints, ["Soup was good", "Good wine"] * 8)
    assert name in ("Pizza", "Pizza was burnt")


def test_what_people_cannot_do_is_not_named_as_an_order():
    complaints = ["When I open the app"] * 6 + ["It won't open"] * 2 + ["Can't even open"] * 2
    assert name_of("open", complaints).startswith(("Can't", "Won't"))


def test_a_name_repeats_no_word():
    complaints = ["Slow check in and check out"] * 8 + ["Check in and check"] * 8
    assert words_of(name_of("check", complaints)).count("check") == 1


def test_the_mark_that_ends_an_emoji_is_no_word():
    assert words_of("Harika ❤️❤️ पैसे") == ["harika", "पैसे"]


def test_a_keyword_s_stray_use_scores_below_a_typical_one():
    typical = ["Customer service never answers", "Rude customer service", "Customer care is slow"]
    stray = ["Bus service to the airport ends early"]
    reader = read([*PRAISE, *HARSH, *((text, -0.9) for text in [*typical * 6, *stray * 2])])
    passages = reader.sample.of_kind(COMPLAINT)
    vectors = unit(passages.vectors - passages.origin)
    weights = pd.Series(_having(reader, passages, vectors, ["service", "customer"]), passages.texts)
    assert weights[weights > 0].mean() == pytest.approx(1)
    assert 0 < weights[stray].max() < 0.7 * weights[typical[:2]].min()


def test_a_theme_is_not_named_by_the_denial_of_its_subject():
    reader = read([*PRAISE, *HARSH, *[("Not cheap", -0.9)] * 8, *[("Cheap plastic", -0.9)] * 6])
    passages = reader.sample.of_kind(COMPLAINT)
    uses = passages.texts.str.lower().str.contains("cheap").to_numpy()[:, np.newaxis]
    group = Keywords(np.array(["cheap"]), uses, np.ones((1, 1)))
    assert Namer(reader, passages, set()).theme(group, [group], set()).startswith("Cheap")


@pytest.mark.parametrize(("word", "is_slip"), [("aap", True), ("froud", True), ("bed", False)])
def test_a_short_word_is_a_misspelling_only_if_it_is_rare(word, is_slip):
    assert _is_slip(word, ["app", "bad", "fraud"], read([*PRAISE, *HARSH])) == is_slip


@pytest.mark.slow
def test_no_general_remark_is_near_enough_to_swallow_a_hotel_s_location():
    encode = sentence_vectors(find_checkpoint(SENTENCE_ENCODER))
    texts = ["location", *remarks.BAD, *remarks.GOOD, *remarks.NEUTRAL]
    location, *general = encode(texts, no_progress)["vectors"].astype(float)
    assert (np.array(general) @ location).max() < 0.65
