"""Every detector, set up on the audited model to score any text."""

from collections.abc import Sequence
from functools import cache, cached_property, partial

import numpy as np
import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.models.audited import audited_key, audited_model, audited_predictions
from starlint.core.models.run import Run
from starlint.core.models.victim import Predictions
from starlint.core.progress import Progress, unwatched
from starlint.core.ranking.surprise import reference_rows
from starlint.core.store.files import Arrays
from starlint.core.surprise.combined import Combined, rewording_signals
from starlint.core.surprise.detector import Labels
from starlint.core.surprise.layers import EveryLayer
from starlint.core.surprise.panel import Panel
from starlint.core.surprise.rewording import Vocabulary

# Only the last layer's activations are stored, so the all-layers detector reads a sample again.
_LAYERED_TOKENS_PER_SIDE = 12_000
_MOST_REFERENCE_PER_SIDE = 2000
_TEXTS_PER_PIECE = 200


class Guard:
    def __init__(self, run: Run, untouched: pd.DataFrame) -> None:
        """`untouched` has the `model_text` and `side` of reviews that the model never trained on.

        The combined detector learns from them what is usual.
        """
        self._run, self._untouched = run, untouched
        self._model, self._key = cache(partial(audited_model, run)), audited_key(run)
        predictions = audited_predictions(run)
        held_out, high = (predictions[column].to_numpy() for column in ("held_out", "high"))
        rows = np.flatnonzero(reference_rows(run.leans, held_out, high))
        rows = np.random.default_rng(run.settings.seed).permutation(rows)
        sides = [rows[(run.leans[rows] > 0) == side] for side in (False, True)]
        if not all(map(len, sides)):
            raise StarlintError(
                "The model puts every review on one side of the scale, so no detector has two "
                "classes to compare. Audit a file with more reviews on the rarer side."
            )
        self._sides = [side[:_MOST_REFERENCE_PER_SIDE] for side in sides]
        self._vocabulary = Vocabulary(run.texts[~held_out])

    @cached_property
    def panel(self) -> Panel:
        run, rows = self._run, np.concatenate(self._sides)
        stored = (run.audit.arrays("activations", "tuned") or {})["tuned"]
        return Panel(stored[rows], run.leans[rows] > 0, run.settings.seed)

    def score(self, texts: Sequence[str], classes: Labels) -> pd.DataFrame:
        """A column for each of `comparison.DETECTORS` that could be fitted."""
        found = self._read(texts)
        signals = self._signals(texts, classes)
        return self.panel.score(found.at_layer(self._run.settings.layer), classes).assign(
            layers=self._layers.score(found.activations, classes),
            combined=self._combined.score(signals),
        )

    def alarm(self, detector: str, texts: Sequence[str], found: Predictions) -> np.ndarray:
        """One detector's scores under the predicted class, for texts that were just read."""
        if detector == "combined":
            return self._combined.score(self._signals(texts, found.side))
        if detector == "layers":
            return self._layers.score(self._model().read_layers(texts).activations, found.side)
        return self.panel.score(found, found.side)[detector].to_numpy()

    @cached_property
    def _layers(self) -> EveryLayer:
        run = self._run
        affordable = max(1, int(_LAYERED_TOKENS_PER_SIDE / run.token_estimates.mean()))
        rows = np.concatenate([side[:affordable] for side in self._sides])
        found = self._read(run.texts.iloc[rows].tolist())
        return EveryLayer().fit(found.activations, run.leans[rows] > 0)

    @cached_property
    def _combined(self) -> Combined:
        texts, sides = self._untouched["model_text"].tolist(), self._untouched["side"].to_numpy()
        return Combined(self._signals(texts, sides))

    def _signals(self, texts: Sequence[str], classes: Labels) -> pd.DataFrame:
        return rewording_signals(self._read_high, self._vocabulary, texts, classes)

    def _read(self, texts: Sequence[str]) -> Predictions:
        def read(piece: list[str], progress: Progress) -> Arrays:
            found = self._model().read_layers(piece)
            layers = found.activations.astype(np.float16)
            return {"lean": found.lean, "high": found.high, "layers": layers}

        found = self._run.cache.by_text(
            "layers-1", self._key, pd.Series(texts), read, _TEXTS_PER_PIECE, unwatched
        )
        return Predictions(found["lean"], found["high"], found["layers"])

    def _read_high(self, texts: Sequence[str]) -> np.ndarray:
        def read(piece: list[str], progress: Progress) -> Arrays:
            return {"high": self._model().read(piece).high}

        return self._run.cache.by_text(
            "sides-1", self._key, pd.Series(texts), read, _TEXTS_PER_PIECE, unwatched
        )["high"]
