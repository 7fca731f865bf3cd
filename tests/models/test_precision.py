import numpy as np
import pytest
import torch

from starlint.core.models import precision
from starlint.core.models.checkpoint import find_checkpoint
from starlint.core.models.encoder import Encoder
from starlint.core.models.tuning import Examples, fine_tune
from starlint.core.settings import ENCODER


@pytest.mark.parametrize("bf16", [True, False])
@pytest.mark.parametrize("bias", [True, False])
def test_low_precision_serves_a_small_token_beside_a_large_one(monkeypatch, bias, bf16):
    monkeypatch.setattr(precision, "has_bf16", lambda device: bf16)
    torch.manual_seed(0)
    layer = torch.nn.Linear(64, 64, bias).requires_grad_(False)
    inputs = torch.randn(2, 3, 64) * torch.tensor([[1000], [1], [0]])
    with precision.LowPrecision():
        found = layer(inputs)
    errors = (found - layer(inputs)).norm(dim=-1)
    assert (errors <= 0.03 * inputs.norm(dim=-1) + 0.01 * bf16).all()
    assert errors.any() == (bf16 or precision._has_int8())


@pytest.mark.parametrize(("outputs", "exact"), [(64, True), (256, False), (2048, True)])
def test_a_decoders_narrowing_layers_and_vocabulary_are_not_rounded(monkeypatch, outputs, exact):
    monkeypatch.setattr(precision, "has_bf16", lambda device: True)
    layer = torch.nn.Linear(128, outputs).requires_grad_(False)
    one_token, many = torch.randn(8, 1, 128), torch.randn(8, 5, 128)
    with precision.LowPrecision():
        found = layer(one_token), layer(many)
    assert torch.equal(found[0], layer(one_token)) == exact
    assert not torch.equal(found[1], layer(many))


@pytest.mark.parametrize(
    ("flags", "wanted"), [("avx2", True), ("avx512_f", False), ("avx512_f avx512_vnni", True)]
)
def test_attacks_search_in_int8_only_where_that_is_quicker(monkeypatch, flags, wanted):
    monkeypatch.setattr(precision, "_has_int8", lambda: True)
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: dict.fromkeys(flags.split(), True))
    assert precision.int8_pays_on_small_models() == wanted


def test_half_precision_tunes_and_reads_nearly_as_full_precision_does(monkeypatch):
    monkeypatch.setattr(precision, "has_bf16", lambda device: True)
    encoder = Encoder(find_checkpoint(ENCODER), 1)
    examples = Examples(
        encoder.tokenize(["good", "bad", "great", "awful"]), np.resize([1.0, -1], 4)
    )
    exact = encoder.activations(examples.tokens, [encoder.frozen_top])
    with encoder.in_bulk():
        rough = encoder.activations(examples.tokens, [encoder.frozen_top])
        _, curves = fine_tune(encoder, examples, examples, budget=12, seed=0)
    assert 0 < np.linalg.norm(rough - exact) < 0.03 * np.linalg.norm(exact)
    assert curves[-1]["training_accuracy"] == 1
