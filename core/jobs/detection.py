"""The stages that test the detectors on the attacks that fooled the audited model."""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.models.audited import AuditedModel, CachedModel
from starlint.core.models.protocols import Predictions
from starlint.core.models.runtime import Runtime
from starlint.core.progress import Progress, no_progress, part
from starlint.core.robustness.detection import FIRST_DETECTORS, DetectionOptions
from starlint.core.robustness.detector_suite import DetectorSuite, StoredDetectors
from starlint.core.robustness.outcomes import SUCCESS_KEYS
from starlint.core.robustness.search import Recipe, build_recipe, search
from starlint.core.store import results
from starlint.core.store.activations import frozen_activations
from starlint.core.store.attacks import attack_outcomes, attacks_digest, attacks_to_detect
from starlint.core.store.folder import AuditFolder
from starlint.core.store.keys import code_digest
from starlint.core.surprise.catalogue import DETECTORS
from starlint.core.surprise.combined import QUERIES_PER_TEXT
from starlint.core.surprise.detector import Labels
from starlint.core.surprise.evaluation import CLEAN, PROTOCOLS, auc_table, threshold
from starlint.core.surprise.topic import topic_distances

from .target import CLEAN_SHARE, MOST_CLEAN, Target, find_target, read_reference, recipe_key

_OWN = "audit"
"""The `source` of the audit's own reviews. An imported log is a source of its own."""
# Detectors of rewordings read each text many times, so they learn from few.
_MOST_UNTOUCHED = 100
# For each attack and number of typos. This many give an AUC to within about 0.04.
_MOST_SUCCESSES = 200
# The pace of reading on two AVX2 cores.
_TEXTS_PER_SECOND = 60
# A job that is stopped loses one piece at most.
_REVIEWS_PER_PIECE = 25
# The pace of an evading search on two AVX2 cores.
_TOKENS_PER_SECOND = 25

Scorer = Callable[[pd.DataFrame, Labels], pd.DataFrame]
"""Gives each detector's scores for one of `_groups`, against these classes."""


def run_detection(runtime: Runtime, audit: AuditFolder, **choices: Any) -> None:
    """The task, with the choices of `DetectionOptions`. `read_detection` gives its results."""
    options, reference = DetectionOptions(**choices), read_reference(audit)
    target, stored = find_target(runtime, audit), audit.results
    untouched = target.split()[0][-_MOST_UNTOUCHED:]
    model = CachedModel(runtime.cache, target.model)
    suite = DetectorSuite(reference, model, target.model.layer, untouched)
    if options.evade:
        outcomes = _evade_detector(runtime, target, suite, options)
        stored.write(results.EVASIONS.of(f"{options.attack}-{options.evade}"), outcomes)

    groups = list(_groups(target, attacks_to_detect(audit)))
    seconds = 30 + QUERIES_PER_TEXT * sum(map(len, groups)) / _TEXTS_PER_SECOND

    def score(group: pd.DataFrame, classes: Labels) -> pd.DataFrame:
        return suite.score(DETECTORS, group["text"].tolist(), classes)

    with runtime.tracker.step("detection", "Testing the detectors", seconds) as progress:
        scores = _scores(groups, score, progress)
    distances = {"distance": topic_distances(frozen_activations(audit), target.seed)}
    stored.write(results.OFF_TOPIC, pd.DataFrame(distances, index=reference.reviews.index))
    _store_test(
        stored, scores, attacks=attacks_digest(audit), notes=suite.notes, detectors=[*DETECTORS]
    )


def run_first_detectors(audit: AuditFolder, target: Target) -> None:
    """Writes `ALARMS`, and tests the `FIRST_DETECTORS` on the attacks so far.

    A test of every detector took minutes, so this one does not replace it.
    """
    stored, outcomes = audit.results, attack_outcomes(audit)
    if outcomes is None or not stored.has(results.PREDICTIONS):
        return
    detectors = StoredDetectors(reference := read_reference(audit))
    successes = outcomes[outcomes["succeeded"]].drop_duplicates(SUCCESS_KEYS)
    stored.write(results.ALARMS, detectors.alarms(successes))
    about = stored.find(results.DETECTION_ABOUT)
    if about is not None and set(about["detectors"]) - set(FIRST_DETECTORS):
        return
    clean, *attacked = _groups(target, outcomes)
    groups = [clean.join(reference.outputs(target.split()[1].index), on="review"), *attacked]
    scores, seen = _scores(groups, detectors.score), attacks_digest(audit, imported=False)
    _store_test(stored, scores, attacks=seen, notes=detectors.notes, detectors=FIRST_DETECTORS)


def _store_test(stored: results.Results, scores: pd.DataFrame, **about: Any) -> None:
    stored.write(results.DETECTION_SCORES, scores)
    stored.write(results.DETECTION_AUCS, auc_table(scores))
    stored.write(results.DETECTION_ABOUT, {k: np.array(v, dtype=str) for k, v in about.items()})


