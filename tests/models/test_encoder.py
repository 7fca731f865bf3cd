import numpy as np
import pytest
import torch
import transformers
from transformers import AutoConfig, AutoModel, AutoTokenizer

from starlint.core.models.checkpoint import find_checkpoint
from starlint.core.models.encoder import Encoder
from starlint.core.models.tuning import Centres, Examples, TunedModel, fine_tune
from starlint.core.settings import ENCODER

TEXTS = ["Bad.", "It broke on the second day and nobody answered my mail.", "Lovely colour"]
FAMILIES = ["bert", "roberta", "distilbert", "gpt2", "mpnet", "electra", "albert", "modernbert"]


@pytest.fixture(scope="module", params=FAMILIES)
def folder(request, tmp_path_factory):
    """A four-layer model of each family, with random weights."""
    folder = tmp_path_factory.mktemp(request.param)
    tokenizer = AutoTokenizer.from_pretrained(find_checkpoint(ENCODER).folder)
    sizes = {"hidden_size": 32, "num_hidden_layers": 4, "num_attention_heads": 2}
    config = AutoConfig.for_model(request.param, vocab_size=len(tokenizer), pad_token_id=0, **sizes)
    config.intermediate_size = 64
    transformers.set_seed(0)
    AutoModel.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


@pytest.mark.parametrize("tuned_layers", [1, None])
def test_the_cut_model_gives_each_layer_what_the_whole_one_does(folder, tuned_layers):
    encoder = Encoder(find_checkpoint(str(folder)), tuned_layers)
    tokens = encoder.tokenize(TEXTS)
    encoder.keep(tokens[:1])
    (found,) = encoder.activations(tokens, [encoder.frozen_top], layers=[1, 2, 3, 4])

    whole = AutoModel.from_pretrained(folder).eval()
    for ids, activations in zip(tokens, found, strict=True):
        with torch.no_grad():
            output = whole(torch.tensor([ids]), output_hidden_states=True)
        states = torch.cat([*output.hidden_states[1:-1], output.last_hidden_state])
        expected = states[:, -1] if whole.config.model_type == "gpt2" else states.mean(dim=1)
        np.testing.assert_allclose(activations, expected, atol=0.05 if encoder.int8 else 5e-3)


def test_tuning_learns_in_its_own_top_and_leaves_the_frozen_encoder_alone(folder):
    encoder = Encoder(find_checkpoint(str(folder)), 1)
    things = ["pan", "lamp", "tent", "rug", "mug", "fan", "bag", "pot"]
    texts = [f"{verdict} {a} {b}" for a in things for b in things for verdict in ("good", "bad")]
    examples = Examples(encoder.tokenize(texts), np.resize([1.0, -1.0], len(texts)))
    before = encoder.activations(examples.tokens, [encoder.frozen_top])

    model, curves = fine_tune(encoder, examples[range(96)], examples[range(96, 128)], 10_000, 0)

    assert curves[-1]["held_out_accuracy"] > 0.75
    assert not all(map(torch.equal, model.top.parameters(), encoder.frozen_top.parameters()))
    assert curves[-1]["reviews_seen"] == 3 * 96
    np.testing.assert_allclose(
        encoder.activations(examples.tokens, [encoder.frozen_top]), before, atol=1e-3
    )
    reloaded = TunedModel(encoder, model.weights(), layer=None).read(texts[96:])
    assert (reloaded.side == (examples.leans[96:] > 0)).mean() == curves[-1]["held_out_accuracy"]


def test_each_side_is_pulled_to_its_own_centre_and_the_middle_to_none():
    # The points' spread is 5, so the centres lie at (-5, 0) and (5, 0).
    points, leans = np.float32([[-3, 4], [-3, -4], [3, 4], [3, -4]]), np.array([-1, -0.5, 0.5, 1])
    centres = Centres(points, leans, torch.device("cpu"))
    texts = torch.tensor([[-5.0, 0], [8, 4], [-5, 0], [99, 99]])
    assert centres.distance(texts, np.array([-0.5, 1, 1, 0])) == pytest.approx((0 + 1 + 2 + 0) / 4)
    assert Centres(points, np.ones(4), torch.device("cpu")).distance(texts, leans).isfinite()


def test_training_stops_at_the_token_budget():
    encoder = Encoder(find_checkpoint(ENCODER), 1, weights={})
    texts = [f"{verdict} {number}" for number in range(32) for verdict in ("good", "bad")]
    examples = Examples(encoder.tokenize(texts), np.resize([1.0, -1.0], len(texts)))
    assert len(examples.within(41).leans) == 10  # four tokens each
    _, curves = fine_tune(encoder, examples, examples[range(4)], budget=4 * 16 * 5, seed=0)
    assert curves[-1]["reviews_seen"] == 32 * 2
