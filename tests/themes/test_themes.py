from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import starlint
from starlint.core.cli import main
from starlint.core.jobs import runner
from starlint.core.jobs import themes as theme_stage
from starlint.core.jobs.preparation import change_settings
from starlint.core.settings import EFFORTS
from starlint.core.store import files
from starlint.core.store.migrations.themes import convert_themes
from starlint.core.store.results import OLD_THEME_VECTORS, OLD_THEMES, SUBJECTS
from starlint.core.themes import search
from starlint.core.themes.checks import estimate_count, learnt_scores, next_random
from starlint.core.themes.language import Language, is_english
from starlint.core.themes.listed import read_list
from starlint.core.themes.words import words_of
from starlint.core.verdicts.themes import inherit_themes, keep_list, shown_themes

LATE = ["The parcel never arrived", "My parcel never arrived at home", "Parcel never arrived here"]
LID = ["The lid pops open", "The lid pops open when pouring", "Its lid pops open daily"]
LOUD = ["Whistle screams loudly", "That whistle screams"]
MIXED = "The handle is comfortable but the lid pops open"


def shop_lines():
    praise = [(5, "The handle is comfortable", 0.9)] * 20 + [(5, "Excellent", 0.9)] * 20
    late = [(1, text, -0.9) for text in LATE * 2]
    lid = [(5 if at < 3 else 1, text, -0.9) for at, text in enumerate(LID * 4)]
    vague = ["Terrible experience", "Very disappointed", *["I regret buying Zorbo"] * 6]
    others = [(1, text, -0.9) for text in [*LOUD, *vague]]
    return [*praise, *late, *others, *lid, (3, MIXED, 0)]


def sizes(audit):
    return dict(zip(audit.themes["name"], audit.themes["reviews"], strict=True))


def with_themes(store):
    runner.run(store, "themes")
    return starlint.open_audit(store.path)


@pytest.fixture
def shop(make_audit, by_words):
    return with_themes(make_audit(shop_lines()))


@pytest.fixture
def listed(make_audit, store_themes):
    """Twenty reviews: 0-3 raise Lid, 2-5 raise Cable, and each of the two costs two stars."""
    ratings = [3, 3, 1, 1, 3, 3] + [5] * 14
    store = make_audit(
        [(rating, f"Kettle {n}", (rating - 3) / 2) for n, rating in enumerate(ratings)]
    )
    store_themes(store, {"Lid": range(4), "Cable": range(2, 6)})
    return starlint.open_audit(store.path)


def test_complaints_and_praise_are_found_counted_and_written(shop):
    assert sizes(shop) == {
        "Lid pops open": 13,
        "Parcel never arrived": 6,
    }  # Neither a mood nor the brand is a theme.
    assert dict(shop.praise[["name", "reviews"]].to_numpy()) == {"Handle is comfortable": 21}
    lid = shop.themes.iloc[0]
    assert (lid["hidden"], lid["low"] < 13 < lid["high"], lid["impact"] > 0) == (3, True, True)
    assert all("lid" in quote for quote in lid["quote_1":"quote_3"])
    assert {sort: len(reviews) for sort, reviews in shop.themes_view().unthemed.items()} == {
        "specific": 2,
        "vague": 8,
    }
    for name in ("themes", "praise", "theme_reviews"):
        written = pd.read_csv(shop.folder / f"{name}.csv", keep_default_na=False)
        pd.testing.assert_frame_equal(written, getattr(shop, name), check_dtype=False)
    mixed = shop.theme_reviews.query("row == row.max()")
    assert set(map(tuple, mixed[["kind", "theme"]].to_numpy())) == {
        ("complaint", "Lid pops open"),
        ("praise", "Handle is comfortable"),
    }


def test_reviews_past_the_budget_and_the_sample_are_counted_too(make_audit, by_words, monkeypatch):
    monkeypatch.setitem(EFFORTS, "quick", replace(EFFORTS["quick"], theme_tokens=900))
    monkeypatch.setattr(search, "_LEARNT_CHARACTERS", 4000)
    monkeypatch.setattr(search, "_REVIEWS_AT_ONCE", 100)
    lines = [
        (rating, f"{text} {n}", lean) for n, (rating, text, lean) in enumerate(shop_lines() * 6)
    ]
    audit = with_themes(make_audit(lines))
    assert sizes(audit) == {"Lid pops open": 78, "Parcel never arrived": 36}
    assert len(audit._store.results.read(SUBJECTS)["reviews"]) == len(lines)


