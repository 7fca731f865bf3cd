"""Loads models as functions from texts to arrays, for the cache and the cluster to call."""

from functools import partial
from typing import TYPE_CHECKING

from .checkpoint import Checkpoint
from .prompt import WORD, newest_part
from .protocols import TextFunction
from .windows import Read, read_edges, read_whole

if TYPE_CHECKING:
    from .endpoint import EndpointJudge


def follows_instructions(checkpoint: Checkpoint) -> bool:
    """Whether the `checkpoint` is of a model that writes text."""
    kinds = checkpoint.config.get("architectures") or []
    return any(
        kind.endswith(("CausalLM", "LMHeadModel", "ConditionalGeneration")) for kind in kinds
    )


def infers(checkpoint: Checkpoint) -> bool:
    """Whether the `checkpoint` is of a natural language inference model."""
    return checkpoint.classifies and any(name.startswith("entail") for name in checkpoint.labels)


def local_leans(checkpoint: Checkpoint) -> TextFunction:
    """`leans`, by an instruction model, an inference model or a sentiment classifier."""
    from .judge import EntailmentJudge, InstructionJudge, loaded
    from .pretrained import RoughClassifier

    checkpoint = checkpoint.here()
    read: Read
    if follows_instructions(checkpoint):
        read = loaded(InstructionJudge, checkpoint).read
    elif infers(checkpoint):
        read = loaded(EntailmentJudge, checkpoint).read
    else:
        read = RoughClassifier(checkpoint).leans
    return lambda texts, progress: {"leans": read_whole(read, texts, progress)}


def second_leans(checkpoint: Checkpoint) -> TextFunction:
    """`leans` by a judge's second look, which makes other mistakes than its first.

    An inference model reads the opening and the ending alone. An instruction model is asked for a
    word in place of stars, and about the newest part of an edited review.
    """
    from .judge import EntailmentJudge, InstructionJudge, loaded

    checkpoint = checkpoint.here()
    if infers(checkpoint):
        infer = loaded(EntailmentJudge, checkpoint).read
        return lambda texts, progress: {"leans": read_edges(infer, texts, progress)}
    ask = partial(loaded(InstructionJudge, checkpoint).read, question=WORD)
    return lambda texts, progress: {"leans": read_whole(ask, [*map(newest_part, texts)], progress)}


def server_leans(judge: "EndpointJudge") -> TextFunction:
    """`leans`, by a model on a server."""
    return lambda texts, progress: {"leans": read_whole(judge.read, texts, progress)}
