"""Attacks that change a text without asking the model, and then see whether it is fooled."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.models.victim import Victim
from starlint.core.typos import typos_at_rate

from .catalogue import TYPO_COUNTS
from .engines import OURS, Engine
from .outcomes import outcome_table
from .rates import words_changed

TextFunction = Callable[[str], str | list[str]]


@dataclass(frozen=True)
class Perturbation:
    attack: str
    typos: int | None
    variants: Callable[[str], list[str]]
    counts_unchanged: bool = False
    """Whether a text that it leaves as it was still counts as attacked."""


CONTRACTIONS = Perturbation("contractions", None, OURS.contractions)


def typo_perturbations(seed: int, engine: Engine = OURS) -> list[Perturbation]:
    def with_typos(count: int) -> Perturbation:
        def variants(text: str) -> list[str]:
            return [engine.add_typos(text, count, _random(text, seed, count))]

        return Perturbation("typos", count, variants)

    return [with_typos(count) for count in TYPO_COUNTS]


def typo_rate_perturbation(seed: int, rate: float, engine: Engine = OURS) -> Perturbation:
    def variants(text: str) -> list[str]:
        random = _random(text, seed, 0)
        return [engine.add_typos(text, typos_at_rate(text, rate, random), random)]

    # Leaving out the short texts that drew no typo would raise the rate for the others.
    return Perturbation("typo-rate", None, variants, counts_unchanged=True)


def named_perturbations(attack: str, seed: int, rate: float, engine: Engine) -> list[Perturbation]:
    if attack == "typos":
        return typo_perturbations(seed, engine)
    if attack == "typo-rate":
        return [typo_rate_perturbation(seed, rate, engine)]
    return [replace(CONTRACTIONS, variants=engine.contractions)]


def function_perturbation(function: TextFunction, name: str) -> Perturbation:
    def variants(text: str) -> list[str]:
        made = function(text)
        # CheckList's functions answer None where they don't apply.
        found = [] if made is None else [made] if isinstance(made, str) else made
        if not isinstance(found, list | tuple) or not all(isinstance(v, str) for v in found):
            raise StarlintError(
                f"The attack {name} must return a text or a list of texts, not {made!r:.80}."
            )
        return list(found)

    return Perturbation(name, None, variants)


def _random(text: str, seed: int, count: int) -> np.random.RandomState:
    """Seeded by the text, so that its typos don't depend on what is attacked beside it."""
    return np.random.RandomState([seed, count, zlib.crc32(text.encode())])


def perturb(victim: Victim, targets: pd.DataFrame, perturbation: Perturbation) -> pd.DataFrame:
    """Attacks each `model_text` of `targets`, whose `side` the model predicts correctly.

    Returns an `outcome_table` of the reviews that could be changed. One variant that fools the
    model is enough for a success.
    """
    tried = [
        (review, text, variant)
        for review, text in targets["model_text"].items()
        for variant in dict.fromkeys(perturbation.variants(text))
        if variant != text or perturbation.counts_unchanged
    ]
    if not tried:
        return outcome_table([])
    predictions = victim.read([variant for _, _, variant in tried])
    fooled = predictions.side != targets.loc[[review for review, _, _ in tried], "side"].to_numpy()
    outcomes = outcome_table(
        {
            "review": review,
            "words": len(text.split()),
            "attacked_text": variant,
            "attack": perturbation.attack,
            "typos": perturbation.typos,
            "succeeded": fooled[at],
            "high": predictions.high[at],
            "activations": predictions.activations[at] if fooled[at] else None,
            "words_changed": words_changed(text, variant),
        }
        for at, (review, text, variant) in enumerate(tried)
    )
    outcomes["queries"] = outcomes.groupby("review")["review"].transform("size").astype(float)
    best_first = outcomes.sort_values("succeeded", ascending=False, kind="stable")
    return best_first.drop_duplicates("review").sort_index()
