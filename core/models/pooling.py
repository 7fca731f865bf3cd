"""From the states of a text's tokens to one activation for the text."""

from collections.abc import Callable

import torch
from torch import Tensor, nn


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
