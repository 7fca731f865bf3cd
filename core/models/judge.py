"""Models on this machine that say what a text thinks, without having seen the file's ratings."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import numpy as np
import torch
import transformers
from scipy.special import logsumexp, softmax

from starlint.core.progress import Progress, no_progress

from .checkpoint import Checkpoint, ModelUnavailable
from .devices import current_choice
from .int8 import Int8T5, on_processor
from .loading import load_model, load_tokenizer
from .precision import has_bf16
from .prompt import STARS, Question, quotable
from .tokens import Tokens, in_batches, padded

_HYPOTHESIS = "This review is positive."
# The log-odds of entailment against contradiction that make a lean of 1. The probabilities are
# near 0 or 1 long before, for a mixed text as for a plain one.
_FULL_ENTAILMENT = 7
# Each comes back with a logit for every token of the vocabulary.
_INT8_TEXTS = 64


class InstructionJudge:
    """Flan-T5 or a chat model, asked a `Question`.

    It writes nothing: the lean comes from the odds that it gives each answer as its first token.
    """

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._continues = not checkpoint.config.get("is_encoder_decoder")
        self._int8 = Int8T5.of(checkpoint) if on_processor() else None
        if not self._int8:
            kind = "AutoModelForCausalLM" if self._continues else "AutoModelForSeq2SeqLM"
            self._model = _load_for_bulk(checkpoint, getattr(transformers, kind))
        self._tokenizer = self._int8.tokenizer if self._int8 else load_tokenizer(checkpoint)
        self._full_lean = checkpoint.facts.full_lean
        if not all(map(self._tokens_of, STARS.answers)):
            raise ModelUnavailable(
                f"The model {checkpoint.name} can't answer with a number of stars. Choose an "
                "instruction model or a sentiment classifier as the judge."
            )

    @torch.inference_mode()
    def read(
        self, texts: Sequence[str], progress: Progress = no_progress, question: Question = STARS
    ) -> np.ndarray:
        """The leans, which are NaN if the model has no token for one of the answers."""
        if not all(answers := [self._tokens_of(words) for words in question.answers]):
            return np.full(len(texts), np.nan)
        tokens = [self._tokenize(question, text) for text in texts]
        logits = np.empty((len(texts), len(answers)))
        for positions, first in self._first_tokens(tokens, progress):
            for answer, ids in enumerate(answers):
                logits[positions, answer] = logsumexp(first[:, ids], axis=1)
        # A chat model that is sure of three stars may still prefer four to two by any odds.
        sided = np.minimum(1, 2 * (1 - softmax(logits, axis=1)[:, 1]))
        return sided * np.clip((logits[:, 2] - logits[:, 0]) / self._full_lean, -1, 1)

    def _first_tokens(
        self, tokens: list[Tokens], progress: Progress
    ) -> Iterator[tuple[list[int], np.ndarray]]:
        """Batch by batch: positions in `tokens`, and the logits of the answers' first token."""
        if not self._int8:
            for positions, batch in in_batches(tokens, self._model.device, progress):
                yield positions, self._first_token_logits(batch).float().cpu().numpy()
            return
        for start in range(0, len(tokens), _INT8_TEXTS):
            end = min(start + _INT8_TEXTS, len(tokens))
            yield [*range(start, end)], np.array(self._int8.read(tokens[start:end]))
            progress(end / len(tokens))

    def _first_token_logits(self, batch: list[Tokens]) -> torch.Tensor:
        pad, device = self._tokenizer.pad_token_id or 0, self._model.device
        if not self._continues:
            start = torch.full((len(batch), 1), self._model.config.decoder_start_token_id)
            inputs = padded(batch, pad, device) | {"decoder_input_ids": start.to(device)}
            return self._model(**inputs).logits[:, -1]
        mirrored = padded([ids[::-1] for ids in batch], pad, device)
        inputs = {name: values.flip(1) for name, values in mirrored.items()}
        places = (inputs["attention_mask"].cumsum(dim=1) - 1).clamp(min=0)
        return self._model(**inputs, position_ids=places, logits_to_keep=1).logits[:, -1]

    def _tokenize(self, question: Question, text: str) -> Tokens:
        if not self._tokenizer.chat_template:
            return tuple(self._tokenizer(question.about(text))["input_ids"])
        chat = [{"role": "user", "content": f"{question.about(text)} {question.form}"}]
        encoded = self._tokenizer.apply_chat_template(
            chat, add_generation_prompt=True, enable_thinking=False
        )
        return tuple(encoded["input_ids"])

    def _tokens_of(self, words: Sequence[str]) -> list[int]:
        """The tokens that spell any of these words whole, with or without a space before."""
        spellings = [spelling for word in words for spelling in (word, f" {word}")]
        encoded = self._tokenizer(spellings, add_special_tokens=False)["input_ids"]
        last = {ids[-1] for ids in encoded if ids}
        return sorted(token for token in last if self._tokenizer.decode(token).strip() in words)


class EntailmentJudge:
    """A natural language inference model, asked whether the text implies that it is positive."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._model = _load_for_bulk(checkpoint, transformers.AutoModelForSequenceClassification)
        self._tokenizer = load_tokenizer(checkpoint)
        self._for = [at for at, name in enumerate(checkpoint.labels) if name.startswith("entail")]
        self._against = [
            at
            for at, name in enumerate(checkpoint.labels)
            if not name.startswith(("entail", "neu"))
        ]

    @torch.inference_mode()
    def read(self, texts: Sequence[str], progress: Progress = no_progress) -> np.ndarray:
        pairs = (self._tokenizer(quotable(text), _HYPOTHESIS, truncation=True) for text in texts)
        tokens, device = [tuple(pair["input_ids"]) for pair in pairs], self._model.device
        leans = np.empty(len(texts))
        for positions, batch in in_batches(tokens, device, progress):
            logits = self._model(**padded(batch, self._tokenizer.pad_token_id, device)).logits
            leans[positions] = (logits[:, self._for[0]] - logits[:, self._against[0]]).tolist()
        return np.clip(leans / _FULL_ENTAILMENT, -1, 1)


Judge = TypeVar("Judge", InstructionJudge, EntailmentJudge)
_in_use: WeakValueDictionary[tuple[Checkpoint, torch.device], Any] = WeakValueDictionary()


def loaded(kind: type[Judge], checkpoint: Checkpoint) -> Judge:
    """A judge of this `kind`, with one copy in memory however many questions it is being asked."""
    key = checkpoint, current_choice().device
    judge = _in_use[key] = _in_use.get(key) or kind(checkpoint)
    return judge


def _load_for_bulk(checkpoint: Checkpoint, kind: Any) -> Any:
    """The model in bf16, if the device has that."""
    dtype = torch.bfloat16 if has_bf16(current_choice().device) else torch.float32
    model = load_model(checkpoint, kind, dtype)
    # A model that the GPU could not take is on the processor now.
    return model.to(torch.bfloat16 if has_bf16(model.device) else torch.float32)