def _scores(
    groups: list[pd.DataFrame], score: Scorer, progress: Progress = no_progress
) -> pd.DataFrame:
    """The scores of every group under each protocol, as `auc_table` takes them."""
    tables, lines = [], len(PROTOCOLS) * sum(map(len, groups))
    for group, protocol in product(groups, PROTOCOLS):
        # A success has left its given side. A clean text is one that the model gets right.
        flipped = (group["attack"] != CLEAN) & (protocol == "given")
        scores = score(group, (group["predicted"] != flipped).to_numpy())
        keys = group[["review", "attack", "typos", "source"]]
        tables.append(keys.assign(protocol=protocol).join(scores))
        progress(sum(map(len, tables)) / lines)
    return pd.concat(tables, ignore_index=True).astype({"review": "Int64", "typos": "Int64"})


def _groups(target: Target, outcomes: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Texts to score, with `review`, `attack`, `typos`, `source` and the `predicted` side.

    The audit's clean reviews come first. Successes keep their `activations` and `high`.
    """
    attackable, clean = target.split()
    yield _group(clean.index, clean["model_text"], clean["side"], CLEAN, _OWN)
    for (attack, typos), lines in outcomes.groupby(["attack", "typos"], dropna=False):
        if lines["imported"].all():
            source, (counted, logged) = attack, _split_log(lines)
            if logged.empty:
                continue
            side = (logged["high"] > 0.5) != logged["succeeded"]
            yield _group(logged["review"], logged["original_text"], side, CLEAN, source)
        else:
            source, counted = _OWN, lines[lines["review"].isin(attackable.index)]
        fooled = counted[counted["succeeded"]][:_MOST_SUCCESSES]
        if len(fooled):
            columns = (fooled["review"], fooled["attacked_text"], fooled["high"] > 0.5)
            outputs = fooled[["activations", "high"]].reset_index(drop=True)
            yield _group(*columns, attack, source).assign(typos=typos).join(outputs)


def _split_log(lines: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """As `Target.split`, by the original text, which a log may hold more than once."""
    hashes = lines["original_text"].map(lambda text: zlib.crc32(text.encode()) / 2**32)
    clean = lines[hashes < CLEAN_SHARE].drop_duplicates("original_text")
    return lines[hashes >= CLEAN_SHARE], clean[:MOST_CLEAN]


def _group(
    reviews: pd.Index | pd.Series, texts: pd.Series, sides: pd.Series, attack: str, source: str
) -> pd.DataFrame:
    columns = {"review": reviews.array, "text": texts.array, "predicted": sides.to_numpy(bool)}
    return pd.DataFrame(columns).assign(attack=attack, typos=pd.NA, source=source)


@dataclass(frozen=True)
class _Evader:
    model: AuditedModel
    attack: str
    seed: int
    detector: str
    limit: float
    code: list[str]
    """Digests of what the attack and the detector load by name."""
    suite: DetectorSuite = field(compare=False)
    """Fitted on what `model` computes; `limit` is its score on the clean reviews."""

    @cached_property
    def _recipe(self) -> Recipe:
        return build_recipe(self.attack, self.seed)

    def _shortfall(self, texts: list[str], predictions: Predictions) -> np.ndarray:
        return (
            self.suite.score_candidates(self.detector, texts, predictions, self.model.victim)
            - self.limit
        )

    def attempt(self, piece: pd.DataFrame, adaptive: bool) -> pd.DataFrame:
        victim, shortfall = self.model.victim, self._shortfall
        outcomes = search(victim, piece, self._recipe, shortfall=shortfall if adaptive else None)
        unnoticed = outcomes["succeeded"].to_numpy(copy=True)
        if not adaptive and unnoticed.any():
            texts = outcomes.loc[unnoticed, "attacked_text"].tolist()
            unnoticed[unnoticed] = shortfall(texts, victim.read(texts)) <= 0
        return outcomes.assign(adaptive=adaptive, unnoticed=unnoticed)


def _evade_detector(
    runtime: Runtime, target: Target, suite: DetectorSuite, options: DetectionOptions
) -> pd.DataFrame:
    """Both attackers' outcomes, with `adaptive` and whether each went `unnoticed`."""
    attack, detector, rate = options.attack, str(options.evade), options.false_positive_rate
    attackable, clean = target.split()
    reviews = attackable[: options.reviews]
    seconds = 30 + reviews["tokens"].sum() / _TOKENS_PER_SECOND
    with runtime.tracker.step("evasion", "Attacking a model and its detector", seconds) as progress:
        usual = suite.score([detector], clean["model_text"].tolist(), clean["side"].to_numpy())
        if detector not in usual:
            raise StarlintError(f"{' '.join(suite.notes)} Choose another detector to evade.")
        limit = threshold(usual[detector].to_numpy(), rate)
        code = [*recipe_key(attack), code_digest(type(DETECTORS[detector].build()).__module__)]
        evader = _Evader(target.model, attack, target.seed, detector, limit, code, suite)
        tables = []
        for adaptive in (False, True):
            done = part(progress, adaptive / 2, (adaptive + 1) / 2)
            for start in range(0, len(reviews), _REVIEWS_PER_PIECE):
                piece = reviews[start : start + _REVIEWS_PER_PIECE][["model_text", "side"]]
                tables.append(runtime.cache.table(evader.attempt, piece, adaptive))
                done((start + len(piece)) / len(reviews))
    return pd.concat(tables, ignore_index=True).assign(detector=detector, false_positive_rate=rate)
