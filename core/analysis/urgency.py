"""Tells why a review needs an answer, by how near its clauses lie to example sentences.

The examples in `urgency.tsv` are model-written, in English. Those without a reason are ordinary
complaints, wishes and praise. A multilingual encoder puts other languages' clauses beside them.
"""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

URGENT = ["Safety", "Money", "Locked out", "Not received"]
REASONS = [*URGENT, "Asks for help", "May leave"]
"""The gravest first."""
COMPLAINT = "Complaint"
"""Stands for the reason of a review that has none of those."""

# These were chosen on the `design` part of benchmarks/replies.py.
_KERNEL_WIDTH = 1  # A linear model calls clauses urgent that are far from every example.
_FIT = 30  # The inverse of the regularisation.
_REASON_WEIGHT = 2  # of an example with a reason, as those without are the most
_LIKELY = 0.45
# Safety is rare and heads the queue, and most praise that mentions a reason has none.
_SURE = 0.75


def reason_probabilities(
    clauses: pd.Series, embed: Callable[[Sequence[str]], np.ndarray]
) -> pd.DataFrame:
    """For each review and each of the `REASONS`, the highest probability among its clauses.

    Args:
        clauses: The reviews' clauses, each under its review's index.
        embed: Gives a unit vector for each text.
    """
    # Pages import this module, and scikit-learn takes a second.
    from sklearn.kernel_approximation import Nystroem
    from sklearn.linear_model import LogisticRegression

    if clauses.empty:
        return pd.DataFrame(index=clauses.index, columns=REASONS, dtype="float32")
    # An encoder that knows capitals makes little of a shouted clause.
    clauses = clauses.mask(clauses.str.isupper(), clauses.str.lower())
    vectors = embed(clauses.tolist())
    examples = pd.read_csv(Path(__file__).with_suffix(".tsv"), sep="\t", na_filter=False)
    kernel = Nystroem(gamma=_KERNEL_WIDTH, n_components=len(examples), random_state=0)
    model = LogisticRegression(C=_FIT, max_iter=500).fit(
        kernel.fit_transform(embed(examples["text"].tolist())),
        examples["reason"],
        np.where(examples["reason"] == "", 1, _REASON_WEIGHT),
    )
    each = pd.DataFrame(
        model.predict_proba(kernel.transform(vectors)), clauses.index, model.classes_
    )
    return each[REASONS].groupby(level=0).max().astype("float32")


def reasons_found(probabilities: pd.DataFrame, complains: pd.Series) -> pd.DataFrame:
    """Whether each review has each of the `REASONS`.

    Args:
        probabilities: What `reason_probabilities` gave.
        complains: Whether each of those reviews complains.
    """
    found = probabilities.gt(np.where(complains, _LIKELY, _SURE), axis=0)
    return found.assign(Safety=probabilities["Safety"] > _SURE)[REASONS]
