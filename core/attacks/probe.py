"""The task that attacks one typed review, and records how prediction and surprise move."""

import numpy as np
import pandas as pd

from starlint.core.models.audited import audited_model, audited_predictions
from starlint.core.models.runtime import Runtime
from starlint.core.models.victim import Victim
from starlint.core.ranking.surprise import reference_rows
from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import ACTIVATIONS, PROBE
from starlint.core.store.tracker import Step
from starlint.core.surprise.detector import TooFewReviews
from starlint.core.surprise.dsa import DSA

from .catalogue import ATTACKS, TYPO_RATE, require_known, require_typed_review
from .engines import OURS
from .perturbations import named_perturbations, perturb
from .recipes import build_recipe
from .search import search

# Enough ordinary reviews to place a score among them to within a few points.
_COMPARED_WITH = 1000


def run_probe(runtime: Runtime, audit: AuditFolder, text: str, attack: str) -> None:
    """Writes the table `probe`: a line for the text as typed, and one for it after the attack.

    `dsa` is DSA3 against the side that the model gave the typed text, and `dsa_share` is the
    share of held-out reviews that are less surprising on their own predicted side.
    """
    require_known(attack)
    require_typed_review(text)
    predictions = audited_predictions(audit)
    runtime.tracker.plan({"probe": Step("Attacking your review", 15)})
    with runtime.tracker.stage("probe"):
        victim = audited_model(runtime, audit).victim
        side = bool(victim.read([text]).side[0])
        outcome = _attack(
            audit.settings.seed, victim, pd.DataFrame({"model_text": [text], "side": side}), attack
        )
        texts = [text, *outcome["attacked_text"]]
        found = victim.read(texts)
        dsa, share = _surprise(audit, predictions, found.activations, side)
    table = {"text": texts, "high": found.high, "lean": found.lean, "dsa": dsa, "dsa_share": share}
    audit.results.write(
        PROBE, pd.DataFrame(table).assign(attack=attack, queries=outcome["queries"].sum())
    )


def _attack(seed: int, victim: Victim, target: pd.DataFrame, attack: str) -> pd.DataFrame:
    """One line, or none if the text can't be changed."""
    if ATTACKS[attack].searches:
        return search(victim, target, build_recipe(attack, seed))
    perturbations = named_perturbations(attack, seed, TYPO_RATE, OURS)
    tried = pd.concat([perturb(victim, target, each) for each in perturbations])
    tried["queries"] = tried["queries"].sum()
    # The fewest typos that fool the model, or else the most that were tried.
    return tried[tried["succeeded"]][:1] if tried["succeeded"].any() else tried[-1:]


def _surprise(
    audit: AuditFolder, predictions: pd.DataFrame, activations: np.ndarray, side: bool
) -> tuple[np.ndarray, np.ndarray]:
    known = audit.results.array(ACTIVATIONS, "tuned")
    held_out, high = (predictions[column].to_numpy() for column in ("held_out", "high"))
    reference = reference_rows(predictions["given"].to_numpy(), held_out, high)
    try:
        detector = DSA(3).fit(known[reference], high[reference] > 0.5)
    except TooFewReviews:
        return np.full(len(activations), np.nan), np.full(len(activations), np.nan)
    rows = np.random.default_rng(0).permutation(np.flatnonzero(held_out))[:_COMPARED_WITH]
    usual = detector.score(known[rows], high[rows] > 0.5)
    scores = detector.score(activations, np.full(len(activations), side))
    return scores, (usual < scores[:, None]).mean(axis=1)
