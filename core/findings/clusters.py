"""Divides the map into clusters, and names each by the words that set it apart."""

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer

# More names than this cover the map.
_MOST_CLUSTERS = 12
_READ_PER_CLUSTER = 400
_WORDS_PER_NAME = 3
# A word tells when it is in this many, and this share, of a cluster's texts, and this many
# standard errors commoner there than elsewhere.
_LEAST_TEXTS, _LEAST_SHARE, _LEAST_Z = 3, 0.05, 2.0
_WORD = r"[^\W\d_][^\W\d_'’]{2,19}(?![\w'’])"


def name_clusters(points: pd.DataFrame) -> pd.Series:
    """The name of each review's cluster, from its `x`, `y` and `model_text`; "" for no name."""
    places = points[["x", "y"]].to_numpy(dtype=float)
    wanted = np.clip(round(np.sqrt(len(points) / 10)), 1, _MOST_CLUSTERS)
    count = min(wanted, len(np.unique(places, axis=0)))
    clusters = KMeans(count, n_init=2, random_state=0).fit_predict(places)
    texts = pd.DataFrame({"text": points["model_text"], "cluster": clusters})
    read = texts.drop_duplicates("text").sample(frac=1, random_state=0)
    read = read.groupby("cluster").head(_READ_PER_CLUSTER)
    return texts["cluster"].map(telling_words(read["text"], read["cluster"])).fillna("")


def telling_words(texts: pd.Series, clusters: pd.Series) -> dict[int, str]:
    """For each cluster, the words whose share of its texts most exceeds their share elsewhere."""
    counter = CountVectorizer(
        token_pattern=rf"\b{_WORD}", stop_words=list(ENGLISH_STOP_WORDS), binary=True
    )
    if not any(map(counter.build_analyzer(), texts)):
        return {}
    present = counter.fit_transform(texts)
    words, everywhere = counter.get_feature_names_out(), np.ravel(present.sum(axis=0))
    share = everywhere / len(texts)
    names = {}
    for cluster in np.unique(clusters):
        inside = (clusters == cluster).to_numpy()
        here, size = np.ravel(present[inside].sum(axis=0)), inside.sum()
        spread = np.sqrt(size * share * (1 - share) * (1 - size / len(texts)))
        common = here >= max(_LEAST_TEXTS, _LEAST_SHARE * size)
        z = (here - size * share) / np.maximum(spread, 1e-9) * common
        best = np.argsort(-z, kind="stable")[:_WORDS_PER_NAME]
        names[int(cluster)] = ", ".join(words[best[z[best] >= _LEAST_Z]])
    return names