def test_themes_are_found_in_a_script_without_spaces(make_audit, by_words):
    faults = ["电池不耐用", "电池不耐用啊", "电池太不耐用", "物流很慢", "物流很慢呀"] * 4
    audit = with_themes(make_audit([(1, text, -1) for text in faults] + [(5, "屏幕漂亮", 1)] * 20))
    (battery, batteries), (delivery, deliveries) = sizes(audit).items()
    assert (battery in faults[0], batteries, "物流" in delivery, deliveries) == (
        True,
        12,
        True,
        8,
    )


def test_a_described_theme_gets_its_reviews_and_changes_no_other(shop):
    shop.add_theme("whistle screams")
    shop.add_theme("noise", examples=LOUD)
    shop.add_theme("penguins")
    assert sizes(shop) == {
        "Lid pops open": 13,
        "Parcel never arrived": 6,
        "whistle screams": 2,
        "noise": 2,
        "penguins": 0,
    }
    shop.undo_theme_edit(shop.theme_edits["number"].iloc[1])
    assert "noise" not in sizes(shop)
    with pytest.raises(starlint.StarlintError, match="empty"):
        shop.add_theme(" ")


def test_a_listed_theme_is_counted_and_the_rest_is_proposed(make_audit, by_words, tmp_path):
    (path := tmp_path / "list.csv").write_text("Name;Description\nDelivery;parcel never arrived\n")
    keep_list(store := make_audit(shop_lines()), read_list(path))
    audit = with_themes(store)
    assert sizes(audit) == {"Lid pops open": 13, "Delivery": 6}
    assert audit.themes_view().detail("Lid pops open").is_new


@pytest.mark.parametrize("content", ["", "theme,about\nLid,pops\n", "name\n", "name\nLid\nLid\n"])
def test_a_bad_list_is_refused_before_an_audit_is_made(content, tmp_path, capsys):
    (listing := tmp_path / "list.csv").write_text(content)
    (export := tmp_path / "r.csv").write_text("rating,text\n1,The lid broke\n5,A lovely kettle\n")
    assert main(["audit", str(export), "--out", str(tmp_path / "a"), "--themes", str(listing)]) == 2
    assert "list.csv" in capsys.readouterr().err
    assert not (tmp_path / "a").exists()


def test_a_following_audit_keeps_the_list_and_its_edits(shop, make_audit):
    shop.rename_theme("Lid pops open", "Faulty lid")
    lines = shop_lines()[:46] + [(1, text, -0.9) for text in [*LID[:2], *LOUD * 4]]
    inherit_themes(later := make_audit(lines), shop._store)
    audit = with_themes(later)
    assert sizes(audit) == {"Whistle screams": 8, "Parcel never arrived": 6, "Faulty lid": 2}
    audit.rename_theme("Faulty lid", None)
    assert "Lid pops open" in sizes(audit)


def test_edits_and_checks_outlast_a_new_search(shop):
    shop.rename_theme("Lid pops open", "Faulty lid")
    shop.check_theme("Parcel never arrived", 40, False)
    before = sizes(shop)
    assert sizes(with_themes(shop._store)) == before
    assert set(before) == {"Faulty lid", "Parcel never arrived"}


def test_impact_allows_for_reviews_that_raise_several(listed):
    assert listed.themes["impact"].tolist() == pytest.approx([2 * 4 / 20] * 2, abs=1e-3)


def test_each_edit_is_undone_alone(listed):
    listed.rename_theme("Cable", "Lid")
    listed.rename_theme("Lid", " =Broken  parts")
    assert pd.read_csv(listed.folder / "themes.csv")["name"].tolist() == ["'=Broken parts"]
    assert sizes(listed) == {"=Broken parts": 6}
    listed.split_theme("=Broken parts", "Cable")
    assert sizes(listed) == {"Cable": 4, "=Broken parts": 4}
    merge, _, split = listed.theme_edits["number"]
    listed.undo_theme_edit(split)
    listed.undo_theme_edit(merge)
    assert sizes(listed) == {"=Broken parts": 4, "Cable": 4}
    listed.rename_theme("Cable", "")
    listed.rename_theme("=Broken parts", None)
    assert sizes(listed) == {"Lid": 4}
    listed.rename_theme("", None)
    assert sizes(listed) == {"Lid": 4, "Cable": 4}
    with pytest.raises(starlint.StarlintError, match="no theme named"):
        listed.rename_theme("Lids", "Lid")


