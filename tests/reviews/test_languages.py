import pandas as pd
import pytest

from starlint.core.reviews.languages import UNKNOWN, _detector, language_name, languages_of

TEXTS = {
    "The kettle stopped working after a week and nobody answered my messages.": "en",
    "LA BOUILLOIRE NE MARCHE PLUS APRÈS UNE SEMAINE ET PERSONNE NE ME RÉPOND.": "fr",
    "Der Wasserkocher ist wunderbar, ich bin sehr zufrieden und empfehle ihn weiter.": "de",
    "Produto bom, a chaleira chegou antes do prazo e funciona, recomendo.": "pt",
    "กาต้มน้ำเสียหลังจากใช้ได้หนึ่งสัปดาห์": "th",
    "מעולה": "he",
    "太差了，不要买": "zh",
    "Muy bonito el hotel y muy limpio, but the staff were rude and slow": "en",
    "Comfy sweatshirt": UNKNOWN,
    "👍": UNKNOWN,
    "❤️❤️": UNKNOWN,
    "10/10 !!!": UNKNOWN,
    "'" * 50: UNKNOWN,
    "": UNKNOWN,
}


def test_a_text_gets_its_iso_code_or_none_if_it_is_too_short_to_tell():
    texts = pd.Series(list(TEXTS), index=[7] * len(TEXTS))
    assert dict(zip(texts, languages_of(texts), strict=True)) == TEXTS
    assert languages_of(texts[:0]).empty


def test_one_word_in_another_script_is_never_left_to_an_english_model():
    assert not languages_of(pd.Series(["ужасно", "ممتاز", "좋아요"])).isin([UNKNOWN, "en"]).any()


def test_every_language_has_a_plain_name():
    assert [language_name(code) for code in ("el", "ms", "zh")] == ["Greek", "Malay", "Chinese"]
    names = {language_name(code) for code in _detector().labels}
    assert "Unknown" not in names
    assert all(name.replace(" ", "").isalpha() for name in names)


@pytest.mark.parametrize(
    ("name", "language", "least_named"),
    [("cebab", "en", 0.9), ("apps_english", "en", 0.4), ("shop_portuguese", "pt", 0.97)],
)
def test_a_real_set_is_hardly_ever_given_another_language(shared, name, language, least_named):
    texts = pd.read_csv(shared / "data" / f"{name}.csv.gz", keep_default_na=False)["text"]
    found = languages_of(texts)
    assert (found == language).mean() > least_named
    assert (~found.isin([language, UNKNOWN])).mean() < 0.002
