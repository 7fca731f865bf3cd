"""The task that attacks one typed review, and records how prediction and surprise move."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from starlint.core.models.audited import audited_model
from starlint.core.models.runtime import Runtime
from starlint.core.models.victim import Victim
from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import PROBE
from starlint.core.store.tracker import Step
from starlint.core.surprise.detector import Matrix, Scores, TooFewReviews
from starlint.core.surprise.dsa import DSA

from .catalogue import attack_named, require_typed_review
from .detector_suite import Reference
from .perturbations import build_perturbations, perturb
from .search import build_recipe, search

PROBE_ATTACK = "deepwordbug"
# Enough ordinary reviews to place a score among them to within a few points.
_COMPARED_WITH = 1000


@dataclass(frozen=True)
class TextPrediction:
    text: str
    rating: float
    """What the text reads as, in the file's scale."""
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


def read_probe(audit: AuditFolder) -> Probe | None:
    if (table := audit.results.find(PROBE)) is None:
        return None
    table = table.assign(rating=audit.scale.rating(table["lean"].to_numpy()))
    lines = table[["text", "rating", "high", "dsa", "dsa_share"]].iloc[[0, -1]]
    before, after = (TextPrediction(**line) for line in lines.to_dict("records"))
    return Probe(table["attack"].iloc[0], before, after, (before.high > 0.5) != (after.high > 0.5))


def run_probe(runtime: Runtime, audit: AuditFolder, text: str, attack: str) -> None:
    """The task. `read_probe` gives its result."""
    require_typed_review(text)
    reference, model = Reference.of(audit), audited_model(runtime, audit)
    runtime.tracker.plan({"probe": Step("Attacking your review", 15)})
    with runtime.tracker.stage("probe"):
        audit.results.write(PROBE, probe_text(model.victim, reference, text, attack))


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
    rows = np.random.default_rng(0).permutation(np.flatnonzero(reference.held_out))[:_COMPARED_WITH]
    known = reference.predictions
    usual = detector.score(known.activations[rows], known.side[rows])
    scores = detector.score(activations, np.full(len(activations), side))
    return scores, (usual < scores[:, None]).mean(axis=1)
