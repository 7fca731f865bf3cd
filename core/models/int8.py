"""Reads in bulk on a processor, with CTranslate2's int8 kernels for x86 and ARM.

A model is converted on first use, and kept beside its download. Each token is rounded on its own,
so a text's result does not depend on the others in its batch.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar, Self

import ctranslate2
import numpy as np
import torch
from huggingface_hub import cached_assets_path, constants

from starlint.core.progress import Progress, no_progress

from .checkpoint import Checkpoint
from .devices import CPU, DeviceChoice, current_choice, using_device
from .loading import layer_stack, load_model, load_tokenizer
from .tokens import Tokens, by_length

# Each core takes batches of its own, small enough to stay in its cache.
_BATCH_TOKENS = 400
# A judge is given a few batches at a time, so more copies of it would stand idle.
_MOST_JUDGE_COPIES = 2
_TRIAL_TEXT = "It broke on the second day, and nobody answered."
# A variant that the converter misreads falls far below this, and rounding alone stays above 0.98.
_LEAST_CORRELATION = 0.95


class _Converted(ABC):
    """A model in CTranslate2's format."""

    families: ClassVar[tuple[str, ...]]
    """The values of `model_type` that can be converted."""

    def __init__(self, folder: Path, tokenizer: Any) -> None:
        self.tokenizer = tokenizer

    @classmethod
    def of(cls, checkpoint: Checkpoint, layers: int | None = None) -> Self | None:
        """The model or its lowest `layers`, or None if it must run in torch."""
        if checkpoint.config.get("model_type") not in cls.families:
            return None
        version = ctranslate2.__version__.partition(".")[0]
        # The converter refuses a variant that it does not know, and the folder may be read-only.
        with suppress(AssertionError, KeyError, ValueError, OSError):
            store = cached_assets_path(
                "starlint", f"ctranslate2-{version}", "int8", assets_dir=constants.HF_ASSETS_CACHE
            )
            folder = store / f"{checkpoint.revision}-{layers or 'all'}"
            tokenizer = load_tokenizer(checkpoint)
            if not folder.exists():
                cls._convert(checkpoint, tokenizer, layers, folder)
            return cls(folder, tokenizer)
        return None

    @classmethod
    def _convert(
        cls, checkpoint: Checkpoint, tokenizer: Any, layers: int | None, folder: Path
    ) -> None:
        """Fills the `folder` in one step, and only if the copy computes what the model does."""
        from ctranslate2.converters import TransformersConverter

        tokens, expected = tuple(tokenizer(_TRIAL_TEXT)["input_ids"]), []

        class Converter(TransformersConverter):
            def load_model(self, kind: Any, *arguments: Any, **keywords: Any) -> Any:
                with using_device(DeviceChoice(CPU)):
                    model = load_model(checkpoint, kind)
                if layers:
                    name, stack = layer_stack(model)
                    model.set_submodule(name, stack[:layers])
                    model.config.num_hidden_layers = layers
                expected.append(cls._in_torch(model, torch.tensor([tokens])).numpy())
                return model

        with TemporaryDirectory(dir=folder.parent) as temporary:
            draft = Path(temporary, "model")
            Converter(str(checkpoint.folder)).convert(str(draft), quantization="int8")
            (found,) = cls(draft, tokenizer).read([tokens])
            if not np.corrcoef(found.ravel(), expected[0].ravel())[0, 1] >= _LEAST_CORRELATION:
                raise ValueError(f"{checkpoint.name} computes something else once converted.")
            with suppress(OSError):  # Another job may have been quicker.
                draft.rename(folder)

    @staticmethod
    @abstractmethod
    def _in_torch(model: Any, ids: torch.Tensor) -> torch.Tensor:
        """What `read` should give."""

    @abstractmethod
    def read(self, tokens: Sequence[Tokens]) -> list[np.ndarray]:
        """The model's output for each text."""


class Int8Encoder(_Converted):
    """An encoder of BERT's kind."""

    families = ("bert", "distilbert", "roberta", "xlm-roberta", "camembert")

    def __init__(self, folder: Path, tokenizer: Any) -> None:
        super().__init__(folder, tokenizer)
        self._cores = torch.get_num_threads()
        self._model = _started(ctranslate2.Encoder, folder, copies=self._cores)

    @staticmethod
    def _in_torch(model: Any, ids: torch.Tensor) -> torch.Tensor:
        # The converter loads some families with a head, and leaves that out of the copy.
        return model.base_model(input_ids=ids).last_hidden_state

    def read(
        self,
        tokens: Sequence[Tokens],
        progress: Progress = no_progress,
        keep: Callable[[np.ndarray], np.ndarray] = np.copy,
    ) -> list[np.ndarray]:
        """For each text, what `keep` makes of its states: tokens × width."""

        def read_batch(positions: list[int]) -> dict[int, np.ndarray]:
            output = self._model.forward_batch([list(tokens[at]) for at in positions])
            lines = zip(positions, np.asarray(output.last_hidden_state), strict=True)
            return {at: keep(states[: len(tokens[at])]) for at, states in lines}

        found, done, total = {}, 0, sum(map(len, tokens))
        budget = min(_BATCH_TOKENS, total // self._cores + 1)
        pool = ThreadPoolExecutor(self._cores)
        try:
            for batch in pool.map(read_batch, by_length(tokens, budget)):
                found.update(batch)
                done += sum(len(tokens[at]) for at in batch)
                progress(done / total)
        finally:
            pool.shutdown(cancel_futures=True)
        return [found[at] for at in range(len(tokens))]


class Int8T5(_Converted):
    """An instruction model of T5's kind."""

    families = ("t5", "mt5", "umt5")

    def __init__(self, folder: Path, tokenizer: Any) -> None:
        super().__init__(folder, tokenizer)
        self._model = _started(ctranslate2.Translator, folder, _MOST_JUDGE_COPIES)

    @staticmethod
    def _in_torch(model: Any, ids: torch.Tensor) -> torch.Tensor:
        start = torch.tensor([[model.config.decoder_start_token_id]])
        return model(input_ids=ids, decoder_input_ids=start).logits

    def read(self, tokens: Sequence[Tokens]) -> list[np.ndarray]:
        """For each text, the logits of the answer's first token."""
        answers = self._model.translate_batch(
            [self.tokenizer.convert_ids_to_tokens(list(ids)) for ids in tokens],
            max_batch_size=_BATCH_TOKENS,
            batch_type="tokens",
            beam_size=1,
            max_input_length=0,
            min_decoding_length=0,
            max_decoding_length=1,
            return_logits_vocab=True,
        )
        return [np.array(answer.logits[0][0]).ravel() for answer in answers]


def _started(kind: Any, folder: Path, copies: int) -> Any:
    """The model in `folder`, as up to so many `copies` that share its weights and the cores."""
    cores = torch.get_num_threads()
    copies = min(copies, cores)
    try:
        return kind(
            str(folder), compute_type="int8", inter_threads=copies, intra_threads=cores // copies
        )
    finally:
        torch.set_num_threads(cores)  # CTranslate2 sets OpenMP's number, which is torch's too.


def on_processor() -> bool:
    """Whether models run on the processor. On a GPU, torch is the quicker."""
    return str(current_choice().device) == CPU