def test_an_earlier_release_s_edits_survive_and_can_be_undone(make_audit):
    store = make_audit([(1, f"Fault {n}", -1) for n in range(5)])
    names = ["Lid", "Cap", "Cable", "Smell", "too loud"]
    members = {"review": range(5), "theme": names, "passage": "Fault", "closeness": 0.7}
    store.results.write(OLD_THEMES, pd.DataFrame(members))
    store.results.write(OLD_THEME_VECTORS, {"names": np.array(names)})
    edits = {"added": ["too loud"], "names": {"Lid": "Tops", "Cap": "Tops", "Smell": ""}}
    files.write_json(store.path / "theme-edits.json", edits)
    convert_themes(store.results, store.run, store.path)
    audit = starlint.open_audit(store.path)
    assert sizes(audit) == {"Tops": 2, "Cable": 1, "too loud": 1}
    audit.rename_theme("Tops", None)
    audit.rename_theme("", None)
    assert sizes(audit) == dict.fromkeys(names, 1)


def test_checks_are_logged_undone_and_guarded(listed):
    listed.check_theme("Lid", 19, True, who="Ana")
    assert 20 in listed.theme_reviews.query("theme == 'Lid'")["row"].tolist()
    assert not listed.undo_theme_check("Lid", who="Ben")
    assert listed.undo_theme_check("Lid", who="ana")
    assert sizes(listed)["Lid"] == 4
    assert listed.theme_log[["change", "undone"]].to_numpy().tolist() == [
        ["check", True],
        ["undo", False],
    ]
    with pytest.raises(starlint.StarlintError, match="holds verdicts"):
        listed.delete()


def test_a_random_check_of_every_review_gives_the_true_count(listed):
    while (review := listed.next_theme_check("Lid", random=True)) is not None:
        listed.check_theme("Lid", review, review["row"] in (1, 2, 9), random=True)
    lid = listed.themes.set_index("name").loc["Lid"]
    assert lid[["reviews", "low", "high"]].tolist() == [3, 3, 3]


def test_a_check_moves_the_reviews_in_the_same_words():
    passages = ["no leaks so far", "no leaks at all so far", "it drips", "it drips badly", "wet"]
    lines = pd.DataFrame({"passage": passages, "score": [1.1, 1.1, 0.9, 0.9, 1.1]})
    checks = pd.DataFrame({"review": [0, 2], "belongs": [False, True], "random": False})
    assert (learnt_scores(lines, checks) >= 1).tolist() == [False, False, True, True, True]


def test_random_checks_correct_a_wrong_count_and_narrow_its_interval():
    rng, held, widths = np.random.default_rng(0), [], []
    strata = pd.Series(np.repeat([0, 1, 2], [200, 200, 1000]))
    for seed in range(12):
        truth = rng.random(len(strata)) < np.array([0.4, 0.1, 0.01])[strata]
        checks = pd.DataFrame({"review": [], "belongs": [], "random": []}).astype(int)
        for at in range(50):
            review = next_random(strata, checks, seed)
            checks.loc[at] = review, int(truth[review]), 1
        count = estimate_count(
            strata.index[:200], strata, checks.astype({"belongs": bool, "random": bool})
        )
        held.append(count.low <= truth.sum() <= count.high and count.reviews < 180)
        widths.append(count.high - count.low)
    assert sum(held) >= 11
    assert np.mean(widths) < 170  # It is 260 without checks.


@pytest.mark.parametrize("texts", [["Lovely", "Good"], ["👍", "👍👍"]])
def test_a_file_without_complaints_has_no_themes(make_audit, tiny_models, monkeypatch, texts):
    monkeypatch.setattr(theme_stage, "_encoder_name", lambda *_: str(tiny_models.encoder))
    audit = starlint.open_audit(make_audit([(5, text, 0.9) for text in texts]).path)
    audit.add_theme("late parcel")
    assert sizes(audit) == {"late parcel": 0}


