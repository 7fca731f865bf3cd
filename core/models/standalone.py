"""Saves a tuned model as an ordinary `transformers` classifier, which needs none of our code."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import nn
from transformers import AutoModelForSequenceClassification

from .audited import AuditedModel
from .linear import ridge
from .loading import layer_stack, load_model, load_tokenizer
from .tokens import MAX_TOKENS, in_batches, padded, tokenize

LABELS = ("negative", "positive")
_HEAD_LAYER = re.compile("pooler|classifier|head|score")
# Small enough for the head's tanh to pass the last layer's state on nearly unchanged.
_PASSING_WEIGHT = 0.2


def save_classifier(
    model: AuditedModel, texts: Sequence[str], log_odds: np.ndarray, fitted: int, folder: Path
) -> np.ndarray:
    """Writes the `model`'s layers under a standard head, with its tokenizer, into `folder`.

    The audited model averages its tokens' states, and a standard head reads one token's. So that
    head is fitted to give the audited model's answers.

    Args:
        model: A tuned model.
        texts: Reviews that it has read.
        log_odds: Its log-odds that each is praise.
        fitted: How many of the first `texts` the head is fitted on.
        folder: Where to write.

    Returns:
        The classifier's log-odds for the other `texts`.
    """
    assert model.weights is not None
    classifier = load_model(model.checkpoint, AutoModelForSequenceClassification)
    tokenizer, stack = load_tokenizer(model.checkpoint), layer_stack(classifier)[1]
    top = {
        name.removeprefix("top."): torch.as_tensor(values)
        for name, values in model.weights.items()
        if name.startswith("top.")
    }
    stack[-len({name.partition(".")[0] for name in top}) :].load_state_dict(top)
    *inner, last = [
        name
        for name, module in classifier.named_modules()
        if isinstance(module, nn.Linear) and _HEAD_LAYER.search(name)
    ]
    for layer in map(classifier.get_submodule, inner):
        nn.init.eye_(layer.weight).mul_(_PASSING_WEIGHT)
        if layer.bias is not None:
            layer.bias.zero_()
    config = classifier.config
    config.pad_token_id = tokenizer.pad_token_id or config.pad_token_id or 0
    config.id2label, config.label2id = (
        dict(enumerate(LABELS)),
        dict(zip(LABELS, (0, 1), strict=True)),
    )
    old = classifier.get_submodule(last)
    classifier.set_submodule(last, nn.Identity())  # So the logits are what that layer is given.

    tokens, states = tokenize(tokenizer, texts), np.empty((len(texts), old.in_features))
    with torch.no_grad():
        for positions, batch in in_batches(tokens, classifier.device):
            inputs = padded(batch, config.pad_token_id, classifier.device)
            states[positions] = classifier(**inputs).logits.cpu().numpy()
    has_bias = old.bias is not None
    line = ridge().set_params(fit_intercept=has_bias).fit(states[:fitted], log_odds[:fitted])
    head = nn.Linear(old.in_features, 2, has_bias).requires_grad_(False)
    head.weight.copy_(torch.as_tensor(np.outer([-0.5, 0.5], line.coef_)))
    if has_bias:
        head.bias.copy_(torch.tensor([-0.5, 0.5]) * float(line.intercept_))
    classifier.set_submodule(last, head)
    tokenizer.model_max_length = min(tokenizer.model_max_length, MAX_TOKENS)
    classifier.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return states[fitted:] @ line.coef_ + line.intercept_
