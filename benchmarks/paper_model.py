"""The classifier that a paper's tables are redone with. All that it computes is cached."""

import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from transformers import AutoTokenizer

from core.model import tuning
from core.model.checkpoint import find_checkpoint
from core.model.encoder import Encoder
from core.model.tokens import Tokens, tokenize
from core.model.victim import Predictions
from core.progress import Progress, unwatched
from core.workspace.cache import Cache, digest
from core.workspace.files import Arrays
from core.workspace.home import cache_folder

SEED = 0
_TEXTS_PER_PIECE = 128


@dataclass(frozen=True)
class Recipe:
    tuned_layers: int | None
    """How many top layers are tuned; None for all."""
    max_tokens: int
    ending: str = ""
    """Put after every text, so that a GPT's last token is always the same one."""


class PaperModel:
    """Fine-tuned on `training`, a table of `text` and `side`. `watched` only gives the curves."""

    def __init__(
        self, name: str, recipe: Recipe, training: pd.DataFrame, watched: pd.DataFrame
    ) -> None:
        self._checkpoint, self._recipe = find_checkpoint(name), recipe
        self._cache = Cache(cache_folder())
        key = (self._checkpoint.revision, asdict(recipe), training, watched, SEED)
        self._weights = self._cache.arrays(
            "paper-tuning-1", key, lambda: self._tune(training, watched)
        )
        self.curves = pd.DataFrame.from_records(self._weights.pop("curves", []))
        self._key = digest(key, self._weights)

    def read(self, texts: Sequence[str]) -> Predictions:
        found = self._found(texts)
        return Predictions(found["lean"], found["high"], found["layers"][:, -1].astype(np.float32))

    def layers(self, texts: Sequence[str]) -> np.ndarray:
        """The activations of every layer: texts × layers × width."""
        return self._found(texts)["layers"]

    def _found(self, texts: Sequence[str]) -> Arrays:
        print(f"{self._checkpoint.name}: reading {len(texts):,} texts", file=sys.stderr)
        return self._cache.by_text(
            "paper-reading-1", self._key, pd.Series(texts), self._read, _TEXTS_PER_PIECE, unwatched
        )

    @cached_property
    def _encoder(self) -> Encoder:
        return Encoder(self._checkpoint, self._recipe.tuned_layers)

    @cached_property
    def _model(self) -> tuning.RatingModel:
        return tuning.RatingModel(self._encoder).with_weights(self._weights)

    def _tokens(self, texts: Sequence[str]) -> list[Tokens]:
        # The encoder's own `tokenize` stops at 128 tokens, and the papers read whole reviews.
        tokenizer = AutoTokenizer.from_pretrained(self._checkpoint.folder)
        ended = [text + self._recipe.ending for text in texts]
        return tokenize(tokenizer, ended, self._recipe.max_tokens)

    def _tune(self, *tables: pd.DataFrame) -> Arrays:
        print(f"{self._checkpoint.name}: fine-tuning on {len(tables[0]):,} texts", file=sys.stderr)
        training, watched = (
            tuning.Examples(self._tokens(table["text"].tolist()), np.where(table["side"], 1.0, -1))
            for table in tables
        )
        model, curves = tuning.fine_tune(self._encoder, training, watched, sys.maxsize, SEED)
        points = {"curves": pd.DataFrame(curves).to_records(index=False)} if curves else {}
        return model.weights() | points

    def _read(self, texts: list[str], progress: Progress) -> Arrays:
        every_layer = range(1, self._encoder.depth + 1)
        (layers,) = self._encoder.activations(self._tokens(texts), [self._model.top], every_layer)
        lean, high = self._model.predict(layers[:, -1])
        return {"lean": lean, "high": high, "layers": layers.astype(np.float16)}


def balanced(reviews: pd.DataFrame, rows: int) -> pd.DataFrame:
    """The first `rows` reviews with as many on each side, or as many as the rarer side allows."""
    each = min(rows // 2, reviews["side"].value_counts().min())
    return reviews.groupby("side").head(each)
