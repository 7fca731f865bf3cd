"""The kinds that are found in a review's own text. All texts are model-written."""

import numpy as np
import pandas as pd
import pytest

from starlint.core.findings.finding import CannotRun

FLAGGED = {
    "gibberish": [
        "sdkfjh skdjfh ksjdhf",
        "ffffffffff",
        "Lorem ipsum dolor sit amet, consectetur adipiscing elit",
        "test review please ignore",
        "blah blah",
        "......",
    ],
    "spam": [
        "Cheaper here https://shop.example/p/1",
        "Nice kettle. Use my referral code KX42PL",
        "Earn $300 a day, message me on WhatsApp",
        "Please check out my channel",
        "Good kettle, plz follow me",
        "Be sure to subscribe to  our channel",
        "ANNA7K2QX",
        "Enter BREW20 at checkout",
        f"{'It boils fast and pours well. ' * 20} More at www.kettles.example",
    ],
    "tampered": [
        "This is t\u0435rrible",
        "This is ter\u200brible",
        "Fine \u202eelbirret",
        "A terr1ble, h0rrible kettle",
    ],
    "other_language": [
        "La tetera llegó rota y nadie del servicio al cliente responde",
        "很好用的水壶",
    ],
}
HONEST = [
    "Goooood",
    "soooo gooood lol",
    "hahahaha",
    "meh",
    "👍👍",
    "10/10",
    "A+++++",
    "good good good good",
    "It passed the drop test",
    "Love it 👨\u200d👩\u200d👧 🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
    "The mp3s play on my PS4 and the 3rd gen 5star box, 10μF and all",
    "Bought it on amazon.com with 20% off, and it boils fast",
    "The promo code did not work. I get error code 40412",
    "Terible, realy awfull",
    "Awsm",
    ":/",
    "My friend used my referral code and I got no reward",
    "Coupon BREW20 had expired",
    "As a bonus it fits the KTL220 base",
    "I can't follow my Instagram friends",
    "It is annoying that so many strangers follow me and send adverts",
    "So handy.....shop again soon",
    "I need a loan to pay for it, and the giveaway was a joke",
    f"See www.limescale.example on why. {'It boils fast and pours well. ' * 20}",
    "Broke (\u2060T\u2060T\u2060)",
    "\U0001d40d\U0001d422\U0001d41c\U0001d41es kettle",
]


@pytest.mark.parametrize("kind", FLAGGED)
def test_faults_are_flagged_and_honest_texts_are_not(find, kind):
    english = ["The kettle boils very fast and it is quiet, so we are happy with it"] * 5
    found = find(kind, [*FLAGGED[kind], *HONEST, *english])
    assert sorted(found.index) == list(range(len(FLAGGED[kind])))


def test_the_shops_own_address_is_no_spam(find):
    texts = ["I always buy at kettleland.com", "Much cheaper at potworld.com"]
    assert find("spam", [*texts, *["Kettleland delivered fast"] * 20]).index.tolist() == [1]


def test_a_word_that_the_file_often_has_is_no_pitch(find):
    text = "My bitcoin is stuck, write to jo@example.org"
    assert find("spam", [text, *["Fine"] * 20]).index.tolist() == [0]
    assert find("spam", [text, *["Fine for bitcoin"] * 20]).empty


def test_slang_that_other_reviews_use_is_no_gibberish(find):
    assert find("gibberish", ["Gjbz", "A good kettle"]).index.tolist() == [0]
    assert find(
        "gibberish", ["Gjbz", "Good value and very quiet, gjbz", "Gjbz, works really well"]
    ).empty


def test_stray_keys_in_another_script_are_no_language(find):
    hindi = ["यह केतली बहुत अच्छी है", "पानी जल्दी गरम होता है", "मुझे यह पसंद नहीं आया"]
    english = ["The kettle boils very fast and it is quiet, so we are happy with it"] * 9
    found = find("other_language", [*hindi, "छझटठघङ", "ಚಣ", *english])
    assert found.index.tolist() == [0, 1, 2]


def test_other_scripts_are_neither_gibberish_nor_tampered(find):
    texts = ["отличный чайник", "बहुत अच्छा", "می\u200cخواهم", "bahut accha hai bhai", "çok güzel"]
    assert find("gibberish", texts).empty and find("tampered", texts).empty


def test_the_reason_gives_the_place_and_not_the_data_in_skipped_rows_too(find):
    found = find("personal_data", ["Fine", "Ask jo@example.org"], rating=[5, None])
    assert found["reason"].to_dict() == {1: "E-mail address at characters 5 to 18."}


def test_restaurants_are_found_among_clothes_and_nothing_without_them(find, shared):
    own = pd.read_csv(shared / "data" / "clothing.csv.gz")["Review Text"].dropna()[:1500].tolist()
    foreign = pd.read_csv(shared / "data" / "cebab.csv.gz")["text"][:30].tolist()
    assert find("off_topic", own).empty
    found = find("off_topic", [*foreign, *own])
    assert (found.index < 30).sum() >= 27 and len(found) <= 33
    assert "food" in found["reason"].iloc[0]


def test_a_second_department_is_no_other_subject(find, shared):
    own = pd.read_csv(shared / "data" / "clothing.csv.gz")["Review Text"].dropna()
    second = pd.read_csv(shared / "data" / "amazon_musical.csv.gz")["reviewText"].dropna()
    # The foreign class settles on the whole of the smaller one, and on a corner of the larger.
    for size in (300, 600):
        texts = [*own.sample(2000 - size, random_state=1), *second.sample(size, random_state=1)]
        assert find("off_topic", texts).empty


def test_key_mashing_is_no_other_subject(find, shared):
    own = pd.read_csv(shared / "data" / "apps_english.csv.gz")["text"].tolist()
    pairs = "cd mm tv hr ft pp dr gg bb cc vv ll uu".split()  # noqa: SIM905
    random = np.random.default_rng(0)
    mashed = [" ".join(random.choice(pairs, 6)) for _ in range(30)]
    assert find("off_topic", [*mashed, *own]).empty


def test_a_few_reviews_have_no_subject_to_stray_from(find):
    with pytest.raises(CannotRun, match="200 reviews"):
        find("off_topic", HONEST)
