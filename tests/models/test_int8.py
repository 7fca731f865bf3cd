import numpy as np
import pytest
import torch
import transformers
from huggingface_hub import constants

from starlint.core.models import judge
from starlint.core.models.checkpoint import find_checkpoint
from starlint.core.models.encoder import Encoder
from starlint.core.models.int8 import Int8Encoder
from starlint.core.models.pretrained import PretrainedModel, RoughClassifier
from starlint.core.models.tuning import RatingModel
from starlint.core.models.vectors import embeddings
from starlint.core.progress import no_progress
from starlint.core.settings import ENCODER, JUDGE

TEXTS = ["Bad.", "It broke on the second day and nobody answered my mail.", "Lovely colour"]


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))
    return tmp_path / "assets"


def test_the_real_encoder_reads_nearly_as_in_torch_whatever_shares_the_batch():
    checkpoint = find_checkpoint(ENCODER)
    read, whole = embeddings(checkpoint), Encoder(checkpoint, None)
    exact = whole.activations(whole.tokenize(TEXTS), [whole.frozen_top])[0, :, 0]
    found = read(TEXTS, no_progress)["activations"]
    assert 0.002 < np.linalg.norm(found - exact) / np.linalg.norm(exact) < 0.1
    np.testing.assert_allclose(read(TEXTS[:1], no_progress)["activations"], found[:1], atol=0.02)


@pytest.mark.slow
def test_the_real_judge_leans_nearly_as_in_torch(monkeypatch):
    in_int8 = judge.InstructionJudge(find_checkpoint(JUDGE)).read(TEXTS)
    monkeypatch.setattr(judge, "on_processor", lambda: False)
    errors = np.abs(in_int8 - judge.InstructionJudge(find_checkpoint(JUDGE)).read(TEXTS))
    assert 0 < errors.max() < 0.2


@pytest.mark.parametrize("family", Int8Encoder.families)
def test_an_encoder_of_each_family_reads_as_in_torch(family, tiny_models, tmp_path):
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_models.encoder)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = transformers.AutoConfig.for_model(
        family, vocab_size=len(tokenizer), pad_token_id=tokenizer.pad_token_id, **sizes
    )
    model = transformers.AutoModel.from_config(config).eval()
    model.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    (found,) = embeddings(find_checkpoint(str(tmp_path)))(TEXTS[1:2], no_progress)["activations"]
    with torch.no_grad():
        exact = model(**tokenizer(TEXTS[1], return_tensors="pt")).last_hidden_state[0].mean(dim=0)
    assert np.corrcoef(found, exact)[0, 1] > 0.98


def test_torch_keeps_its_threads(tiny_models):
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    try:
        assert Int8Encoder.of(find_checkpoint(str(tiny_models.encoder)))
        assert torch.get_num_threads() == 2
    finally:
        torch.set_num_threads(before)


def test_a_classifier_keeps_its_own_head(tiny_models):
    checkpoint = find_checkpoint(str(tiny_models.classifier))
    errors = RoughClassifier(checkpoint).leans(TEXTS) - PretrainedModel(checkpoint).read(TEXTS).lean
    assert 0 < np.abs(errors).max() < 0.05


def test_a_model_is_read_in_the_arithmetic_that_it_was_tuned_in():
    checkpoint = find_checkpoint(ENCODER)
    weights = RatingModel(Encoder(checkpoint, 1)).weights()
    assert Encoder(checkpoint, 1, weights).int8
    del weights["int8"]
    assert not Encoder(checkpoint, 1, weights).int8


def test_a_copy_that_computes_something_else_is_not_kept(tiny_models, store, monkeypatch):
    checkpoint, right = find_checkpoint(str(tiny_models.encoder)), Int8Encoder._in_torch
    with monkeypatch.context() as patch:
        patch.setattr(Int8Encoder, "_in_torch", lambda *given: torch.flip(right(*given), [2]))
        assert Int8Encoder.of(checkpoint) is None
    assert not list(store.rglob("model.bin"))
    assert Int8Encoder.of(checkpoint) and len(list(store.rglob("model.bin"))) == 1


def test_torch_reads_where_no_copy_can_be_stored(tiny_models, store):
    store.write_text("not a folder")
    found = embeddings(find_checkpoint(str(tiny_models.encoder)))(TEXTS, no_progress)
    assert np.isfinite(found["activations"]).all() and len(found["activations"]) == len(TEXTS)
