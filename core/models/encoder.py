"""A transformer cut in two: a frozen trunk, and top layers that exist in several versions.

The trunk is most of the cost, so it reads a text once for every epoch and version, and on a
processor it runs in int8.
"""

import copy
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.utils.rnn import pad_sequence

from starlint.core.progress import Progress, no_progress, part

from .checkpoint import Checkpoint, ModelUnavailable
from .int8 import Int8Encoder, on_processor
from .loading import layer_stack, load_model, load_tokenizer, pooling
from .precision import half_precision
from .protocols import Arrays
from .tokens import MAX_TOKENS, Tokens, in_batches, padded, tokenize

# The trunk reads this many texts before the tops do, so that each has all the cores in turn.
_TEXTS_PER_ROUND = 256


class Encoder:
    """Layers are numbered from 1; a layer's activation is one pooled vector for the text."""

    def __init__(
        self, checkpoint: Checkpoint, tuned_layers: int | None, weights: Arrays | None = None
    ) -> None:
        """`tuned_layers` is how many layers the top has; None puts them all there.

        A tuned model's `weights` have it prepare and round texts as it did for the tuning.
        """
        self.prefix = checkpoint.facts.prefix if weights is None or "prefixed" in weights else ""
        self._most_tokens = int((weights or {}).get("most_tokens", MAX_TOKENS))
        self._model = load_model(checkpoint, transformers.AutoModel)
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
        wants_int8 = on_processor() if weights is None else "int8" in weights
        self.int8 = Int8Encoder.of(checkpoint, split) if split and wants_int8 else None
        """The trunk, if it runs in int8."""
        self._tokenizer = self.int8.tokenizer if self.int8 else load_tokenizer(checkpoint)
        self._pool = pooling(self._model)
        self._kept: dict[Tokens, Tensor] = {}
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
        self._kept.update(self._through_trunk(tokens, progress))

    def forget(self) -> None:
        self._kept.clear()

    def forward(self, batch: Sequence[Tokens], tops: Sequence[nn.ModuleList]) -> list[Tensor]:
        """For each top, the activations of its layers: texts × layers × width."""
        return self._through_tops(batch, tops, self._through_trunk(batch))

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
        from_top = [(layer or self.depth) - self.depth - 1 for layer in layers]
        is_deep = any(0 < layer <= len(self._trunk) for layer in layers)
        order = np.argsort([len(ids) for ids in tokens], kind="stable")
        for start in range(0, len(order), _TEXTS_PER_ROUND):
            rows = order[start : start + _TEXTS_PER_ROUND]
            fresh = self._through_trunk(some := [tokens[row] for row in rows])
            share = part(progress, start / len(order), (start + len(rows)) / len(order))
            for positions, batch in in_batches(some, self.device, share):
                pooled = self._through_tops(batch, tops, fresh)
                if is_deep:  # Only torch shows the layers within the trunk.
                    below = self._run(self._trunk, batch)[1]
                    pooled = [torch.cat([below, top], dim=1) for top in pooled]
                found[:, rows[positions]] = torch.stack(pooled)[:, :, from_top].cpu().numpy()
        return found

    @torch.no_grad()
    def _through_trunk(
        self, tokens: Sequence[Tokens], progress: Progress = no_progress
    ) -> dict[Tokens, Tensor]:
        """The token states of the texts that are not kept, halved in size as they may be held."""
        new = [ids for ids in dict.fromkeys(tokens) if self._trunk and ids not in self._kept]
        if self.int8:
            read = self.int8.read(new, progress, keep=lambda states: states.astype(np.float16))
            return dict(zip(new, map(torch.from_numpy, read), strict=True))
        return {
            ids: states[: len(ids)].half().cpu()
            for _, batch in in_batches(new, self.device, progress)
            for ids, states in zip(batch, self._run(self._trunk, batch)[0], strict=True)
        }

    def _through_tops(
        self, batch: Sequence[Tokens], tops: Sequence[nn.ModuleList], fresh: dict[Tokens, Tensor]
    ) -> list[Tensor]:
        start = None
        if self._trunk:
            states = [fresh[ids] if ids in fresh else self._kept[ids] for ids in batch]
            start = pad_sequence(states, batch_first=True).to(self.device).float()
        return [self._run(top, batch, start)[1] for top in tops]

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
