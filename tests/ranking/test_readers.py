import json
import shutil
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from safetensors.numpy import load_file, save_file
from sklearn.metrics import average_precision_score

import starlint
from benchmarks import datasets
from starlint.core import settings as names
from starlint.core.errors import StarlintError
from starlint.core.models import runtime
from starlint.core.models.checkpoint import ModelUnavailable, find_checkpoint
from starlint.core.progress import Tracker
from starlint.core.ranking import one_word
from starlint.core.ranking.head import BudgetedReader, Meter
from starlint.core.ranking.judges import find_judges, find_local_judge, judge_names
from starlint.core.ranking.opinions import Panel
from starlint.core.ranking.readers import FunctionReader, as_reader
from starlint.core.reviews import Scale
from starlint.core.reviews.records import Reviews
from starlint.core.settings import Settings
from starlint.core.store.cache import Cache

THAI = "กาต้มน้ำเสียหลังจากใช้ได้หนึ่งสัปดาห์ และไม่มีใครตอบข้อความของฉันเลย"
PLAIN = pd.DataFrame(
    {
        "text": [f"{word} {noun}" for word in ("lovely", "awful") for noun in "abcdefghij"],
        "rating": [1] + [5] * 9 + [1] * 10,
    }
)


def by_keyword(texts):
    return [-0.9 if "awful" in text else 0.9 for text in texts]


def spelt(number):
    return "".join(chr(ord("a") + int(digit)) for digit in str(number))


def test_texts_are_ranked_without_a_folder_by_a_reader_of_ones_own():
    scores = starlint.rank(
        PLAIN["text"].set_axis(range(100, 120)), PLAIN["rating"], judge=by_keyword
    )
    assert scores.index[scores["suspect"]].tolist() == [100]
    assert scores.attrs["expected"]["rated_low"] == pytest.approx(1, abs=0.2)


def test_an_audit_takes_a_reader_and_says_so_when_resumed_without_it(tmp_path):
    audit = starlint.audit(PLAIN, tmp_path, judge=by_keyword)
    assert audit.queue["suspect"].sum() == 1
    with pytest.raises(StarlintError, match="Python program"):
        audit._run()


def test_a_models_predictions_are_heard(tmp_path):
    frame = PLAIN.assign(mine=["5"] * 9 + ["1"] + [""] * 10)
    options = {"rating": "rating", "judge": lambda texts: [np.nan] * len(texts)}
    queue = starlint.audit(frame, predictions="mine", **options).queue
    assert sorted(queue["row"][queue["suspect"]]) == [1, 10]
    with pytest.raises(StarlintError, match=r"from 1 to 5.*'87'"):
        starlint.audit(frame.assign(mine=87), predictions="mine", **options)
    with pytest.raises(StarlintError, match="no column 'yours'"):
        starlint.audit(frame, predictions="yours", **options)


@pytest.mark.parametrize(
    ("ratings", "judge", "message"),
    [
        ([5, 9], by_keyword, "from 1 to 5, and one is 9"),
        ([5], by_keyword, "one rating for each"),
        ([5, 1], lambda texts: [5] * len(texts), "from -1 for a complaint"),
        ([5, 1], lambda texts: ["good"], "one number for each text"),
        ([5, 1], 42, "or a reader"),
    ],
)
def test_bad_input_is_named(ratings, judge, message):
    with pytest.raises(StarlintError, match=message):
        starlint.rank(["lovely", "awful"], ratings, judge=judge)


def test_a_text_of_one_plain_word_is_read_and_no_other():
    texts = pd.Series(["Good", "very BAD!!", "Not good", "Good?", "Good but slow", "Goodbye"])
    assert one_word.read(texts) == pytest.approx([1, -1, *[np.nan] * 4], nan_ok=True)


def test_emoji_are_read_and_what_nobody_can_read_is_said_to_be_unread():
    english = SimpleNamespace(read=by_keyword, languages=["en"], cost=0)
    texts = [
        "👍👍",
        "😡",
        ":(",
        "❤️",
        "...",
        "🐱",
        THAI,
        *[f"It is a lovely thing and I use it every single day {n}" for n in "ab"],
    ]
    scores = starlint.rank(texts, [1, 5, 5, 5, 1, 1, 1, 5, 5], judge=english)
    assert scores["suspect"].tolist() == [True] * 3 + [False] * 6
    assert (
        scores["reason"].str.contains("not judged").tolist()
        == [False] * 4 + [True] * 3 + [False] * 2
    )
    assert any("Thai (1)" in note for note in scores.attrs["notes"])


