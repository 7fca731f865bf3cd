import re
import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from transformers import AutoModel

import starlint
from starlint.core.models.catalogue import MODELS, facts_of, fingerprint
from starlint.core.models.checkpoint import ModelUnavailable, find_checkpoint
from starlint.core.models.encoder import Encoder
from starlint.core.models.languages import reads
from starlint.core.settings import ENCODER, JUDGE

RUSSIAN = "Ужасный чайник, сломался через неделю, и никто не отвечает на мои письма."


@pytest.fixture
def sharded(tiny_models, tmp_path):
    model = AutoModel.from_pretrained(tiny_models.encoder)
    model.save_pretrained(tmp_path, max_shard_size="50KB")
    shutil.copy(tiny_models.encoder / "tokenizer.json", tmp_path)
    return tmp_path


def test_an_encoder_in_a_folder_of_any_name_keeps_its_prefix_and_languages(tmp_path):
    folder = str(shutil.copytree(find_checkpoint(ENCODER).folder, tmp_path / "mine"))
    assert Encoder(find_checkpoint(folder), 1).prefix == "query: "
    assert reads(folder, pd.Series(["en", "ru"])).tolist() == [True, False]


def test_a_judge_in_a_folder_keeps_its_languages(tiny_models, monkeypatch):
    known = replace(MODELS[JUDGE], fingerprint=fingerprint(tiny_models.judge), languages={"ru"})
    monkeypatch.setitem(MODELS, JUDGE, known)
    texts = [RUSSIAN, "The kettle stopped working after a week and nobody answered my messages."]
    scores = starlint.rank(texts, [1, 1], judge=tiny_models.judge)
    assert scores["reason"].str.contains("not judged").tolist() == [False, True]


@pytest.mark.slow
def test_flan_t5_in_a_folder_is_given_no_russian(tmp_path):
    (tmp_path / "judge").symlink_to(find_checkpoint(JUDGE).folder)
    assert facts_of(str(tmp_path / "judge")).name == JUDGE
    (scores,) = starlint.rank([RUSSIAN], [1], judge=tmp_path / "judge").itertuples()
    assert not scores.suspect and "not judged" in scores.reason


def test_a_fingerprint_follows_the_weights_and_not_their_files(tiny_models, sharded):
    assert fingerprint(sharded) == fingerprint(tiny_models.encoder)
    assert fingerprint(sharded) not in (None, fingerprint(tiny_models.classifier))


def test_a_folder_that_lacks_a_shard_is_refused(sharded):
    max(sharded.glob("*.safetensors")).unlink()
    with pytest.raises(ModelUnavailable, match=r"lacks model-\d+"):
        find_checkpoint(str(sharded))


def test_the_manual_gives_each_models_size_and_licence():
    manual = (Path(__file__).parents[2] / "docs" / "methods.md").read_text(encoding="utf-8")
    listed = re.findall(r"(?m)^\| (\S+/\S+) \| .* \| ([\d,]+) MB \| (.*) \|$", manual)
    assert set(listed) == {(m.name, f"{m.megabytes:,}", m.licence) for m in MODELS.values()}
