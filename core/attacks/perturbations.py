"""Attacks that change a text without asking the model, and then see whether it is fooled."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..model.victim import Victim
from .contractions import contraction_variants
from .typos import add_typos

TYPO_COUNTS = range(1, 6)


@dataclass(frozen=True)
class Perturbation:
    attack: str
    typos: int | None
    variants: Callable[[str], list[str]]


def typo_perturbations(seed: int) -> list[Perturbation]:
    def with_typos(count: int) -> Perturbation:
        def variants(text: str) -> list[str]:
            # Seeded by the text, so that its typos don't depend on what is attacked beside it.
            random = np.random.RandomState([seed, count, zlib.crc32(text.encode())])
            return [add_typos(text, count, random)]

        return Perturbation("typos", count, variants)

    return [with_typos(count) for count in TYPO_COUNTS]


CONTRACTIONS = Perturbation("contractions", None, contraction_variants)


def perturb(victim: Victim, targets: pd.DataFrame, perturbation: Perturbation) -> pd.DataFrame:
    """Attacks each `model_text` of `targets`, whose `side` the model predicts correctly.

    Returns a line for each review that could be changed: the `review`, its `words`, the
    `attacked_text` (a variant that fooled the model, if any did), whether the attack
    `succeeded`, and the model's probability of the `high` side. Successes keep their
    `activations`, for the map and the detectors.
    """
    tried = pd.DataFrame(
        [
            (review, len(text.split()), variant)
            for review, text in targets["model_text"].items()
            for variant in perturbation.variants(text)
            if variant != text
        ],
        columns=["review", "words", "attacked_text"],
    ).astype({"review": int, "words": int, "attacked_text": str})
    predictions = victim.read(tried["attacked_text"].tolist())
    fooled = predictions.side != targets.loc[tried["review"], "side"].to_numpy()
    outcomes = tried.assign(
        attack=perturbation.attack,
        typos=pd.Series(perturbation.typos, index=tried.index, dtype="Int64"),
        succeeded=fooled,
        high=predictions.high,
        activations=pd.Series(list(predictions.activations), dtype=object).where(fooled, None),
    )
    best_first = outcomes.sort_values("succeeded", ascending=False, kind="stable")
    return best_first.drop_duplicates("review").sort_index()
