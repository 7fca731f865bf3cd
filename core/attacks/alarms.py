"""The stage that asks DSA and RDE about every successful attack, from stored activations."""

from functools import partial

import numpy as np
import pandas as pd

from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import ALARMS, PREDICTIONS
from starlint.core.surprise.evaluation import FALSE_POSITIVE_RATE, threshold
from starlint.core.surprise.fitted import FittedDetectors

from .detector_suite import Reference
from .outcomes import attack_outcomes

ALARM_DETECTORS = {"dsa": "dsa3", "rde": "rde"}
"""The queue's two scores, each with its name in the registry."""
KEYS = ["attack", "review", "attacked_text"]
# Above 500 rows, scikit-learn's MCD takes a method that is many times slower.
_REFERENCE_PER_SIDE = 500
_MOST_UNTOUCHED = 1000


def record_alarms(audit: AuditFolder) -> None:
    """Writes `ALARMS`, if a tuned model has been attacked."""
    if audit.results.has(PREDICTIONS) and (outcomes := attack_outcomes(audit)) is not None:
        successes = outcomes[outcomes["succeeded"]].drop_duplicates(KEYS)
        audit.results.write(ALARMS, alarm_table(Reference.of(audit), successes))


def alarm_table(reference: Reference, successes: pd.DataFrame) -> pd.DataFrame:
    """A line for each success, with two columns for each detector that can be fitted.

    `NAME_share` is the share of untouched held-out reviews that score lower, and `NAME_caught`
    whether it would be flagged. Each text is scored against its predicted class.
    """
    table, known = successes[KEYS].reset_index(drop=True), reference.predictions
    right = reference.held_out & (reference.reviews.sides == np.where(known.side, 1, -1))
    rows = np.random.default_rng(reference.seed).permutation(np.flatnonzero(right))
    rows = rows[:_MOST_UNTOUCHED]
    if table.empty or not len(rows):
        return table
    detectors = FittedDetectors(
        partial(reference.sample, per_side=_REFERENCE_PER_SIDE), reference.seed
    )
    activations = np.vstack([known.activations[rows], *successes["activations"]])
    classes = np.r_[known.side[rows], successes["high"] > 0.5]
    scores = detectors.score(ALARM_DETECTORS.values(), lambda kind: activations, classes)
    for name, detector in ALARM_DETECTORS.items():
        if detector in scores:
            untouched, attacked = np.split(scores[detector].to_numpy(), [len(rows)])
            table[f"{name}_share"] = np.searchsorted(np.sort(untouched), attacked) / len(rows)
            table[f"{name}_caught"] = attacked > threshold(untouched, FALSE_POSITIVE_RATE)
    return table
