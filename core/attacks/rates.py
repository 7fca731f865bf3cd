"""How often attacks succeed, and what they changed."""

import difflib
import re

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from .catalogue import ATTACKS, TYPO_COUNTS

RATE_COLUMNS = ["attack", "typos", "attacked", "succeeded", "success_rate"]


def attack_title(name: str) -> str:
    """The name to show. That of a user's function or log is their own text."""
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


def mark_edits(original: str, attacked: str) -> list[tuple[str, bool]]:
    """The attacked text in pieces, each with whether the attack changed it."""
    before, after = (re.findall(r"\s+|\S+", text) for text in (original, attacked))
    steps = difflib.SequenceMatcher(None, before, after).get_opcodes()
    return [
        ("".join(after[start:end]), tag != "equal")
        for tag, _, _, start, end in steps
        if end > start
    ]
