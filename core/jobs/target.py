"""Loads what the stages of attacks and detectors start from."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from starlint.core.models.audited import (
    AuditedModel,
    CachedModel,
)
from starlint.core.models.checkpoint import find_checkpoint
from starlint.core.models.protocols import Predictions
from starlint.core.models.quality import rightly_classified
from starlint.core.models.runtime import Runtime
from starlint.core.ranking.judges import find_star_model
from starlint.core.reviews.records import Reviews
from starlint.core.robustness.catalogue import DEFAULT_OPTIONS, AttackOptions, attack_named
from starlint.core.robustness.detector_suite import Reference
from starlint.core.store.activations import audited_predictions
from starlint.core.store.folder import AuditFolder
from starlint.core.store.keys import code_digest
from starlint.core.store.results import ACTIVATIONS
from starlint.core.surprise.given_side import reference_rows

from .audited import audited_model

# A one-sided file may be large, and the pretrained model is slow.
_MOST_REVIEWS = 200
# This share of the reviews is kept clean, to test the detectors against.
CLEAN_SHARE = 0.25
# Enough to set a threshold at 10% false alarms to within a few points.
MOST_CLEAN = 200


@dataclass(frozen=True)
class Target:
    """The audited model or, where none could be tuned, the pretrained one, with its reviews."""

    model: AuditedModel
    reviews: pd.DataFrame
    """The held-out reviews that it gets right, shuffled: `model_text`, `side` and `tokens`."""
    seed: int
    budget: int
    """The total length, in tokens, of the reviews that are attacked by default."""

    def sample(self, reviews: int | None = None, share: float = 1) -> pd.DataFrame:
        """That many reviews, or else `share` of the budget. A larger sample extends a smaller."""
        if reviews:
            return self.reviews[:reviews]
        return self.reviews[self.reviews["tokens"].cumsum() <= share * self.budget]

    def split(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The reviews whose attacks test the detectors, and the clean ones to compare them with.

        The split is random: reviews that merely withstood every attack would be too easy to pass.
        """
        clean = min(MOST_CLEAN, max(1, round(CLEAN_SHARE * len(self.reviews))))
        return self.reviews[:-clean], self.reviews[-clean:]


def find_target(runtime: Runtime, audit: AuditFolder) -> Target:
    reviews, seed = Reviews(audit.reviews(), audit.scale), audit.settings.seed
    table = reviews.table[["model_text"]].assign(side=reviews.sides > 0, tokens=reviews.tokens)
    if (audit.summary() or {}).get("left_out"):
        checkpoint = find_star_model(runtime, audit.settings)
        model = AuditedModel(checkpoint, backwards=reviews.scale.backwards)
        some = table.assign(given=reviews.given).sample(
            min(len(table), _MOST_REVIEWS), random_state=seed
        )
        high = CachedModel(runtime.cache, model).read(some["model_text"].tolist()).high
        predictions = some.assign(held_out=True, sampled=True, high=high)
    else:
        model, predictions = audited_model(runtime, audit), audited_predictions(audit)
    right = rightly_classified(predictions)
    table = table[table.index.isin(right.index[right])].drop_duplicates("model_text")
    # A text's place depends on no other text, so next month's export attacks mostly the same ones.
    hash_order = pd.util.hash_array(table["model_text"].to_numpy(object), hash_key=f"{seed:016}")
    return Target(
        model, table.iloc[hash_order.argsort()], seed, audit.settings.budget.attacked_tokens
    )


def read_reference(audit: AuditFolder) -> Reference:
    """What the audited model made of the reviews, for the detectors to learn from."""
    table = audited_predictions(audit)
    lean, high, held_out = (table[name].to_numpy() for name in ("lean", "high", "held_out"))
    predictions = Predictions(lean, high, audit.results.array(ACTIVATIONS, "tuned"))
    reviews = Reviews(audit.reviews().loc[table.index], audit.scale)
    trusted = reference_rows(reviews.given, held_out, high)
    return Reference(reviews, predictions, held_out, trusted, audit.settings.seed)


def recipe_key(attack: str, options: AttackOptions = DEFAULT_OPTIONS) -> list[str]:
    """Digests of the code, models and file that `build_recipe` loads, for cache keys."""
    kind = attack_named(attack)
    key = [code_digest(kind.module)]
    key += [find_checkpoint(model).revision for model in kind.models]
    if options.vectors:
        with Path(options.vectors).open("rb") as file:
            key.append(hashlib.file_digest(file, "sha256").hexdigest())
    return key
