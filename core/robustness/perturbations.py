"""Attacks that change a text without asking the model, and then see whether it is fooled."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.models.protocols import Predictions, Victim

from .catalogue import ATTACKS, DEFAULT_OPTIONS, AttackOptions, attack_named
from .outcomes import outcome_table, words_changed

TextFunction = Callable[[str], str | list[str]]

# A rough model that is this sure of the review's own side is not checked.
_SURE = 0.75


@dataclass(frozen=True)
class Perturbation:
    variants: Callable[[str], list[str]]
    """Gives the changed versions of a text."""
    typos: int | None = None
    counts_unchanged: bool = False
    """Whether a text that it leaves as it was still counts as attacked."""
    engine: str | None = None
    """Which of `ENGINES` makes the changes, if one does."""
    attack: str = ""
    """The name in the outcomes. `build_perturbations` fills it in."""


def build_perturbations(
    attack: str, seed: int = 0, options: AttackOptions = DEFAULT_OPTIONS
) -> list[Perturbation]:
    return [replace(each, attack=attack) for each in attack_named(attack).build(seed, options)]


def function_perturbation(function: TextFunction) -> Perturbation:
    """A user's function as an attack, under a name that none of ours has."""
    name = getattr(function, "__name__", type(function).__name__).strip("<>")
    name = f"{name} (yours)" if name in ATTACKS else name

    def variants(text: str) -> list[str]:
        made = function(text)
        # CheckList's functions answer None where they don't apply.
        texts = [] if made is None else [made] if isinstance(made, str) else made
        if not isinstance(texts, list | tuple) or not all(isinstance(v, str) for v in texts):
            raise StarlintError(
                f"The attack {name} must return a text or a list of texts, not {made!r:.80}."
            )
        return list(texts)

    return Perturbation(variants, attack=name)


def perturb(
    victim: Victim, targets: pd.DataFrame, perturbation: Perturbation, rough: Victim | None = None
) -> pd.DataFrame:
    """Attacks each `model_text` of `targets`, whose `side` the model predicts correctly.

    Args:
        victim: The model to fool.
        targets: The reviews to attack.
        perturbation: How to change a text. One variant that fools the model is a success.
        rough: A quicker copy of the victim. The victim then reads only what may fool it.

    Returns:
        An `outcome_table` of the reviews that could be changed.
    """
    tried = [
        (review, text, variant)
        for review, text in targets["model_text"].items()
        for variant in dict.fromkeys(perturbation.variants(text))
        if variant != text or perturbation.counts_unchanged
    ]
    if not tried:
        return outcome_table([])
    sides = targets.loc[[review for review, _, _ in tried], "side"].to_numpy()
    predictions = _screened(victim, rough, [variant for _, _, variant in tried], sides)
    fooled = predictions.side != sides
    outcomes = outcome_table(
        {
            "review": review,
            "words": len(text.split()),
            "attacked_text": variant,
            "attack": perturbation.attack,
            "typos": perturbation.typos,
            "engine": perturbation.engine,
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


def _screened(
    victim: Victim, rough: Victim | None, texts: list[str], sides: np.ndarray
) -> Predictions:
    """Only the texts that the victim read itself have activations. All that fool it are such."""
    if not rough:
        return victim.read(texts)
    read = rough.read(texts)
    close = np.flatnonzero(np.where(sides, read.high, 1 - read.high) < _SURE)
    if not len(close):
        return read
    exact = victim.read([texts[at] for at in close])
    activations = np.zeros((len(texts), exact.activations.shape[1]), exact.activations.dtype)
    read.lean[close], read.high[close], activations[close] = vars(exact).values()
    return replace(read, activations=activations)
