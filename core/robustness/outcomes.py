"""The outcomes of attacks: their table, how often they succeed, and what they changed."""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from starlint.core.surprise.catalogue import DETECTORS, detector_title
from starlint.core.wording import counted

from .catalogue import ATTACKS, TYPO_COUNTS

RATE_COLUMNS = ["attack", "typos", "attacked", "succeeded", "success_rate"]
SUCCESS_KEYS = ["attack", "review", "attacked_text"]
"""The columns that tell one success from another."""
EVADING = " evading "
"""Stands between an attack's name and that of the detector which it knows."""
_COLUMNS = {
    "review": "Int64",
    "words": "int64",
    "attacked_text": "str",
    "attack": "str",
    "typos": "Int64",
    "engine": "str",
    "succeeded": "bool",
    "high": "float32",
    "activations": "object",
    "words_changed": "float64",
    "queries": "float64",
}


def outcome_table(lines: Iterable[dict[str, Any]]) -> pd.DataFrame:
    """A line for each attacked review: the `review`, its `words`, and the `attacked_text`.

    That is the text that fooled the model, if the attack `succeeded`, and `high` is the model's
    probability of the high side for it. Successes keep their `activations`, for the map and the
    detectors. `typos` is their fixed number, if any. `queries` counts the texts that were read.
    `engine` names what made the typos or contractions.
    """
    return pd.DataFrame(list(lines), columns=list(_COLUMNS)).astype(_COLUMNS)


def with_originals(outcomes: pd.DataFrame, reviews: pd.DataFrame) -> pd.DataFrame:
    """The outcomes with `original_text` on every line, and not only on those from logs."""
    own = outcomes["review"].map(reviews["model_text"])
    return outcomes.assign(original_text=own.fillna(outcomes.get("original_text", own)))


def attack_title(name: str, typos: int | None = None) -> str:
    """The name to show for an attack, or for one number of `typos`.

    That of a user's function or log is their own text.
    """
    if typos is not None:
        return counted(typos, "typo")
    plain, _, detector = name.partition(EVADING)
    if detector in DETECTORS:
        return f"{attack_title(plain)} evading {detector_title(detector)}"
    return ATTACKS[name].title if name in ATTACKS else name


def success_rates(
    outcomes: pd.DataFrame, by: tuple[str, ...] = ("attack", "typos")
) -> pd.DataFrame:
    """Counts, the success rate and its 95% Wilson interval, for each group of outcomes.

    With them come the mean length of all texts and of the successes, the mean `words_changed` in
    a success, and the mean `queries` spent on a review.
    """
    effort = outcomes.reindex(columns=["words_changed", "queries"])
    lengths = outcomes.assign(
        success_words=outcomes["words"].where(outcomes["succeeded"]),
        words_changed=effort["words_changed"].where(outcomes["succeeded"]),
        queries=effort["queries"],
    )
    rates = lengths.groupby(list(by), dropna=False, observed=True).agg(
        attacked=("succeeded", "size"),
        succeeded=("succeeded", "sum"),
        mean_words=("words", "mean"),
        mean_success_words=("success_words", "mean"),
        words_changed=("words_changed", "mean"),
        queries=("queries", "mean"),
    )
    counts = zip(rates["succeeded"], rates["attacked"], strict=True)
    intervals = [binomtest(*each).proportion_ci(method="wilson") for each in counts]
    low, high = np.reshape(intervals, (-1, 2)).T
    rate = rates["succeeded"] / rates["attacked"]
    return rates.assign(success_rate=rate, low=low, high=high).reset_index()


def rates_by_name(outcomes: pd.DataFrame, attacks: list[str]) -> pd.DataFrame:
    """`success_rates` with a line for each of `attacks`, even one that could change no text."""
    lines = pd.DataFrame(
        [
            (name, count)
            for name in attacks
            for count in (TYPO_COUNTS if name == "typos" else [None])
        ],
        columns=["attack", "typos"],
    ).astype({"attack": "str", "typos": "Int64"})
    counts = ["attacked", "succeeded"]
    rates = lines.merge(success_rates(outcomes), how="left").fillna(dict.fromkeys(counts, 0))
    return rates.astype(dict.fromkeys(counts, int))


def words_changed(original: str, attacked: str) -> int:
    """How many words were replaced, left out or put in."""
    steps = difflib.SequenceMatcher(None, original.split(), attacked.split()).get_opcodes()
    return sum(max(b - a, d - c) for tag, a, b, c, d in steps if tag != "equal")


@dataclass(frozen=True)
class TextPrediction:
    """What the model and DSA make of one text."""

    text: str
    rating: float
    """What the text reads as, in the file's scale."""
    rating_name: str
    high: float
    """The probability of the high side."""
    dsa: float
    """DSA3 against the side that the model gave the typed text; NaN if it can't be fitted."""
    dsa_share: float
    """The share of held-out reviews that are less surprising on their own predicted side."""


@dataclass(frozen=True)
class Probe:
    """A typed review before and after an attack. They are equal if nothing could be changed."""

    attack: str
    before: TextPrediction
    after: TextPrediction
    succeeded: bool
