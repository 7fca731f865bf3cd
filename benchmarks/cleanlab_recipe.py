"""cleanlab's recipe for label errors in text, as a process of its own so that all of it is timed.

python -m benchmarks.cleanlab_recipe REVIEWS.csv RESULT.npz
"""

import sys
import time
from pathlib import Path
from subprocess import run

import numpy as np
import pandas as pd
from cleanlab.rank import get_label_quality_scores
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict


def doubt(labels: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    return 1 - get_label_quality_scores(labels, probabilities, method="self_confidence")


def suspicion(embeddings: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Five-fold logistic regression, and one minus self-confidence."""
    labels, _ = pd.factorize(classes, sort=True)
    model = LogisticRegression(max_iter=400)
    return doubt(labels, cross_val_predict(model, embeddings, labels, cv=5, method="predict_proba"))


def timed(export: Path) -> tuple[np.ndarray, float]:
    """MiniLM's embeddings of the column `text`, and the seconds from process start to scores."""
    result, started = export.with_suffix(".cleanlab.npz"), time.monotonic()
    run([sys.executable, "-m", "benchmarks.cleanlab_recipe", export, result], check=True)
    return np.load(result)["embeddings"], time.monotonic() - started


def main(export: str, result: str) -> None:
    from sentence_transformers import SentenceTransformer

    reviews = pd.read_csv(export, keep_default_na=False)
    encoder = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2")
    embeddings = encoder.encode(reviews["text"].tolist())
    np.savez(result, embeddings=embeddings, scores=suspicion(embeddings, reviews["rating"].values))


if __name__ == "__main__":
    main(*sys.argv[1:])
