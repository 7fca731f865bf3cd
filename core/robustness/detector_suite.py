"""The detectors, fitted on the audited model's training reviews to score any text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial

import numpy as np
import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.models.protocols import LayeredVictim, Predictions
from starlint.core.reviews.records import Reviews
from starlint.core.surprise.catalogue import Features
from starlint.core.surprise.combined import Vocabulary, rewording_odds
from starlint.core.surprise.detector import Labels, Matrix
from starlint.core.surprise.evaluation import FALSE_POSITIVE_RATE, threshold
from starlint.core.surprise.fitted import FittedDetectors, features_of

from .detection import FIRST_DETECTORS, HEADLINE_DETECTORS
from .outcomes import SUCCESS_KEYS

# Only the last layer's activations are stored, so the all-layers detector reads a sample again.
_LAYERED_TOKENS_PER_SIDE = 12_000
# Kernel PCA's time grows with the square of this.
_MOST_REFERENCE_PER_SIDE = 2000
# Above 500 rows, scikit-learn's MCD takes a method that is many times slower.
_FIRST_REFERENCE_PER_SIDE = 500
# Enough ordinary reviews to place a score among them to within a few points.
MOST_COMPARED = 1000


@dataclass(frozen=True)
class Reference:
    """What the audited model made of the reviews, from which the detectors learn."""

    reviews: Reviews
    predictions: Predictions
    held_out: np.ndarray
    trusted: np.ndarray
    """Whether each is a training review that the model gets right."""
    seed: int

    def rows(self, per_side: int) -> np.ndarray:
        """A random sample of the `trusted` reviews."""
        rows = np.random.default_rng(self.seed).permutation(np.flatnonzero(self.trusted))
        sides = self.predictions.side[rows]
        return np.concatenate([rows[sides == side][:per_side] for side in (False, True)])

    def outputs(self, reviews: pd.Index) -> pd.DataFrame:
        """The model's `activations` and `high` for these `reviews`."""
        rows, known = self.reviews.index.get_indexer(reviews), self.predictions
        columns = {"activations": list(known.activations[rows]), "high": known.high[rows]}
        return pd.DataFrame(columns, index=reviews)

    def sample(self, kind: Features, per_side: int) -> tuple[Matrix, Labels]:
        """The stored features of `rows`, and their classes."""
        rows = self.rows(per_side)
        return features_of(self.predictions, kind)[rows], self.predictions.side[rows]


class DetectorSuite:
    """Every detector, each fitted when it is first asked for.

    Args:
        reference: What the detectors learn from.
        model: Reads the texts to score.
        layer: The audited layer, counted from 1; None for the last.
        untouched: The `model_text` and `side` of reviews that the model never trained on.
            Detectors of rewordings learn from them what is usual.
    """

    def __init__(
        self, reference: Reference, model: LayeredVictim, layer: int | None, untouched: pd.DataFrame
    ) -> None:
        if len(reference.rows(per_side=1)) < 2:
            raise StarlintError(
                "The model puts every review on one side of the scale, so no detector has two "
                "classes to compare. Audit a file with more reviews on the rarer side."
            )
        self._reference, self._model, self._untouched = reference, model, untouched
        self._layer = layer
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
            return features_of(every_layer().at_layer(self._layer), kind)

        return self._detectors.score(names, features, classes)

    def score_candidates(
        self, name: str, texts: list[str], read: Predictions, victim: LayeredVictim
    ) -> np.ndarray:
        """One detector's scores under the predicted class, for texts that a search just `read`.

        Most are thrown away, so `victim` reads them in place of the suite's caching model.
        """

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


class StoredDetectors:
    """The `FIRST_DETECTORS`, which score stored outputs of the model and so read no text."""

    def __init__(self, reference: Reference) -> None:
        sample = partial(reference.sample, per_side=_FIRST_REFERENCE_PER_SIDE)
        self._reference, self._detectors = reference, FittedDetectors(sample, reference.seed)
        self.notes = self._detectors.notes

    def score(
        self, lines: pd.DataFrame, classes: Labels, names: Iterable[str] = FIRST_DETECTORS
    ) -> pd.DataFrame:
        """A column for each detector that can be fitted, from `activations` and `high`."""
        features = {
            "activations": np.vstack(lines["activations"].tolist()),
            "probability": lines[["high"]].to_numpy(),
        }
        return self._detectors.score(names, features.__getitem__, classes)

    def alarms(self, successes: pd.DataFrame) -> pd.DataFrame:
        """A line for each success, with two columns each for `dsa` and `rde`, if they can be had.

        `NAME_share` is the share of untouched held-out reviews that score lower, and `NAME_caught`
        whether it would be flagged. Each text is scored against its predicted class.
        """
        table, reference = successes[SUCCESS_KEYS].reset_index(drop=True), self._reference
        sides = np.where(reference.predictions.side, 1, -1)
        right = np.flatnonzero(reference.held_out & (reference.reviews.sides == sides))
        rows = np.random.default_rng(reference.seed).permutation(right)[:MOST_COMPARED]
        if table.empty or not len(rows):
            return table
        lines = pd.concat([reference.outputs(reference.reviews.index[rows]), successes])
        scores = self.score(lines, lines["high"].to_numpy() > 0.5, HEADLINE_DETECTORS)
        for name, detector in zip(("dsa", "rde"), HEADLINE_DETECTORS, strict=True):
            if detector in scores:
                untouched, attacked = np.split(scores[detector].to_numpy(), [len(rows)])
                table[f"{name}_share"] = np.searchsorted(np.sort(untouched), attacked) / len(rows)
                table[f"{name}_caught"] = attacked > threshold(untouched, FALSE_POSITIVE_RATE)
        return table
