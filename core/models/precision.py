"""Quicker arithmetic for reading in bulk, where the device has it: bf16, or else int8."""

import os
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torch.overrides import TorchFunctionMode

from .devices import current_choice
from .protocols import Predictions, Victim

Linear = Callable[[Tensor], Tensor]

# Smaller layers, such as a model's head, cost nothing and lose most from rounding.
_MIN_OUTPUTS = 64
# A layer with this many outputs for each input scores a vocabulary.
_VOCABULARY_WIDTHS = 8

# In bf16, oneDNN keeps a kernel and its buffers for each shape of batch, and ours all differ.
for _cache in ("LRU_CACHE_CAPACITY", "ONEDNN_PRIMITIVE_CACHE_CAPACITY"):
    os.environ.setdefault(_cache, "32")


def half_precision(device: torch.device, wanted: bool = True) -> torch.autocast:
    """Within this context, matrices multiply in bf16 if the device does that natively."""
    kind = "cuda" if device.type == "cuda" else "cpu"
    return torch.autocast(kind, torch.bfloat16, enabled=wanted and has_bf16(device))


@cache
def has_bf16(device: torch.device) -> bool:
    """Whether the `device` multiplies in bf16 natively."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


class LowPrecision(TorchFunctionMode):
    """Within this context, frozen linear layers multiply in bf16, or in int8 on other x86 chips.

    The model is not changed, so this serves any architecture. Other devices keep to fp32.
    """

    def __init__(self) -> None:
        super().__init__()
        self._layers: dict[Tensor, Linear] = {}

    def __torch_function__(
        self, function: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if function is functional.linear and len(args) == 3 and _bears_rounding(*args[:2]):
            inputs, weight, bias = args
            if weight not in self._layers:
                self._layers[weight] = _quickest(weight.detach(), bias)
            return self._layers[weight](inputs)
        return function(*args, **(kwargs or {}))


def _bears_rounding(inputs: Tensor, weight: Tensor) -> bool:
    """Two kinds of layer in Flan-T5's decoder would cause two thirds of int8's error in a lean.

    They are the end of each feed-forward block, and the vocabulary. As the decoder reads one token
    for each text, they cost little in full precision.
    """
    outputs, width = weight.shape
    is_one_token = inputs.dim() == 3 and inputs.shape[1] == 1
    is_sensitive = is_one_token and (outputs < width or outputs > _VOCABULARY_WIDTHS * width)
    return outputs >= _MIN_OUTPUTS and not is_sensitive


def _quickest(weight: Tensor, bias: Tensor | None) -> Linear:
    if has_bf16(weight.device):
        weight, bias = weight.bfloat16(), None if bias is None else bias.bfloat16()
        return lambda inputs: functional.linear(inputs.bfloat16(), weight, bias).float()
    if weight.is_cpu and _has_int8():
        return _in_int8(weight, bias)
    return lambda inputs: functional.linear(inputs, weight, bias)


def _in_int8(weight: Tensor, bias: Tensor | None) -> Linear:
    """By oneDNN's kernels, which take plain integers, unlike torch's deprecated quantized tensors.

    Weights get 7 bits, as AVX2 overflows with 8 on both sides; inputs need theirs more.
    """
    scales = (weight.abs().amax(dim=1) / 63).clamp(min=1e-8)
    packed = torch.ops.onednn.qlinear_prepack((weight / scales[:, None]).round().char(), None)
    zeros, zero_point = torch.zeros(len(weight), dtype=torch.long), torch.tensor(128.5)

    def linear(inputs: Tensor) -> Tensor:
        # Each token is scaled on its own. One scale for the batch doubles the error.
        steps = inputs.abs().amax(dim=-1, keepdim=True).clamp_(min=1e-8) / 127
        rounded = torch.addcdiv(zero_point, inputs, steps).byte()
        outputs = torch.ops.onednn.qlinear_pointwise(
            rounded, 1.0, 128, packed, scales, zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return outputs.mul_(steps) if bias is None else torch.addcmul(bias, outputs, steps)

    return linear


def int8_pays_on_small_models() -> bool:
    """With AVX-512 but no VNNI, a narrow model such as E5 multiplied a third slower in int8."""
    has = torch.cpu.get_capabilities()
    return _has_int8() and bool(has.get("avx512_vnni") or not has.get("avx512_f"))


def _has_int8() -> bool:
    return torch.backends.mkldnn.is_available() and bool(torch.cpu.get_capabilities().get("avx2"))


class RoughVictim:
    """The victim in low precision. Its log-odds are a little off, so it never decides a success."""

    def __init__(self, victim: Victim) -> None:
        self._victim, self._low_precision = victim, LowPrecision()

    def read(self, texts: Sequence[str]) -> Predictions:
        with self._low_precision:
            return self._victim.read(texts)


def rough_victim(victim: Victim, int8: bool = True) -> RoughVictim | None:
    """None where low precision would be no quicker. int8 errs several times as much as bf16."""
    device = current_choice().device
    in_int8 = int8 and device.type == "cpu" and int8_pays_on_small_models()
    return RoughVictim(victim) if has_bf16(device) or in_int8 else None