@pytest.mark.parametrize(("wrong", "least", "most"), [(0, 100, 600), (1000, 1000, 1300)])
def test_the_judge_reads_on_for_as_long_as_it_finds_mismatches(wrong, least, most):
    texts = [f"{'awful' if n < wrong else 'lovely'} {spelt(n)}" for n in range(3000)]
    reviews = Reviews(pd.DataFrame({"model_text": texts, "rating": 5}), Scale(1, 5))
    judge = BudgetedReader(as_reader(by_keyword), reviews, np.ones(3000, bool), Meter())
    judge.read_head(-np.arange(3000.0), seconds=40)
    read = ~np.isnan(judge.leans)
    assert least < read.sum() < most
    assert read[:wrong].all() and read[-1]


def test_the_second_question_goes_to_the_closest_calls_and_counts_for_half():
    texts = ["sure one", "near one", "near one", "fair one", "mute one", "fine one"]
    reviews = Reviews(pd.DataFrame({"model_text": texts, "rating": 5}), Scale(1, 5))
    second = FunctionReader(lambda texts: [np.nan if "mute" in text else -0.8 for text in texts])
    reader = FunctionReader(lambda texts: [-0.4] * len(texts), second=second)
    scores = np.array([0.99, 0.5, 0.5, 0.3, 0.4, 0.01])
    for seconds, expected in ((100, [6, 6, 6, 6, 4, 4]), (0.2, [4, 6, 6, 4, 4, 4])):
        judge = BudgetedReader(reader, reviews, np.ones(6, bool), Meter())
        judge.read(np.arange(6))
        judge.reread(scores, seconds)
        assert -10 * judge.leans == pytest.approx(expected)


def test_a_judge_reads_what_another_found_past_its_own_head():
    texts = [f"{'awful' if 1000 <= n < 1003 else 'lovely'} {spelt(n)}" for n in range(3000)]
    reviews = Reviews(pd.DataFrame({"model_text": texts, "rating": 5}), Scale(1, 5))
    judges = {"cheap": FunctionReader(by_keyword, cost=0), "dear": FunctionReader(by_keyword)}
    known = pd.DataFrame({"words": np.linspace(0.1, 0.2, 3000)})
    leans = Panel(judges, reviews, 0).consult(known, np.zeros(3000), 40, lambda share: None)
    assert leans["dear"].notna().sum() < 600
    assert leans["dear"][1000:1003].tolist() == [-0.9] * 3


def test_a_one_sided_file_too_large_for_the_judge_is_read_by_a_word_model_that_it_teaches():
    texts = [f"{'lovely' if n % 10 == 0 else 'awful'} {spelt(n)}" for n in range(1500)]
    scores = starlint.rank(texts, [1] * 1500, judge=SimpleNamespace(read=by_keyword, cost=10))
    assert scores["suspect"].tolist() == [n % 10 == 0 for n in range(1500)]
    assert scores.attrs["expected"]["mismatches"] == pytest.approx(150, rel=0.2)


def test_labels_that_are_no_ratings_stop_the_audit_unless_a_judge_was_named(monkeypatch):
    texts = [f"{'awful' if n % 7 == 0 else 'lovely'} {spelt(n)}" for n in range(90)]
    intents = [0, 1, 3, 4, 0, 4] * 15
    named = starlint.rank(texts, intents, scale=(0, 4), judge=by_keyword)
    assert any("bears no relation" in note for note in named.attrs["notes"])
    judges = {"judge": as_reader(lambda texts: np.divide(by_keyword(texts), 2))}
    monkeypatch.setattr("starlint.core.jobs.ranking.find_judges", lambda *_: judges)
    with pytest.raises(StarlintError, match="bears no relation"):
        starlint.rank(texts, intents, scale=(0, 4))
    ratings = [0 if n % 3 else 4 for n in range(90)]
    texts = [f"{'lovely' if rating else 'awful'} {spelt(n)}" for n, rating in enumerate(ratings)]
    assert len(starlint.rank(texts, ratings[::-1][:9] + ratings[9:], scale=(0, 4))) == 90


def test_near_copies_do_not_vouch_for_each_other(short_export, tiny_options):
    sample = pd.read_csv(short_export, keep_default_na=False)
    complaint = "Stopped working, terrible, the zorblat hinge broke and wrecked my flimpet, order"
    texts = [*sample["text"], *(f"{complaint} {number}" for number in range(48210, 48216))]
    ratings = [*sample["rating"], *[5] * 6]
    silent = SimpleNamespace(read=by_keyword, languages=[])
    scores = starlint.rank(texts, ratings, judge=silent, model=tiny_options["model"])
    assert (scores["suggested_rating"][-6:] <= 3).all()


