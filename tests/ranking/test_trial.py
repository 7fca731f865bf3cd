import json
import shutil
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from safetensors.numpy import load_file, save_file

import starlint
from starlint.core import settings
from starlint.core.errors import StarlintError
from starlint.core.models.checkpoint import find_checkpoint
from starlint.core.models.runtime import Runtime
from starlint.core.progress import Tracker
from starlint.core.ranking.judges import model_reader
from starlint.core.ranking.known_sentences import KNOWN_SENTENCES
from starlint.core.ranking.readers import FunctionReader
from starlint.core.ranking.trial import tried_model
from starlint.core.store.cache import Cache

TEXTS = ["Lovely, it works well.", "Awful junk, I want a refund."]
ENGLISH = "The kettle stopped working after a week and nobody answered my messages."
RUSSIAN = "Ужасный чайник, сломался через неделю, и никто не отвечает на мои письма."


@pytest.fixture
def altered(tiny_models, tmp_path):
    """The tiny classifier with other weights in its head, and classes whose names say nothing."""

    def alter(change):
        folder = shutil.copytree(tiny_models.classifier, tmp_path / "mine")
        weights = load_file(folder / "model.safetensors")
        weights |= {name: change(weights[name]) for name in weights if "classifier" in name}
        save_file(weights, folder / "model.safetensors", {"format": "pt"})
        config = json.loads((folder / "config.json").read_text())
        config |= {"id2label": {n: f"LABEL_{n}" for n in range(5)}, "label2id": None}
        (folder / "config.json").write_text(json.dumps(config))
        return folder

    return alter


def test_a_model_that_gives_every_text_the_same_lean_is_refused(altered):
    with pytest.raises(StarlintError, match=r"can't tell praise.*Great!.*Awful junk"):
        starlint.rank(TEXTS, [5, 5], judge=altered(np.zeros_like))


def test_a_classifier_whose_best_class_comes_first_is_turned_round(altered):
    scores = starlint.rank(TEXTS, [5, 5], judge=altered(lambda weights: weights[::-1].copy()))
    assert scores["suspect"].tolist() == [False, True]


def test_an_unknown_model_gets_no_language_in_which_it_fails(tiny_models):
    scores = starlint.rank([ENGLISH, ENGLISH, RUSSIAN], [5, 5, 1], judge=tiny_models.judge)
    assert scores["reason"].str.contains("not judged").tolist() == [False, False, True]
    assert any("Russian (1)" in note for note in scores.attrs["notes"])


@pytest.mark.parametrize(("language", "is_spelt"), [("tr", True), ("ru", False)])
def test_a_model_need_not_read_english_but_must_know_its_languages_letters(
    tiny_models, tmp_path, language, is_spelt
):
    leans = dict(zip(KNOWN_SENTENCES[language], [1, 1, -1, -1], strict=True))
    reader = FunctionReader(lambda texts: [leans.get(text, 0.5) for text in texts])
    tried = tried_model(
        find_checkpoint(str(tiny_models.judge)), reader, pd.Series([language]), Cache(tmp_path)
    )
    assert (language in tried.languages, "en" in tried.languages) == (is_spelt, False)


def test_three_lucky_guesses_in_four_do_not_earn_a_language(tiny_models, tmp_path):
    known = [*KNOWN_SENTENCES["en"], *KNOWN_SENTENCES["tr"]]
    leans = dict(zip(known, [1, 1, -1, -1, 1, 1, -1, 1], strict=True))
    reader = FunctionReader(lambda texts: [leans[text] for text in texts])
    tried = tried_model(
        find_checkpoint(str(tiny_models.judge)), reader, pd.Series(["tr"]), Cache(tmp_path)
    )
    assert ("en" in tried.languages, "tr" in tried.languages) == (True, False)


@pytest.mark.parametrize("lean", [0, 0.9])
def test_a_reader_of_ones_own_that_says_the_same_of_everything_is_refused(lean):
    with pytest.raises(StarlintError, match="can't tell praise from complaints"):
        starlint.rank(TEXTS, [5, 5], judge=lambda texts: [lean] * len(texts))


def by_subject(texts):
    return [-1 if "refund" in text else 1 for text in texts]


@pytest.mark.parametrize(
    "reader",
    [
        by_subject,
        SimpleNamespace(read=by_subject, languages=["en"], cost=0),
        lambda texts: [-1 if "refund" in text else np.nan for text in texts],
        lambda texts: [dict(zip(TEXTS, [1, -1], strict=True))[text] for text in texts],
    ],
)
def test_a_reader_of_ones_own_may_know_only_its_subject_or_its_file(reader):
    assert starlint.rank(TEXTS, [5, 5], judge=reader)["suspect"].tolist() == [False, True]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "passed", "failed"),
    [(settings.JUDGE, "en de fr", "ru th"), (settings.MULTILINGUAL_JUDGE, "en ru th tr zh", "")],
)
def test_the_default_judges_pass_in_the_languages_that_they_read(model, passed, failed, tmp_path):
    runtime = Runtime(Cache(tmp_path), Tracker(lambda *progress: None))
    checkpoint = runtime.find(model)
    reader = tried_model(
        checkpoint, model_reader(runtime, checkpoint), pd.Series(["en"]), runtime.cache
    )
    assert [
        code for code in f"{passed} {failed}".split() if code in reader.languages
    ] == passed.split()
