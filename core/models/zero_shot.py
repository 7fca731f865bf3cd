"""Asks an instruction model, with no training, whether a review is positive or negative."""

from collections.abc import Sequence

import numpy as np
import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM

from starlint.core.progress import Progress, unwatched

from .checkpoint import Checkpoint
from .loading import load
from .prompt import prompt, side_of
from .tokens import in_batches

_ANSWER_TOKENS = 4


class LocalJudge:
    """A model such as Flan-T5, or a chat model, on this machine."""

    rate_limits = 0

    def __init__(self, checkpoint: Checkpoint) -> None:
        config = AutoConfig.from_pretrained(checkpoint.folder, trust_remote_code=False)
        self._continues = not config.is_encoder_decoder
        kind = AutoModelForCausalLM if self._continues else AutoModelForSeq2SeqLM
        self._model, self._tokenizer = load(checkpoint, kind)
        if self._continues:
            self._tokenizer.padding_side = "left"
            self._tokenizer.pad_token = self._tokenizer.pad_token or self._tokenizer.eos_token

    @torch.inference_mode()
    def sides(self, texts: Sequence[str], progress: Progress = unwatched) -> np.ndarray:
        """1 for positive, 0 for negative, and NaN where the answer was neither."""
        tokens = [self._tokenize(prompt(text)) for text in texts]
        sides = np.empty(len(texts))
        for positions, batch in in_batches(tokens, self._model.device, progress):
            inputs = self._tokenizer.pad({"input_ids": [*map(list, batch)]}, return_tensors="pt")
            inputs = inputs.to(self._model.device)
            output = self._model.generate(
                **inputs, max_new_tokens=_ANSWER_TOKENS, do_sample=False, use_cache=True
            )
            start = inputs["input_ids"].shape[1] if self._continues else 0
            answers = self._tokenizer.batch_decode(output[:, start:], skip_special_tokens=True)
            sides[positions] = [side_of(answer) for answer in answers]
        return sides

    def _tokenize(self, question: str) -> tuple[int, ...]:
        if not self._tokenizer.chat_template:
            return tuple(self._tokenizer(question)["input_ids"])
        chat = [{"role": "user", "content": question}]
        return tuple(
            self._tokenizer.apply_chat_template(chat, add_generation_prompt=True)["input_ids"]
        )