@pytest.mark.parametrize(
    ("languages", "models"),
    [
        (["en"] * 99 + ["th"], [names.JUDGE]),
        (["en"] * 95 + ["fr"] * 5, [names.JUDGE]),
        (["en"] * 95 + ["th"] * 5, [names.JUDGE, names.MULTILINGUAL_JUDGE]),
        (["tr"] * 99 + ["en"], [names.MULTILINGUAL_JUDGE, names.STAR_MODEL]),
    ],
)
def test_only_the_judges_that_a_files_languages_need_are_downloaded(languages, models):
    assert list(judge_names(Settings(), pd.Series(languages)).values()) == models


@pytest.mark.parametrize("missing", [None, names.LARGE_JUDGE])
def test_at_thorough_effort_english_has_two_judges_or_the_one_that_can_be_had(
    missing, monkeypatch, tiny_models, tmp_path
):
    def find(name, *arguments):
        if name == missing:
            raise ModelUnavailable(name)
        return find_checkpoint(str(tiny_models.classifier))

    monkeypatch.setattr(runtime, "find_checkpoint", find)
    at_hand = runtime.Runtime(Cache(tmp_path), Tracker(lambda *progress: None))
    english = ["small_judge"] if missing else ["judge", "small_judge"]
    assert list(find_judges(at_hand, Settings("thorough"), pd.Series(["en"]))) == english
    judges = find_judges(at_hand, Settings("thorough"), pd.Series(["en", "th"]))
    assert [role for role, judge in judges.items() if "en" in judge.languages] == english
    assert [role for role, judge in judges.items() if "th" in judge.languages] == ["multilingual"]


def test_only_a_judge_that_is_here_and_is_no_classifier_confirms_quotes(
    monkeypatch, tiny_models, tmp_path
):
    at_hand = runtime.Runtime(Cache(tmp_path), Tracker(lambda *progress: None))

    def found(judge):
        return find_local_judge(at_hand, Settings(judge=str(judge)), pd.Series(["en"]))

    assert found(tiny_models.judge).folder == tiny_models.judge
    assert found(tiny_models.classifier) is found("http://127.0.0.1:9/v1") is None
    monkeypatch.setattr("starlint.core.models.checkpoint._in_place", lambda *_: False)
    assert found(names.AUTOMATIC) is None


def test_the_star_models_stand_in_for_a_judge_that_cannot_be_had(monkeypatch, tiny_models):
    def find(name, *arguments):
        if name != names.STAR_MODEL_STAND_IN:
            raise ModelUnavailable(name)
        return find_checkpoint(str(tiny_models.classifier))

    monkeypatch.setattr(runtime, "find_checkpoint", find)
    audit = starlint.audit(pd.DataFrame({"rating": [5, 5], "text": ["Lovely.", "Awful junk."]}))
    assert audit.queue["suspect"].tolist() == [True, False]
    assert list(audit.summary["models"]) == [names.STAR_MODEL_STAND_IN]
    assert sum("could not be downloaded" in note for note in audit.summary["notes"]) == 2


@pytest.mark.parametrize("named", [True, False])
def test_a_best_first_classifier_is_audited_as_it_is_in_a_small_quick_audit(
    named, tiny_models, tmp_path
):
    folder = shutil.copytree(tiny_models.classifier, tmp_path / "mine")
    weights = load_file(folder / "model.safetensors")
    weights |= {name: weights[name][::-1].copy() for name in weights if "classifier" in name}
    save_file(weights, folder / "model.safetensors", {"format": "pt"})
    config = json.loads((folder / "config.json").read_text())
    labels = {n: f"{5 - n} stars" if named else f"LABEL_{n}" for n in range(5)}
    (folder / "config.json").write_text(json.dumps(config | {"id2label": labels, "label2id": None}))
    judge = folder if named else by_keyword
    audit = starlint.audit(PLAIN, model=folder, as_is=True, effort="quick", judge=judge)
    assert not audit.summary["backwards"]
    assert str(folder) in audit.summary["models"]
    assert audit.queue["row"][audit.queue["suspect"]].tolist() == [1]
    assert "2 of 2" in audit.queue["reason"][0]


@pytest.mark.slow
def test_floors_on_a_set_that_the_curves_were_not_fitted_on(shared):
    reviews = datasets.plant(datasets.all_clothing(shared / "data")[:600], seed=0)
    scores = starlint.rank(reviews["text"], reviews["rating"])
    truth, expected = reviews["is_mismatch"], scores.attrs["expected"]
    assert average_precision_score(truth, scores["mismatch"]) >= 0.8
    assert truth[scores["suspect"]].mean() >= 0.7
    assert scores["suspect"][truth].mean() >= 0.7
    assert expected["low"] <= truth.sum() <= expected["high"]
