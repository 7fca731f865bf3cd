"""The classifier that a paper's tables are redone with. All that it computes is cached."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np
import pandas as pd

from starlint.core.home import cache_folder
from starlint.core.models import tuning
from starlint.core.models.checkpoint import Checkpoint
from starlint.core.models.encoder import Encoder
from starlint.core.models.protocols import Predictions, Victim
from starlint.core.models.tokens import Tokens
from starlint.core.progress import Progress, no_progress
from starlint.core.store.cache import Cache
from starlint.core.store.files import Arrays
from starlint.core.surprise.catalogue import DETECTORS
from starlint.core.surprise.evaluation import CLEAN, FALSE_POSITIVE_RATE, auc_table, with_alarms
from starlint.core.surprise.fitted import FittedDetectors, features_of

SEED = 0
_PAPER_FEATURES = ("activations", "probability")
_TEXTS_PER_PIECE = 128


@dataclass(frozen=True)
class Recipe:
    tuned_layers: int | None
    """How many top layers are tuned; None for all."""
    max_tokens: int
    ending: str = ""
    """Put after every text, so that a GPT's last token is always the same one."""


@dataclass(frozen=True)
class PaperModel:
    """Fine-tuned on `training`, a table of `text` and `side`. `watched` only gives the curves."""

    checkpoint: Checkpoint
    recipe: Recipe
    training: pd.DataFrame
    watched: pd.DataFrame
    cache: Cache = field(default_factory=lambda: Cache(cache_folder()), compare=False)

    @cached_property
    def _weights(self) -> Arrays:
        return self.cache.arrays(self._tune)

    @property
    def curves(self) -> pd.DataFrame:
        return pd.DataFrame.from_records(self._weights.get("curves", []))

    def read(self, texts: Sequence[str]) -> Predictions:
        found = self._found(texts)
        return Predictions(found["lean"], found["high"], found["last"].astype(np.float32))

    def rightly_read(self, reviews: pd.DataFrame) -> pd.DataFrame:
        return reviews[self.read(reviews["text"].tolist()).side == reviews["side"]]

    def _found(self, texts: Sequence[str]) -> Arrays:
        model = partial(self._read)
        return self.cache.by_text(model, model, pd.Series(texts), _TEXTS_PER_PIECE, no_progress)

    @cached_property
    def _encoder(self) -> Encoder:
        return Encoder(self.checkpoint, self.recipe.tuned_layers)

    @cached_property
    def _model(self) -> tuning.RatingModel:
        return tuning.RatingModel(self._encoder).with_weights(self._weights)

    def _tokens(self, texts: Sequence[str]) -> list[Tokens]:
        ended = [text + self.recipe.ending for text in texts]
        return self._encoder.tokenize(ended, self.recipe.max_tokens)

    def _tune(self) -> Arrays:
        tables = self.training, self.watched
        print(f"{self.checkpoint.name}: fine-tuning on {len(tables[0]):,} texts", file=sys.stderr)
        training, watched = (
            tuning.Examples(self._tokens(table["text"].tolist()), np.where(table["side"], 1.0, -1))
            for table in tables
        )
        model, curves = tuning.fine_tune(self._encoder, training, watched, sys.maxsize, SEED)
        points = {"curves": pd.DataFrame(curves).to_records(index=False)} if curves else {}
        return model.weights() | points

    def _read(self, texts: list[str], progress: Progress) -> Arrays:
        last = self._encoder.activations(self._tokens(texts), [self._model.top])[0, :, 0]
        lean, high = self._model.predict(last)
        return {"lean": lean, "high": high, "last": last.astype(np.float16)}


def detector_table(
    model: Victim, training: pd.DataFrame, clean: pd.DataFrame, successes: pd.DataFrame
) -> pd.DataFrame:
    """Every paper detector on `successes`, an `outcome_table`, against the `clean` reviews.

    As in both papers, the reference is the training set, grouped by the model's prediction.
    """
    reference = model.read(training["text"].tolist())
    detectors = FittedDetectors(lambda kind: (features_of(reference, kind), reference.side), SEED)
    names = [name for name, kind in DETECTORS.items() if kind.features in _PAPER_FEATURES]
    texts = pd.concat(
        [
            pd.DataFrame({"review": clean.index, "attacked_text": clean["text"], "attack": CLEAN}),
            successes.reindex(columns=["review", "attacked_text", "attack", "typos"]),
        ],
        ignore_index=True,
    ).astype({"typos": "Int64"})
    found, attacked = model.read(texts["attacked_text"].tolist()), texts["attack"] != CLEAN
    classes = {"predicted": found.side, "given": found.side != attacked.to_numpy()}
    scores = pd.concat(
        texts.assign(protocol=protocol, source="test").join(
            detectors.score(names, partial(features_of, found), sides)
        )
        for protocol, sides in classes.items()
    )
    return with_alarms(auc_table(scores), scores, FALSE_POSITIVE_RATE)


def auc_cells(table: pd.DataFrame) -> pd.Series:
    return table.apply("{0.auc:.3f} ({0.auc_low:.2f}–{0.auc_high:.2f})".format, axis=1)


def balanced(reviews: pd.DataFrame, rows: int) -> pd.DataFrame:
    """The first `rows` reviews with as many on each side, or as many as the rarer side allows."""
    each = min(rows // 2, reviews["side"].value_counts().min())
    return reviews.groupby("side").head(each)
