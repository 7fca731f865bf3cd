"""Quicker arithmetic for reading in bulk, where the device has it: int8, or 16-bit floats."""

import os
import warnings
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

# Smaller layers, such as a model's head, cost nothing and lose most from rounding.
_MIN_OUTPUTS = 64

# In bf16, oneDNN keeps a kernel and its buffers for each shape of batch, and ours all differ.
for _cache in ("LRU_CACHE_CAPACITY", "ONEDNN_PRIMITIVE_CACHE_CAPACITY"):
    os.environ.setdefault(_cache, "32")


def half_precision(device: torch.device, wanted: bool = True) -> torch.autocast:
    """Within this context, matrices multiply in bf16 if the device does that natively."""
    kind = "cuda" if device.type == "cuda" else "cpu"
    return torch.autocast(kind, torch.bfloat16, enabled=wanted and has_bf16(device))


def has_bf16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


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
                return self._linear(inputs, weight, bias)
        return function(*args, **(kwargs or {}))

    def _linear(self, inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        """Each token is scaled on its own. One scale for the batch doubles the error."""
        if weight not in self._packed:
            self._packed[weight] = _pack(weight)
        reach = inputs.abs().amax(dim=-1, keepdim=True).clamp_(min=1e-8)
        outputs = torch.ops.quantized.linear_dynamic(inputs / reach, self._packed[weight], False)
        if bias is None:
            return outputs.mul_(reach)
        return torch.addcmul(bias, outputs, reach, out=outputs)


def _pack(weight: Tensor) -> Any:
    """Weights get 7 bits, as AVX2 overflows with 8 on both sides; inputs need theirs more."""
    scales = (weight.detach().abs().amax(dim=1) / 63).clamp(min=1e-8)
    zeros = torch.zeros(len(weight), dtype=torch.long)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "torch.quantize_per_tensor")
        rounded = torch.quantize_per_channel(weight.detach(), scales, zeros, 0, torch.qint8)
    return torch.ops.quantized.linear_prepack(rounded, None)


def int8_pays_on_small_models() -> bool:
    """With AVX-512 but no VNNI, a narrow model such as E5 multiplies a third slower in int8."""
    has = torch.cpu.get_capabilities()
    return _has_int8() and bool(has.get("avx512_vnni") or not has.get("avx512_f"))


def _has_int8() -> bool:
    """These kernels pay on x86 alone, and torch has announced that it will drop them."""
    return hasattr(torch, "quantize_per_channel") and torch.backends.quantized.engine == "x86"
