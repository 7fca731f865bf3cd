"""Loads models as functions from texts to arrays, for the cache and the cluster to call."""

from collections.abc import Callable

import numpy as np

from starlint.core.progress import Progress
from starlint.core.store.cache import TextFunction
from starlint.core.store.files import Arrays

from .checkpoint import Checkpoint
from .prompt import WORD, newest_part


def follows_instructions(checkpoint: Checkpoint) -> bool:
    kinds = checkpoint.config.get("architectures") or []
    return any(
        kind.endswith(("CausalLM", "LMHeadModel", "ConditionalGeneration")) for kind in kinds
    )


def local_leans(checkpoint: Checkpoint) -> TextFunction:
    """`leans`, by an instruction model, an inference model or a sentiment classifier."""
    from .judge import EntailmentJudge, instruction_judge
    from .pretrained import PretrainedModel

    checkpoint = checkpoint.here()
    read: Callable[[list[str], Progress], np.ndarray]
    if follows_instructions(checkpoint):
        read = instruction_judge(checkpoint).read
    elif checkpoint.classifies and any(name.startswith("entail") for name in checkpoint.labels):
        read = EntailmentJudge(checkpoint).read
    else:
        read = PretrainedModel(checkpoint).skim
    return lambda texts, progress: {"leans": read(texts, progress)}


def second_leans(checkpoint: Checkpoint) -> TextFunction:
    """`leans`, by an instruction model that is asked for a word in place of stars.

    An edited review's rating may go with either version, so this reads the newest alone.
    """
    from .judge import instruction_judge

    judge = instruction_judge(checkpoint.here())
    return lambda texts, progress: {"leans": judge.read([*map(newest_part, texts)], progress, WORD)}


def server_leans(address: str) -> TextFunction:
    """`leans`, by the server at `URL` or `URL#MODEL`."""
    from .endpoint import EndpointJudge

    url, _, model = address.partition("#")
    judge = EndpointJudge(url, model or None)
    return lambda texts, progress: {"leans": judge.read(texts, progress)}


def embeddings(checkpoint: Checkpoint) -> TextFunction:
    """`activations` of an encoder's last layer, as it comes."""
    from .encoder import Encoder

    encoder = Encoder(checkpoint.here(), tuned_layers=None)

    def read(texts: list[str], progress: Progress) -> Arrays:
        with encoder.in_bulk():
            last = encoder.activations(
                encoder.tokenize(texts), [encoder.frozen_top], (0,), progress
            )
        return {"activations": last[0, :, 0].astype(np.float16)}

    return read
