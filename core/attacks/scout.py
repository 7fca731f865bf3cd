"""A rough, quick reading of the many candidates that a search throws away."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from ..model.victim import Predictions, Victim

# Smaller layers, such as a model's head, cost nothing and lose most from rounding.
_MIN_OUTPUTS = 64


class Int8Layers(TorchFunctionMode):
    """Within this context, linear layers on a CPU multiply in 8-bit integers.

    The model is neither copied nor changed, so this serves any architecture.
    """

    def __init__(self) -> None:
        super().__init__()
        self._packed: dict[Tensor, Any] = {}
        self._usable = _has_int8()

    def __torch_function__(
        self, function: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if function is torch.nn.functional.linear and len(args) == 3 and self._usable:
            inputs, weight, bias = args
            if weight.is_cpu and len(weight) >= _MIN_OUTPUTS:
                if weight not in self._packed:
                    self._packed[weight] = _pack(weight, bias)
                return torch.ops.quantized.linear_dynamic(inputs, self._packed[weight], False)
        return function(*args, **(kwargs or {}))


def _pack(weight: Tensor, bias: Tensor | None) -> Any:
    """Weights get 7 bits, as AVX2 overflows with 8 on both sides; inputs need theirs more."""
    scales = (weight.detach().abs().amax(dim=1) / 63).clamp(min=1e-8)
    zeros = torch.zeros(len(weight), dtype=torch.long)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "torch.quantize_per_tensor")
        rounded = torch.quantize_per_channel(weight.detach(), scales, zeros, 0, torch.qint8)
    return torch.ops.quantized.linear_prepack(rounded, bias)


def _has_int8() -> bool:
    """These kernels pay on x86 alone, and torch has announced that it will drop them."""
    return hasattr(torch, "quantize_per_channel") and torch.backends.quantized.engine == "x86"


class Scout:
    """The victim in int8. Its log-odds are off by about 0.2, so it never decides a success."""

    def __init__(self, victim: Victim) -> None:
        self._victim, self._int8 = victim, Int8Layers()

    def read(self, texts: Sequence[str]) -> Predictions:
        with self._int8:
            return self._victim.read(texts)
