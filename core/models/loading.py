"""Loads a checkpoint onto the chosen device, and pools its tokens' states for each text."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
import transformers
from safetensors import SafetensorError
from torch import Tensor, nn

from .checkpoint import Checkpoint, ModelUnavailable
from .devices import current_choice


def load_model(checkpoint: Checkpoint, kind: Any, dtype: torch.dtype = torch.float32) -> Any:
    """The frozen model, as the `transformers` class `kind`.

    It is cast to `dtype` before it goes to the device, which need not have room for it in fp32.
    """
    from transformers.activations import NewGELUActivation

    with _explained(checkpoint):
        model = kind.from_pretrained(
            checkpoint.folder, dtype=torch.float32, use_safetensors=True, trust_remote_code=False
        )
    model.config.use_cache = False
    for name, module in list(model.named_modules()):
        if isinstance(module, NewGELUActivation):  # The same function in one step, not in eight.
            model.set_submodule(name, torch.nn.GELU("tanh"))
    return current_choice().place(model.requires_grad_(False).eval().to(dtype))


def load_tokenizer(checkpoint: Checkpoint) -> Any:
    """The `checkpoint`'s tokenizer."""
    with _explained(checkpoint):
        return transformers.AutoTokenizer.from_pretrained(
            checkpoint.folder, trust_remote_code=False
        )


@contextmanager
def _explained(checkpoint: Checkpoint) -> Iterator[None]:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    except (OSError, ValueError, SafetensorError) as error:
        raise ModelUnavailable(
            f"The model {checkpoint.name} could not be loaded: {str(error).splitlines()[0]} "
            f"If its files are damaged, delete {checkpoint.folder} and fetch them again; "
            "otherwise choose another model."
        ) from error


def layer_stack(model: nn.Module) -> tuple[str, Any]:
    """The model's list of transformer layers: its list of modules with the most weights."""
    lists = [pair for pair in model.named_modules() if isinstance(pair[1], nn.ModuleList)]
    return max(lists, key=lambda pair: sum(weight.numel() for weight in pair[1].parameters()))


def pooling(model: nn.Module) -> Callable[[Tensor, Tensor], Tensor]:
    """A function of states and attention mask: their mean, or the last token's for a GPT.

    Only the last token of a left-to-right model has seen the whole text.
    """
    causal = any(getattr(module, "is_causal", False) for module in model.modules())
    return _last_token if causal else _mean


def _last_token(states: Tensor, mask: Tensor) -> Tensor:
    return states[torch.arange(len(states)), mask.sum(dim=1) - 1]


def _mean(states: Tensor, mask: Tensor) -> Tensor:
    return (mask.unsqueeze(1).to(states.dtype) @ states).squeeze(1) / mask.sum(dim=1, keepdim=True)
