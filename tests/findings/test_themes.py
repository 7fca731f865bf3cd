from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import HashingVectorizer

import starlint
from starlint.core import jobs
from starlint.core.findings import theme_stage
from starlint.core.findings.theme_names import possible_names, unshared_words
from starlint.core.findings.theme_search import by_their_words, passages_of, without_brands
from starlint.core.findings.themes import review_themes
from starlint.core.preparation import change_settings
from starlint.core.settings import EFFORTS, ENCODER

LATE = ["The parcel never arrived", "My parcel never arrived at home", "Parcel never arrived, sigh"]
LID = ["The lid pops open", "Lid pops open when pouring", "Its lid pops open daily"]
LOUD = ["Whistle screams loudly", "That whistle screams"]


def names(audit):
    return dict(zip(audit.themes["name"], audit.themes["reviews"], strict=True))


def find_themes_with(monkeypatch, model):
    monkeypatch.setattr(theme_stage, "SENTENCE_ENCODER", str(model))
    monkeypatch.setitem(theme_stage.THEME_ENCODERS, ENCODER, str(model))


@pytest.fixture
def by_words(monkeypatch, tiny_models):
    """An encoder of counted words, so that the right themes are plain to see."""
    count = HashingVectorizer(n_features=512, stop_words="english", alternate_sign=False)
    monkeypatch.setattr(theme_stage, "_embed", lambda _, texts: count.transform(texts).toarray())
    find_themes_with(monkeypatch, tiny_models.judge)


@pytest.fixture
def shop(make_audit, by_words):
    """Late parcels all year, and from July a lid that fails, a third of it under five stars."""
    praise = [(5, f"Lovely kettle number {n}", 0.9) for n in range(40)]
    late = [(1, text, -0.9) for text in LATE * 2]
    lid = [(5 if at < 4 else 1, text, -0.9) for at, text in enumerate(LID * 4)]
    others = [(1, text, -0.9) for text in [*LOUD, "Terrible experience", "Very disappointed"]]
    others += [(2, word, -0.9) for word in ("Handle", "Cable", "Base", "Spout")]
    early = praise[:28] + late[:3] + others[:2]
    lines = early + praise[28:] + late[3:] + others[2:] + lid
    dates = ["2025-01-15"] * len(early) + ["2025-07-15"] * (len(lines) - len(early))
    audit = make_audit(lines, date=dates)
    jobs.run(audit, "themes")
    return starlint.open_audit(audit.path)


def test_a_theme_has_a_name_a_count_a_hidden_share_a_trend_and_quotes(shop):
    themes = shop.themes.set_index("name")
    assert names(shop) == {"Lid pops open": 12, "Parcel never arrived": 6}
    assert themes["hidden_share"].tolist() == [pytest.approx(1 / 3), 0]
    assert themes["trend"].tolist() == ["rising", "steady"]
    assert set(themes.loc["Lid pops open", "quote_1":]) == set(LID)
    assert pd.read_csv(shop.folder / "themes.csv")["reviews"].tolist() == [12, 6]
    assert review_themes(shop._store).value_counts().to_dict() == names(shop)


def test_themes_are_renamed_merged_hidden_and_restored(shop):
    shop.rename_theme("Lid pops open", " =Faulty  lid")
    assert pd.read_csv(shop.folder / "themes.csv").at[0, "name"] == "'=Faulty lid"
    shop.rename_theme("Parcel never arrived", "=Faulty lid")
    assert names(shop) == {"=Faulty lid": 18}
    shop.rename_theme("=Faulty lid", None)
    shop.rename_theme("Parcel never arrived", "")
    assert names(shop) == {"Lid pops open": 12}
    with pytest.raises(starlint.StarlintError, match="no theme named"):
        shop.rename_theme("Lids", "Lid")


def test_a_described_theme_finds_its_reviews_and_changes_no_other(shop):
    shop.rename_theme("Lid pops open", "Lid")
    shop.add_theme("whistle screams")
    shop.add_theme("penguins")
    assert names(shop) == {
        "Lid": 12,
        "Parcel never arrived": 6,
        "whistle screams": 2,
        "penguins": 0,
    }
    with pytest.raises(starlint.StarlintError, match="empty"):
        shop.add_theme(" ")


