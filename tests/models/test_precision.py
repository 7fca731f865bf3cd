import numpy as np

from starlint.core.models import precision
from starlint.core.models.checkpoint import find_checkpoint
from starlint.core.models.encoder import Encoder
from starlint.core.models.tuning import Examples, fine_tune
from starlint.core.settings import ENCODER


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
