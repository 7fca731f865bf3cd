"""Every detector, set up on the audited model to score any text."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.models.audited import CachedModel, audited_predictions
from starlint.core.models.victim import Predictions
from starlint.core.ranking.surprise import reference_rows
from starlint.core.reviews.usable import Reviews
from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import ACTIVATIONS
from starlint.core.surprise.combined import Combined, rewording_signals
from starlint.core.surprise.detector import Labels
from starlint.core.surprise.layers import EveryLayer
from starlint.core.surprise.panel import Panel
from starlint.core.surprise.rewording import Vocabulary

# Only the last layer's activations are stored, so the all-layers detector reads a sample again.
_LAYERED_TOKENS_PER_SIDE = 12_000
_MOST_REFERENCE_PER_SIDE = 2000


class Guard:
    def __init__(self, audit: AuditFolder, model: CachedModel, untouched: pd.DataFrame) -> None:
        """`untouched` has the `model_text` and `side` of reviews that the model never trained on.

        The combined detector learns from them what is usual.
        """
        self._audit, self._model, self._untouched = audit, model, untouched
        self._reviews = reviews = Reviews(audit.reviews(), audit.scale)
        predictions = audited_predictions(audit)
        held_out, high = (predictions[column].to_numpy() for column in ("held_out", "high"))
        rows = np.flatnonzero(reference_rows(reviews.given, held_out, high))
        rows = np.random.default_rng(audit.settings.seed).permutation(rows)
        sides = [rows[(reviews.given[rows] > 0) == side] for side in (False, True)]
        if not all(map(len, sides)):
            raise StarlintError(
                "The model puts every review on one side of the scale, so no detector has two "
                "classes to compare. Audit a file with more reviews on the rarer side."
            )
        self._sides = [side[:_MOST_REFERENCE_PER_SIDE] for side in sides]
        self._vocabulary = Vocabulary(reviews.texts[~held_out])

    @cached_property
    def panel(self) -> Panel:
        audit, reviews, rows = self._audit, self._reviews, np.concatenate(self._sides)
        stored = audit.results.array(ACTIVATIONS, "tuned")
        return Panel(stored[rows], reviews.given[rows] > 0, audit.settings.seed)

    def score(self, texts: Sequence[str], classes: Labels) -> pd.DataFrame:
        """A column for each of `comparison.DETECTORS` that could be fitted."""
        found = self._model.read_layers(texts)
        signals = self._signals(texts, classes)
        return self.panel.score(found.at_layer(self._audit.settings.layer), classes).assign(
            layers=self._layers.score(found.activations, classes),
            combined=self._combined.score(signals),
        )

    def alarm(self, detector: str, texts: Sequence[str], found: Predictions) -> np.ndarray:
        """One detector's scores under the predicted class, for texts that were just read."""
        if detector == "combined":
            return self._combined.score(self._signals(texts, found.side))
        if detector == "layers":
            return self._layers.score(
                self._model.model.victim.read_layers(texts).activations, found.side
            )
        return self.panel.score(found, found.side)[detector].to_numpy()

    @cached_property
    def _layers(self) -> EveryLayer:
        reviews = self._reviews
        affordable = max(1, int(_LAYERED_TOKENS_PER_SIDE / reviews.tokens.mean()))
        rows = np.concatenate([side[:affordable] for side in self._sides])
        found = self._model.read_layers(reviews.texts.iloc[rows].tolist())
        return EveryLayer().fit(found.activations, reviews.given[rows] > 0)

    @cached_property
    def _combined(self) -> Combined:
        texts, sides = self._untouched["model_text"].tolist(), self._untouched["side"].to_numpy()
        return Combined(self._signals(texts, sides))

    def _signals(self, texts: Sequence[str], classes: Labels) -> pd.DataFrame:
        return rewording_signals(
            lambda some: self._model.read(some).high, self._vocabulary, texts, classes
        )
