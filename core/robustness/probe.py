"""Attacks one typed review, and records how prediction and surprise move."""

import numpy as np
import pandas as pd

from starlint.core.models.protocols import Victim
from starlint.core.surprise.detector import Matrix, Scores, TooFewReviews
from starlint.core.surprise.dsa import DSA

from .catalogue import attack_named
from .detector_suite import MOST_COMPARED, Reference
from .perturbations import build_perturbations, perturb
from .search import build_recipe, search


def probe_text(victim: Victim, reference: Reference, text: str, attack: str) -> pd.DataFrame:
    """A line for the text as typed, and one for it after the attack if that changed it."""
    side = bool(victim.read([text]).side[0])
    target = pd.DataFrame({"model_text": [text], "side": side})
    texts = [text, *_attack(victim, target, attack, reference.seed)["attacked_text"]]
    predictions = victim.read(texts)
    dsa, share = _surprise(reference, predictions.activations, side)
    columns = {"text": texts, "high": predictions.high, "lean": predictions.lean}
    return pd.DataFrame(columns).assign(dsa=dsa, dsa_share=share, attack=attack)


def _attack(victim: Victim, target: pd.DataFrame, attack: str, seed: int) -> pd.DataFrame:
    """One line of outcomes, or none if the text can't be changed."""
    if attack_named(attack).searches:
        return search(victim, target, build_recipe(attack, seed))
    tried = pd.concat([perturb(victim, target, each) for each in build_perturbations(attack, seed)])
    # The fewest typos that fool the model, or else the most that were tried.
    return tried[tried["succeeded"]][:1] if tried["succeeded"].any() else tried[-1:]


def _surprise(reference: Reference, activations: Matrix, side: bool) -> tuple[Scores, Scores]:
    try:
        detector = DSA(3).fit(*reference.sample("activations", len(reference.reviews)))
    except TooFewReviews:
        return np.full(len(activations), np.nan), np.full(len(activations), np.nan)
    rows = np.random.default_rng(0).permutation(np.flatnonzero(reference.held_out))[:MOST_COMPARED]
    known = reference.predictions
    usual = detector.score(known.activations[rows], known.side[rows])
    scores = detector.score(activations, np.full(len(activations), side))
    return scores, (usual < scores[:, None]).mean(axis=1)