def test_an_audit_finishes_without_the_sentence_encoder(audit, monkeypatch, tmp_path):
    monkeypatch.setattr(theme_stage, "_encoder_name", lambda *arguments: str(tmp_path))
    runner.run(change_settings(audit, replace(audit.settings, effort="quick")))
    finished = starlint.open_audit(audit.path)
    assert finished.themes.empty
    assert "not sorted into themes" in " ".join(finished.summary["notes"])


@pytest.mark.slow
def test_the_real_encoder_finds_the_sample_s_story(make_audit, request):
    sample = pd.read_csv(request.config.rootpath / "sample_data" / "reviews.csv")
    sample = sample.dropna(subset=["text", "rating"])
    lines = [(row.rating, row.text, (row.rating - 3) / 2) for row in sample.itertuples()]
    found = sizes(with_themes(make_audit(lines)))
    # The sample has 27 reviews of the new kettle's lid, and 16 of other lids.
    assert 24 <= next(size for name, size in found.items() if "lid" in name.lower()) <= 43
    assert "parcel" in " ".join(found).lower()


def test_the_page_renames_checks_and_undoes(shop, draw, monkeypatch):
    monkeypatch.setattr(theme_stage, "_REST_SECONDS", 0)

    def press(label):
        next(button for button in page.button if button.label == label).click().run()

    page = draw("themes", shop._store)
    page.selectbox("theme").select("Parcel never arrived").run()
    page.text_input("name-Parcel never arrived").set_value("Late *parcels*")
    press("Save")
    assert page.selectbox("theme").value == "Late *parcels*"
    press("Undo")
    assert sizes(shop) == {"Lid pops open": 13, "Parcel never arrived": 6}
    page.button_group("theme-mode").set_value("Random check").run()
    press("Doesn't")
    assert shop.theme_log["change"].tolist() == ["rename", "undo", "random check"]
    theme_stage._writing[shop.folder].join()
    assert pd.read_csv(shop.folder / "themes.csv").at[0, "reviews"] < 13


def test_function_words_of_another_language_are_no_subject():
    common = words_of("jeg at det er og har på vi til en som med for men var mig når de af så")
    subjects, rng = ["maskinerne", "saunaen", "rengøring", "hold"], np.random.default_rng(0)
    complains = np.arange(400) % 2 == 0
    passages = pd.Series(
        " ".join(rng.permutation([*rng.choice(common, 12), rng.choice(subjects), *["ikke"] * bad]))
        for bad in complains.tolist()
    )
    language = Language.of(passages, complains, is_english(passages))
    assert (language.is_english, language.negations) == (False, {"ikke"})
    assert {"jeg", "at", "det"} <= language.fillers
    # "Hold", a class at a gym, is a common word too, but far commoner here.
    assert not any(map(language.is_function_word, subjects))


def test_two_hints_in_one_review_count_for_more_than_either(make_audit, by_words):
    lines = [*shop_lines(), (1, f"{LID[0]}. {LID[0]}", -0.9), (1, LID[0], -0.9)]
    store = with_themes(make_audit(lines))._store
    lid = next(theme for theme in shown_themes(store).themes if "Lid" in theme.name)
    twice, once = lid.found["score"][[len(lines) - 2, len(lines) - 1]]
    assert twice == pytest.approx(once * 2 ** (1 / 3), rel=1e-4)


def test_a_large_file_keeps_a_sample_s_passages_and_checks_those(make_audit, by_words, monkeypatch):
    monkeypatch.setattr(search, "_LEARNT_CHARACTERS", 4000)
    monkeypatch.setattr(search, "_MOST_QUOTED", 1)
    monkeypatch.setitem(EFFORTS, "quick", replace(EFFORTS["quick"], theme_tokens=900))
    monkeypatch.setattr(theme_stage, "_WRITTEN_AT_ONCE", 100)
    audit = with_themes(make_audit(shop_lines() * 6))
    members = (view := audit.themes_view()).detail("Lid pops open").members
    assert 0 < (members["passage"] != "").sum() < len(members) == 78
    assert "lid" in view.card("Lid pops open", random=False).passage
    written = pd.read_csv(audit.folder / "theme_reviews.csv", keep_default_na=False)
    pd.testing.assert_frame_equal(written, audit.theme_reviews, check_dtype=False)
