"""cleanlab's recipe for label errors in text, as a process of its own so that all of it is timed.

python -m benchmarks.cleanlab_recipe REVIEWS.csv SCORES.npy
"""

import sys

import numpy as np
import pandas as pd
from cleanlab.rank import get_label_quality_scores
from sentence_transformers import SentenceTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict


def suspicion(reviews: pd.DataFrame) -> np.ndarray:
    """MiniLM embeddings, five-fold logistic regression, and one minus self-confidence."""
    encoder = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2")
    embeddings = encoder.encode(reviews["text"].tolist())
    labels, _ = pd.factorize(reviews["rating"], sort=True)
    probabilities = cross_val_predict(
        LogisticRegression(max_iter=400), embeddings, labels, cv=5, method="predict_proba"
    )
    return 1 - get_label_quality_scores(labels, probabilities, method="self_confidence")


if __name__ == "__main__":
    np.save(sys.argv[2], suspicion(pd.read_csv(sys.argv[1], keep_default_na=False)))
