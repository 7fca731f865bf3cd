"""Hardens a tuned model: it learns to read a text with typos as it read the text without them."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from starlint.core.models.audited import AuditedModel
from starlint.core.models.protocols import Arrays
from starlint.core.progress import Progress, no_progress
from starlint.core.reviews.text import add_typos, typos_at_rate

if TYPE_CHECKING:
    from starlint.core.models.encoder import Encoder

# Hardening reads this share of the tokens that the tuning did.
BUDGET_SHARE = 0.5
# A job that is stopped loses one round at most.
_ROUND_TOKENS = 10_000
# Each copy gets between none and this many typos per word, so that some stay nearly clean.
_MOST_TYPO_RATE = 0.5
# The first round's, as a share of the tuning's. It then falls evenly.
_RATE_SHARE = 2 / 3
# Each round starts its optimiser anew, whose first steps are too large.
_WARM_STEPS = 4
# A flip is a change of side, so the side weighs more than in tuning.
_SIDE_WEIGHT = 0.3


def round_count(tokens: float) -> int:
    """How many rounds read that many `tokens`."""
    return max(1, round(tokens / _ROUND_TOKENS))


def typo_copies(reviews: pd.DataFrame, seed: int, round_number: int) -> pd.DataFrame:
    """One round's draw from the `reviews`, with typos in each `model_text`.

    Short reviews are drawn more often: they are the fragile ones, and cost least to read.
    """
    random = np.random.RandomState([seed, round_number])
    weights = 1 / reviews["tokens"].clip(lower=1) ** 2
    count = min(_ROUND_TOKENS / np.average(reviews["tokens"], weights=weights), 4 * len(reviews))
    drawn = reviews.sample(max(1, int(count)), replace=True, weights=weights, random_state=random)
    rates = random.uniform(0, _MOST_TYPO_RATE, len(drawn))
    texts = [
        add_typos(text, typos_at_rate(text, rate, random), random)
        for text, rate in zip(drawn["model_text"], rates, strict=True)
    ]
    return drawn.assign(model_text=texts)


@dataclass(frozen=True)
class Hardener:
    """Tunes a model further, a round at a time."""

    model: AuditedModel
    reviews: pd.DataFrame
    """Its training reviews: `model_text` and `tokens`, and its own `lean` and `high` for each."""
    rounds: int
    seed: int

    @cached_property
    def _encoder(self) -> "Encoder":
        from starlint.core.models.encoder import Encoder

        return Encoder(self.model.checkpoint, self.model.tuned_layers, self.model.weights)

    def tune(self, weights: Arrays, number: int, progress: Progress = no_progress) -> Arrays:
        """The `weights` after one more round, whose `number` counts from 0."""
        import torch
        from torch.nn.functional import binary_cross_entropy_with_logits, mse_loss

        from starlint.core.models import tuning
        from starlint.core.models.tokens import by_length

        encoder, copies = self._encoder, typo_copies(self.reviews, self.seed, number)
        model = tuning.RatingModel(encoder).with_weights(weights)
        tokens = encoder.tokenize(copies["model_text"].tolist())
        taught = torch.tensor(copies[["lean", "high"]].to_numpy(np.float32), device=encoder.device)
        batches = list(by_length(tokens, tuning.BATCH_TOKENS))
        is_whole = len(model.top) == encoder.depth
        rate = _RATE_SHARE * (
            tuning.WHOLE_MODEL_LEARNING_RATE if is_whole else tuning.LEARNING_RATE
        )
        optimiser = torch.optim.AdamW(model.parameters(), fused=True)
        with encoder.in_bulk():
            encoder.keep(tokens)
        for step, at in enumerate(np.random.default_rng(number).permutation(len(batches))):
            left = 1 - (number + step / len(batches)) / self.rounds
            optimiser.param_groups[0]["lr"] = rate * left * min(1, (step + 1) / _WARM_STEPS)
            with encoder.in_bulk():
                (layers,) = encoder.forward([tokens[row] for row in batches[at]], [model.top])
            (lean, logit), (own_lean, own_high) = model.head(layers[:, -1]), taught[batches[at]].T
            side_loss = binary_cross_entropy_with_logits(logit, own_high)
            (mse_loss(lean, own_lean) + _SIDE_WEIGHT * side_loss).backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimiser.step()
            optimiser.zero_grad()
            progress((step + 1) / len(batches))
        encoder.forget()
        return weights | model.weights()
