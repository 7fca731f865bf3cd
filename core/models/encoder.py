"""A transformer cut in two: a frozen trunk, and top layers that exist in several versions.

The trunk is most of the cost, so it reads a text once for every epoch and version.
"""

import copy
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModel

from starlint.core.progress import Progress, no_progress

from .checkpoint import Checkpoint, ModelUnavailable
from .loading import load, pooling
from .precision import half_precision
from .protocols import Arrays
from .tokens import MAX_TOKENS, Tokens, in_batches, padded, tokenize


class Encoder:
    """Layers are numbered from 1; a layer's activation is one pooled vector for the text."""

    def __init__(
        self, checkpoint: Checkpoint, tuned_layers: int | None, weights: Arrays | None = None
    ) -> None:
        """`tuned_layers` is how many layers the top has; None puts them all there.

        A tuned model's `weights` have it prepare texts as they were prepared for the tuning.
        """
        self.prefix = checkpoint.facts.prefix if weights is None or "prefixed" in weights else ""
        self._most_tokens = int((weights or {}).get("most_tokens", MAX_TOKENS))
        self._model, self._tokenizer = load(checkpoint, AutoModel)
        config = self._model.config
        if config.is_encoder_decoder or self._model.main_input_name != "input_ids":
            raise ModelUnavailable(
                f"The model {checkpoint.name} is not a text encoder. Choose one such as BERT, "
                "RoBERTa or E5."
            )
        self.device: torch.device = self._model.device
        self.width: int = config.hidden_size
        self.depth: int = config.num_hidden_layers
        self._stack_name, stack = layer_stack(self._model)
        split = 0 if tuned_layers is None else max(0, len(stack) - tuned_layers)
        self._trunk, self.frozen_top = stack[:split], stack[split:]
        self._pool = pooling(self._model)
        self._kept: dict[Tokens, tuple[Tensor, Tensor]] = {}
        self._in_bulk = False

    @contextmanager
    def in_bulk(self) -> Iterator[None]:
        """Allows half precision. Attacks do without, as a success must be repeatable."""
        self._in_bulk = True
        try:
            yield
        finally:
            self._in_bulk = False

    def tokenize(self, texts: Sequence[str], limit: int = MAX_TOKENS) -> list[Tokens]:
        prefixed = [self.prefix + text for text in texts]
        return tokenize(self._tokenizer, prefixed, min(limit, self._most_tokens))

    def new_top(self) -> nn.ModuleList:
        return copy.deepcopy(self.frozen_top).requires_grad_(True)

    def keep(self, tokens: Sequence[Tokens], progress: Progress = no_progress) -> None:
        """Hold the trunk's output for these texts in memory, because they will be read again."""
        new = [ids for ids in dict.fromkeys(tokens) if ids not in self._kept]
        for _, batch in in_batches(new, self.device, progress):
            self._kept.update(zip(batch, self._through_trunk(batch), strict=True))

    def forget(self) -> None:
        self._kept.clear()

    def forward(self, batch: Sequence[Tokens], tops: Sequence[nn.ModuleList]) -> list[Tensor]:
        """For each top, the activations of every layer: texts × layers × width."""
        if not self._trunk:
            return [self._run(top, batch)[1] for top in tops]
        new = [ids for ids in batch if ids not in self._kept]
        fresh = dict(zip(new, self._through_trunk(new), strict=True))
        states, lower = zip(*(fresh.get(ids) or self._kept[ids] for ids in batch), strict=True)
        start = pad_sequence(list(states), batch_first=True).to(self.device).float()
        below = torch.stack(lower).to(self.device)
        return [torch.cat([below, self._run(top, batch, start)[1]], dim=1) for top in tops]

    @torch.no_grad()
    def activations(
        self,
        tokens: Sequence[Tokens],
        tops: Sequence[nn.ModuleList],
        layers: Sequence[int] = (0,),
        progress: Progress = no_progress,
    ) -> np.ndarray:
        """An array of tops × texts × `layers` × width. Layer 0 stands for the last."""
        found = np.empty((len(tops), len(tokens), len(layers), self.width), dtype=np.float32)
        for positions, batch in in_batches(tokens, self.device, progress):
            pooled = torch.stack(self.forward(batch, tops))
            found[:, positions] = pooled[:, :, [layer - 1 for layer in layers]].cpu().numpy()
        return found

    @torch.no_grad()
    def _through_trunk(self, batch: Sequence[Tokens]) -> list[tuple[Tensor, Tensor]]:
        """Each text's token states (halved in size, as they are held) and layer activations."""
        if not batch or not self._trunk:
            return [(torch.empty(0), torch.empty(0))] * len(batch)
        states, pooled = self._run(self._trunk, batch)
        return [
            (states[row, : len(ids)].half().cpu(), pooled[row].cpu())
            for row, ids in enumerate(batch)
        ]

    def _run(
        self, layers: nn.ModuleList, batch: Sequence[Tokens], start: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """Runs the model with `layers` in place of its own, from the token states `start`.

        The model's own forward builds masks and positions, so no architecture needs code here.
        Returns the last of those layers' token states, and each one's activations.
        """
        inputs = padded(batch, self._tokenizer.pad_token_id or 0, self.device)
        outputs: list[Tensor] = []

        def record(module: nn.Module, arguments: Any, output: Any) -> None:
            outputs.append(output if isinstance(output, Tensor) else output[0])

        self._model.set_submodule(self._stack_name, layers)
        with ExitStack() as hooks, half_precision(self.device, self._in_bulk):
            if self.device.type == "cpu" and torch.is_grad_enabled():
                # The fused kernel's backward pass took a third of a training step.
                hooks.enter_context(sdpa_kernel(SDPBackend.MATH))
            for layer in layers:
                hooks.enter_context(layer.register_forward_hook(record))
            if start is not None:
                hooks.enter_context(
                    layers[0].register_forward_pre_hook(lambda _, given: (start, *given[1:]))
                )
            final = self._model(**inputs).last_hidden_state
        # Some models normalise once more after their last layer; that belongs to the top.
        states = outputs if layers is self._trunk else [*outputs[:-1], final]
        pooled = [self._pool(layer.float(), inputs["attention_mask"]) for layer in states]
        return outputs[-1], torch.stack(pooled, dim=1)


def layer_stack(model: nn.Module) -> tuple[str, Any]:
    """The model's list of transformer layers: its list of modules with the most weights."""
    lists = [pair for pair in model.named_modules() if isinstance(pair[1], nn.ModuleList)]
    return max(lists, key=lambda pair: sum(weight.numel() for weight in pair[1].parameters()))
