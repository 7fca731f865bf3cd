"""Half precision, for the devices that multiply in bf16 natively."""

import os
from functools import cache

import torch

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
