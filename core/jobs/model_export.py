"""Hands an audit's tuned model to the user: a folder that `transformers` loads, with a card."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.special import logit

from starlint.core.errors import StarlintError
from starlint.core.models.audited import AuditedModel
from starlint.core.reviews.records import Reviews
from starlint.core.store.activations import audited_predictions
from starlint.core.store.folder import AuditFolder

_CARD_FILE = "README.md"
_SIGNATURE = "Written by `starlint export-model`."
# The head is fitted on this much of the training reviews, and tested on this much of the others.
_FITTED_TOKENS = 40_000
_TESTED_TOKENS = 10_000
_CARD = """\
---
library_name: transformers
pipeline_tag: text-classification
---

# A classifier of praise and complaints

This is {base} (revision `{revision}`), fine-tuned during an audit of {reviews:,} reviews. It was
taught what the audit's readers and people's verdicts say of each text.{hardening}

```python
from transformers import pipeline

classify = pipeline("text-classification", "THIS_FOLDER", truncation=True)
classify("It broke after two days.")  # The label is "negative" or "positive".
```

## How well it does

On {tested:,} rated reviews that it never trained on, it picks the rating's side of the scale
{accuracy:.1%} of the time. Wrong ratings count as errors there. It has a standard head in place of
the audited model's, and the two agree on {agreement:.1%} of those reviews.

## Limits

- It knows one file's subject and language, and has no label for a neutral text.
- This folder holds no review, but weights can keep traces of their training texts. Share it only
  with those who may see the reviews.
- The base model's licence applies ({licence}). Check those of the models that taught it too:
  {models}.

{signature}
"""


def export_model(audit: AuditFolder, model: AuditedModel, out: Path) -> None:
    """Writes the `audit`'s tuned `model` into the folder `out`: a new one, or an earlier export."""
    from starlint.core.models.standalone import save_classifier

    if model.weights is None:
        raise StarlintError("This audit took your own classifier as it is, so it tuned no model.")
    card = out / _CARD_FILE
    is_ours = card.is_file() and _SIGNATURE in card.read_text("utf-8", "replace")
    if out.exists() and not (is_ours or (out.is_dir() and not any(out.iterdir()))):
        raise StarlintError(f"{out} exists, and holds no model from starlint. Choose a new folder.")

    reviews = Reviews(audit.reviews(), audit.scale)
    table = reviews.table[["model_text"]].assign(tokens=reviews.tokens, side=reviews.sides)
    table = table.join(audited_predictions(audit)["held_out"], how="inner")
    table = table.drop_duplicates("model_text").sample(frac=1, random_state=audit.settings.seed)
    fitted, tested = table[~table["held_out"]], table[table["held_out"] & (table["side"] != 0)]
    fitted, tested = _first(fitted, _FITTED_TOKENS), _first(tested, _TESTED_TOKENS)
    texts, direction = [*fitted["model_text"], *tested["model_text"]], audit.scale.direction
    praise = direction * logit(model.victim.read(texts).high.astype(float).clip(1e-6, 1 - 1e-6))

    out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=out, prefix=".draft-") as draft:
        read = np.sign(save_classifier(model, texts, praise, len(fitted), Path(draft)))
        words = _CARD.format(
            base=_public(model.checkpoint.name),
            revision=model.checkpoint.revision,
            reviews=len(reviews),
            hardening=" It was then tuned on copies with typos." * ("copy_of" in model.weights),
            tested=len(tested),
            accuracy=(read == direction * tested["side"]).mean(),
            agreement=(read == np.sign(praise[len(fitted) :])).mean(),
            licence=model.checkpoint.facts.licence or "see its card",
            models=", ".join(map(_public, (audit.summary() or {})["models"])),
            signature=_SIGNATURE,
        )
        Path(draft, _CARD_FILE).write_text(words, "utf-8")
        for path in list(Path(draft).iterdir()):
            path.replace(out / path.name)


def _first(reviews: pd.DataFrame, tokens: int) -> pd.DataFrame:
    """The first `tokens` of the `reviews`. A long one counts as less, or there would be too few."""
    return reviews[reviews["tokens"].clip(upper=100).cumsum() <= tokens]


def _public(model: str) -> str:
    """A folder's path says more about its owner than about the model."""
    return Path(model).name if Path(model).is_absolute() else model
