"""Loads a checkpoint's weights and tokenizer onto the chosen device."""

from typing import Any

import torch
import transformers
from safetensors import SafetensorError
from transformers.activations import NewGELUActivation

from .checkpoint import Checkpoint, ModelUnavailable
from .devices import current_choice


def load(checkpoint: Checkpoint, kind: Any) -> tuple[Any, Any]:
    """The frozen model, as the `transformers` auto class `kind`, and its tokenizer."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(
            checkpoint.folder, trust_remote_code=False
        )
        model = kind.from_pretrained(
            checkpoint.folder, dtype=torch.float32, use_safetensors=True, trust_remote_code=False
        )
    except (OSError, ValueError, SafetensorError) as error:
        raise ModelUnavailable(
            f"The model {checkpoint.name} could not be loaded: {str(error).splitlines()[0]} "
            f"If its files are damaged, delete {checkpoint.folder} and fetch them again; "
            "otherwise choose another model."
        ) from error
    model.config.use_cache = False
    for name, module in list(model.named_modules()):
        if isinstance(module, NewGELUActivation):  # The same function in one step, not in eight.
            model.set_submodule(name, torch.nn.GELU("tanh"))
    return current_choice().place(model.requires_grad_(False).eval()), tokenizer
