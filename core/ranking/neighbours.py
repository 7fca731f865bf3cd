"""The reviews nearest to a suspect, among those with its rating and with the one proposed."""

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.metrics.pairwise import cosine_similarity

_NEAREST = 2
# A search looks at no more reviews of a rating than this, drawn at random.
_MOST_PER_RATING = 3000


def nearest_reviews(
    queue: pd.DataFrame, reviews: pd.Index, activations: np.ndarray | None
) -> pd.DataFrame:
    """For these reviews of a worklist, the lists `as_given` and `as_proposed`, and `by_words`.

    Nearness is the cosine of the `activations` (a line for each review, in the file's order) or,
    without them, of the words. A rating that no review has is replaced by the closest. Suspects
    are no example of what a rating stands for, so they are never offered; nor are copies.
    """
    trusted = queue[~queue["suspect"]].drop_duplicates("copies").sample(frac=1, random_state=0)
    trusted = trusted.groupby("rating").head(_MOST_PER_RATING)
    asked = queue.loc[reviews]
    found: dict[str, list[list[int]]] = {
        name: [[] for _ in reviews] for name in ("as_given", "as_proposed")
    }
    if len(trusted) and len(asked):
        vectors = _vectors(queue, trusted.index.append(reviews), activations)
        ratings = np.sort(trusted["rating"].unique())
        for name, column in (("as_given", "rating"), ("as_proposed", "proposal")):
            wanted = asked[column].to_numpy()
            closest = ratings[np.abs(wanted[:, None] - ratings).argmin(axis=1)]
            for rating in np.unique(closest[~np.isnan(wanted)]):
                rows = np.flatnonzero((closest == rating) & ~np.isnan(wanted))
                rated = np.flatnonzero(trusted["rating"] == rating)
                cosines = cosine_similarity(vectors[len(trusted) + rows], vectors[rated])
                copies = (
                    asked["copies"].to_numpy()[rows, None] == trusted["copies"].to_numpy()[rated]
                )
                cosines[copies | (cosines == 0)] = -np.inf
                for row, line in zip(rows, cosines, strict=True):
                    best = np.argsort(-line, kind="stable")[:_NEAREST]
                    found[name][row] = trusted.index[rated[best[line[best] > -np.inf]]].tolist()
    return pd.DataFrame(found, reviews).assign(by_words=activations is None)


def _vectors(queue: pd.DataFrame, reviews: pd.Index, activations: np.ndarray | None) -> np.ndarray:
    if activations is None:
        counts = HashingVectorizer(n_features=2**16, alternate_sign=False, norm=None)
        words = counts.transform(queue["model_text"].loc[reviews])
        return TfidfTransformer(sublinear_tf=True).fit_transform(words)
    lines = queue.index.sort_values().get_indexer(reviews)
    return activations[lines] - activations.mean(axis=0, dtype=np.float32)
