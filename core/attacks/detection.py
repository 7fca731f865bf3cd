"""The task that tests every detector on the attacks that fooled the audited model."""

import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from starlint.core.models.audited import CachedModel
from starlint.core.models.runtime import Runtime
from starlint.core.store import results
from starlint.core.store.activations import frozen_activations
from starlint.core.store.folder import AuditFolder
from starlint.core.store.tracker import Step
from starlint.core.surprise.catalogue import DETECTORS
from starlint.core.surprise.combined import QUERIES_PER_TEXT
from starlint.core.surprise.comparison import CLEAN, PROTOCOLS, auc_table
from starlint.core.surprise.topic import topic_distances

from .detection_results import DetectionOptions, attacks_digest, attacks_to_detect
from .detector_suite import DetectorSuite, Reference
from .evasion import evade_detector
from .target import CLEAN_SHARE, MOST_CLEAN, Target, find_target

_OWN = "audit"
"""The `source` of the audit's own reviews. An imported log is a source of its own."""
_MOST_UNTOUCHED, _MOST_SUCCESSES = 100, 200
_TEXTS_PER_SECOND = 60


def run_detection(runtime: Runtime, audit: AuditFolder, **choices: Any) -> None:
    """The task, with the choices of `DetectionOptions`. `read_detection` gives its results."""
    options, reference = DetectionOptions(**choices), Reference.of(audit)
    target, stored = find_target(runtime, audit), audit.results
    untouched = target.split()[0][-_MOST_UNTOUCHED:]
    suite = DetectorSuite(reference, CachedModel(runtime.cache, target.model), untouched)
    if options.evade:
        outcomes = evade_detector(runtime, target, suite, options)
        stored.write(results.EVASIONS.of(f"{options.attack}-{options.evade}"), outcomes)

    outcomes = attacks_to_detect(audit)
    scores = score_attacks(runtime, target, suite, outcomes)
    stored.write(results.DETECTION_SCORES, scores)
    stored.write(results.DETECTION_AUCS, auc_table(scores))
    distances = {"distance": topic_distances(frozen_activations(audit), target.seed)}
    stored.write(results.OFF_TOPIC, pd.DataFrame(distances, index=reference.reviews.index))
    about = {"attacks": attacks_digest(audit), "notes": suite.notes, "detectors": [*DETECTORS]}
    stored.write(results.DETECTION_ABOUT, {k: np.array(v, dtype=str) for k, v in about.items()})


def score_attacks(
    runtime: Runtime, target: Target, suite: DetectorSuite, outcomes: pd.DataFrame
) -> pd.DataFrame:
    """Every detector's scores for successes and clean texts, as `surprise.comparison` takes."""
    groups = list(_groups(target, outcomes))
    texts, tables = sum(map(len, groups)), []
    step = Step("Testing the detectors", 30 + QUERIES_PER_TEXT * texts / _TEXTS_PER_SECOND)
    runtime.tracker.plan({"detection": step})
    with runtime.tracker.stage("detection") as progress:
        for group in groups:
            tables += [_score(suite, group, protocol) for protocol in PROTOCOLS]
            progress(sum(map(len, tables)) / len(PROTOCOLS) / texts)
    return pd.concat(tables, ignore_index=True).astype({"review": "Int64", "typos": "Int64"})


def _groups(target: Target, outcomes: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Texts to score, with `review`, `attack`, `typos`, `source` and the `predicted` side."""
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
            yield _group(*columns, attack, source).assign(typos=typos)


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


def _score(suite: DetectorSuite, group: pd.DataFrame, protocol: str) -> pd.DataFrame:
    # A success has left its given side. A clean text is one that the model gets right.
    flipped = (group["attack"] != CLEAN) & (protocol == "given")
    classes = (group["predicted"] != flipped).to_numpy()
    scores = suite.score(DETECTORS, group["text"].tolist(), classes)
    return group.drop(columns=["text", "predicted"]).assign(protocol=protocol).join(scores)
