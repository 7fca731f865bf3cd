"""The detectors, fitted on the audited model's training reviews to score any text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Self

import numpy as np
import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.models.audited import CachedModel, audited_predictions
from starlint.core.models.victim import LayeredVictim, Predictions
from starlint.core.ranking.surprise import reference_rows
from starlint.core.reviews.usable import Reviews
from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import ACTIVATIONS
from starlint.core.surprise.catalogue import Features
from starlint.core.surprise.combined import rewording_odds
from starlint.core.surprise.detector import Labels, Matrix
from starlint.core.surprise.fitted import FittedDetectors, features_of
from starlint.core.surprise.rewording import Vocabulary

# Only the last layer's activations are stored, so the all-layers detector reads a sample again.
_LAYERED_TOKENS_PER_SIDE = 12_000
_MOST_REFERENCE_PER_SIDE = 2000


@dataclass(frozen=True)
class Reference:
    """What the audited model made of the reviews, from which the detectors learn."""

    reviews: Reviews
    predictions: Predictions
    held_out: np.ndarray
    seed: int

    @classmethod
    def of(cls, audit: AuditFolder) -> Self:
        table = audited_predictions(audit)
        lean, high, held_out = (table[name].to_numpy() for name in ("lean", "high", "held_out"))
        predictions = Predictions(lean, high, audit.results.array(ACTIVATIONS, "tuned"))
        reviews = Reviews(audit.reviews().loc[table.index], audit.scale)
        return cls(reviews, predictions, held_out, audit.settings.seed)

    def rows(self, per_side: int) -> np.ndarray:
        """A random sample of the training reviews that the model gets right."""
        right = reference_rows(self.reviews.given, self.held_out, self.predictions.high)
        rows = np.random.default_rng(self.seed).permutation(np.flatnonzero(right))
        sides = self.predictions.side[rows]
        return np.concatenate([rows[sides == side][:per_side] for side in (False, True)])

    def sample(self, kind: Features, per_side: int) -> tuple[Matrix, Labels]:
        """The stored features of `rows`, and their classes."""
        rows = self.rows(per_side)
        return features_of(self.predictions, kind)[rows], self.predictions.side[rows]


class DetectorSuite:
    def __init__(self, reference: Reference, model: CachedModel, untouched: pd.DataFrame) -> None:
        """`untouched` has the `model_text` and `side` of reviews that the model never trained on.

        Detectors of rewordings learn from them what is usual.
        """
        if len(reference.rows(per_side=1)) < 2:
            raise StarlintError(
                "The model puts every review on one side of the scale, so no detector has two "
                "classes to compare. Audit a file with more reviews on the rarer side."
            )
        self._reference, self._model, self._untouched = reference, model, untouched
        self._detectors = FittedDetectors(self._training_set, reference.seed)
        self.notes = self._detectors.notes

    def score(self, names: Iterable[str], texts: Sequence[str], classes: Labels) -> pd.DataFrame:
        """A column for each named detector that could be fitted."""

        @cache
        def every_layer() -> Predictions:
            return self._model.read_layers(texts)

        def features(kind: Features) -> Matrix:
            if kind == "rewordings":
                return self._rewordings(self._model, texts)
            if kind == "layers":
                return every_layer().activations
            return features_of(every_layer().at_layer(self._model.model.layer), kind)

        return self._detectors.score(names, features, classes)

    def score_candidates(self, name: str, texts: list[str], read: Predictions) -> np.ndarray:
        """One detector's scores under the predicted class, for texts that a search just `read`.

        Most are thrown away, so they bypass the cache.
        """
        victim = self._model.model.victim

        def features(kind: Features) -> Matrix:
            if kind == "rewordings":
                return self._rewordings(victim, texts)
            if kind == "layers":
                return victim.read_layers(texts).activations
            return features_of(read, kind)

        return self._detectors.score([name], features, read.side)[name].to_numpy()

    def _training_set(self, kind: Features) -> tuple[Matrix, Labels]:
        reference = self._reference
        if kind == "rewordings":
            texts, sides = self._untouched["model_text"].tolist(), self._untouched["side"]
            return self._rewordings(self._model, texts), sides.to_numpy()
        if kind == "layers":
            affordable = max(1, int(_LAYERED_TOKENS_PER_SIDE / reference.reviews.tokens.mean()))
            rows = reference.rows(min(affordable, _MOST_REFERENCE_PER_SIDE))
            layers = self._model.read_layers(reference.reviews.texts.iloc[rows].tolist())
            return layers.activations, reference.predictions.side[rows]
        return reference.sample(kind, _MOST_REFERENCE_PER_SIDE)

    def _rewordings(self, model: LayeredVictim, texts: Sequence[str]) -> Matrix:
        return rewording_odds(lambda versions: model.read(versions).high, self._vocabulary, texts)

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(self._reference.reviews.texts[~self._reference.held_out])
