"""A sentiment classifier used as it comes. It has seen none of the export's ratings."""

from collections.abc import Sequence

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification

from ..progress import Progress, unwatched
from .checkpoint import Checkpoint, ModelUnavailable
from .loading import load
from .tokens import batch_budget, by_length, padded, tokenize


class PretrainedModel:
    """Its classes must run from worst to best, as 1 to 5 stars and negative, positive do."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._model, self._tokenizer = load(checkpoint, AutoModelForSequenceClassification)
        config = self._model.config
        if not any(name.endswith("SequenceClassification") for name in config.architectures or []):
            raise ModelUnavailable(
                f"The model {checkpoint.name} is not a sentiment classifier, so it can't give a "
                "second opinion. Choose one whose classes run from worst to best."
            )
        self._class_leans = torch.linspace(-1, 1, config.num_labels)

    @torch.inference_mode()
    def leans(self, texts: Sequence[str], progress: Progress = unwatched) -> np.ndarray:
        """The expected rating of each text, from -1 (worst) to 1 (best)."""
        tokens = tokenize(self._tokenizer, texts)
        leans = np.empty(len(tokens))
        device, pad = self._model.device, self._tokenizer.pad_token_id or 0
        done, total = 0, sum(map(len, tokens))
        for positions in by_length(tokens, batch_budget(device)):
            batch = [tokens[position] for position in positions]
            logits = self._model(**padded(batch, pad, device)).logits
            leans[positions] = (logits.softmax(dim=1).cpu() @ self._class_leans).numpy()
            done += sum(map(len, batch))
            progress(done / total)
        return leans