@pytest.mark.parametrize("checking", [0, 10])
def test_past_the_budget_a_word_model_lists_passages_and_the_encoder_checks_them(
    shop, monkeypatch, checking
):
    monkeypatch.setitem(EFFORTS, "quick", replace(EFFORTS["quick"], theme_tokens=130))
    monkeypatch.setattr(theme_stage, "_CHECKING_SHARE", checking)
    shop._run("themes")
    members = shop._store.results.read(theme_stage.THEMES)
    lid = members[members["theme"] == "Lid pops open"]
    covered = shop._store.results.array(theme_stage.THEME_VECTORS, "covered")
    past = lid[~lid["review"].isin(covered)]
    assert set(past["closeness"].notna()) == {bool(checking)}
    assert set(lid["passage"]) <= set(LID)
    assert len(lid) == 12 or not checking


def test_the_word_model_orders_the_unread_passages_for_each_theme():
    read = pd.Series(["lid broke", "late parcel", "too loud", "ugly colour"])
    unread = pd.Series(["my lid", "loud noise", "colour faded", "parcels lost"])
    places = by_their_words(read, np.eye(4, 2), unread)
    assert [unread[each == 1 / 4].tolist() for each in places.T] == [["my lid"], ["parcels lost"]]


def test_a_name_can_be_a_phrase_that_no_passage_has_alone():
    passages = pd.Series(
        ["They will not let anyone cancel at all", "I rang them up twice in order to cancel"]
    )
    assert possible_names(passages) == ["Cancel"]
    passages[2] = "After all of that we are cancelling"
    assert possible_names(passages) == ["Cancelling"]


def test_a_name_is_charged_for_the_words_that_passages_lack():
    passages = pd.Series(["cannot cancel", "won't cancel my account", "cancelled", "cancelling"])
    names = ["Cancelling", "Can't cancel", "Cancel my account"]
    assert unshared_words(names, passages) == pytest.approx([0, 1 / 2, 0.4 * 3 / 4 + 3 / 4])


def test_a_review_is_cut_into_its_remarks():
    passages = passages_of(pd.Series({7: "Nice app but it costs $4.99. No OTP!!! ok", 9: "👎"}))
    assert passages.to_dict() == {7: "No OTP"}
    assert passages.tolist() == ["Nice app", "it costs $4.99", "No OTP"]
    assert passages_of(pd.Series(["It broke.Never again"])).tolist() == ["It broke", "Never again"]


def test_a_brand_is_no_theme():
    passages = pd.Series(["we left Zorbo today", "zorbo lost the card"] * 8)
    cleaned = without_brands(passages, pd.Series([""]))
    assert set(cleaned) == {"we left today", "lost the card"}


def test_a_file_without_complaints_has_no_themes(make_audit, monkeypatch, tiny_models):
    find_themes_with(monkeypatch, tiny_models.encoder)
    audit = starlint.open_audit(make_audit([(5, "Lovely", 0.9), (4, "Good", 0.8)]).path)
    audit.add_theme("late parcel")
    assert names(audit) == {"late parcel": 0}


def test_an_audit_finishes_without_the_sentence_encoder(audit, monkeypatch, tmp_path):
    monkeypatch.setattr(theme_stage, "_encoder_name", lambda *arguments: str(tmp_path))
    jobs.run(change_settings(audit, replace(audit.settings, effort="quick")))
    finished = starlint.open_audit(audit.path)
    assert finished.themes.empty
    assert "not sorted into themes" in " ".join(finished.summary["notes"])


@pytest.mark.slow
def test_the_real_encoder_finds_the_sample_s_story(make_audit, request):
    sample = pd.read_csv(request.config.rootpath / "sample_data" / "reviews.csv").dropna(
        subset=["text", "rating"]
    )
    lines = [(row.rating, row.text, (row.rating - 3) / 2) for row in sample.itertuples()]
    jobs.run(audit := make_audit(lines), "themes")
    largest = " ".join(starlint.open_audit(audit.path).themes["name"].head(4)).lower()
    assert "lid" in largest
    assert "never arrived" in largest


def test_a_theme_is_counted_on_both_sides_of_a_comparison(shop):
    shop.rename_theme("Lid pops open", "Lid")
    themes = pd.DataFrame(shop.compare()["themes"]).set_index("name")
    assert themes.loc["Lid"].tolist() == [0, pytest.approx(12 / 33), True]
    assert not themes.at["Parcel never arrived", "beyond_chance"]


def test_the_page_renames_a_theme_and_keeps_it_in_view(shop, draw):
    page = draw("themes", shop._store)
    page.selectbox("theme").select("Parcel never arrived").run()
    page.text_input("name-Parcel never arrived").set_value("Late *parcels*")
    next(button for button in page.button if button.label == "Save").click().run()
    assert page.selectbox("theme").value == "Late *parcels*"
    assert names(shop) == {"Lid pops open": 12, "Late *parcels*": 6}
