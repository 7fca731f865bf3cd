"""The reviews nearest to a given one, among those with a given rating."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import normalize

from starlint.core.store.activations import frozen_activations
from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import ACTIVATIONS

# A search looks at no more reviews of a rating than this, drawn at random, so that a card takes
# the same time in any file.
_MOST_PER_RATING = 3000


class Neighbours:
    """Nearness is the cosine of the encoder's activations or, without them, of the words.

    Suspects are never offered as neighbours: they are no example of what a rating stands for.
    """

    def __init__(self, queue: pd.DataFrame, activations: np.ndarray | None) -> None:
        """`queue` is a worklist. `activations` has a line for each review, in the file's order."""
        self.by_words = activations is None
        self._queue, self._activations = queue, activations
        self._in_file_order = queue.index.sort_values()
        trusted = queue[~queue["suspect"]].drop_duplicates("copies").sample(frac=1, random_state=0)
        trusted = trusted.groupby("rating").head(_MOST_PER_RATING)
        self._ratings: dict[float, tuple[pd.Series, Any]] = {}
        if trusted.empty:
            return
        if activations is None:
            counts = HashingVectorizer(n_features=2**16, alternate_sign=False, norm=None)
            self._words = make_pipeline(counts, TfidfTransformer(sublinear_tf=True))
            self._words.fit(trusted["model_text"])
        else:
            self._centre = activations.mean(axis=0, dtype=np.float32)
        for rating, rated in trusted.groupby("rating"):
            self._ratings[rating] = (rated["copies"], self._vectors(rated.index))

    def nearest(self, review: int, rating: float, count: int) -> list[int]:
        """The nearest reviews with that rating, or with the closest rating that any has."""
        if not self._ratings:
            return []
        copies, vectors = self._ratings[min(self._ratings, key=lambda some: abs(some - rating))]
        own = self._vectors(pd.Index([review]))
        cosines = vectors @ (own.toarray() if self.by_words else own)[0]
        others = copies.to_numpy() != self._queue.at[review, "copies"]
        best = np.argsort(-cosines[others], kind="stable")[:count]
        if self.by_words:
            best = best[cosines[others][best] > 0]
        return copies.index[others][best].tolist()

    def _vectors(self, reviews: pd.Index) -> Any:
        if self._activations is None:
            return self._words.transform([self._queue.at[r, "model_text"] for r in reviews])
        lines = self._in_file_order.get_indexer(reviews)
        return normalize(self._activations[lines] - self._centre)


def find_neighbours(audit: AuditFolder, queue: pd.DataFrame) -> Neighbours:
    """By the activations from before fine-tuning, which trades the subject for the side."""
    stored = audit.results.has(ACTIVATIONS)
    return Neighbours(queue, frozen_activations(audit) if stored else None)
