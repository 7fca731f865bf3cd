"""The task that tests every detector on the attacks that fooled the audited model."""

import zlib
from collections.abc import Iterator

import numpy as np
import pandas as pd

from starlint.core.models.audited import CachedModel, audited_predictions
from starlint.core.models.runtime import Runtime
from starlint.core.store import results
from starlint.core.store.activations import frozen_activations
from starlint.core.store.folder import AuditFolder
from starlint.core.store.tracker import Step
from starlint.core.surprise.combined import READINGS
from starlint.core.surprise.comparison import CLEAN, EVADER, EVASION_REVIEWS, PROTOCOLS, auc_table
from starlint.core.surprise.evaluation import FALSE_POSITIVE_RATE
from starlint.core.surprise.topic import topic_distances

from .detection_results import attacks_digest, evading, evasions
from .detector_suite import Guard
from .evasion import evade_detector
from .outcomes import attack_outcomes
from .target import find_target

_OWN = "audit"
"""The `source` of the audit's own reviews. An imported log is a source of its own."""
_CLEAN_SHARE = 0.25
_MOST_CLEAN, _MOST_UNTOUCHED, _MOST_SUCCESSES = 200, 100, 200
_TEXTS_PER_SECOND = 60


def run_detection(
    runtime: Runtime,
    audit: AuditFolder,
    evade: str | None = None,
    attack: str = EVADER,
    reviews: int = EVASION_REVIEWS,
    false_positive_rate: float = FALSE_POSITIVE_RATE,
) -> None:
    """With `evade`, a detector's name, `attack` is first run blind to it and knowing it."""
    audited_predictions(audit)  # Says why, if there is no tuned model.
    target = find_target(runtime, audit)
    attackable, clean = _split(target.reviews)
    guard = Guard(audit, CachedModel(runtime.cache, target.model), attackable[-_MOST_UNTOUCHED:])
    if evade:
        outcomes = evade_detector(
            runtime, target, guard, attackable[:reviews], clean, attack, evade, false_positive_rate
        )
        audit.results.write(results.EVASIONS.of(f"{attack}-{evade}"), outcomes)

    groups = list(_groups(audit, attackable, clean))
    texts = sum(map(len, groups))
    step = Step("Testing the detectors", 30 + READINGS * texts / _TEXTS_PER_SECOND)
    runtime.tracker.plan({"detection": step})
    with runtime.tracker.stage("detection") as progress:
        tables = []
        for group in groups:
            tables += [_score(guard, group, protocol) for protocol in PROTOCOLS]
            progress(sum(map(len, tables)) / len(PROTOCOLS) / texts)
        scores = pd.concat(tables, ignore_index=True).astype({"typos": "Int64"})
        audit.results.write(results.DETECTION_SCORES, scores)
        audit.results.write(results.DETECTION_AUCS, auc_table(scores))
        _find_off_topic(audit)
    about = {
        "attacks": np.array(attacks_digest(audit)),
        "notes": np.array(list(dict.fromkeys(guard.panel.notes)), dtype=str),
    }
    audit.results.write(results.DETECTION_ABOUT, about)


def _split(targets: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The reviews whose attacks count, and the clean ones, from the end that attacks reach last.

    They are parted by lot: reviews that merely withstood every attack would be too easy to pass.
    """
    clean = min(_MOST_CLEAN, max(1, round(_CLEAN_SHARE * len(targets))))
    return targets[:-clean], targets[-clean:]


def _groups(
    audit: AuditFolder, attackable: pd.DataFrame, clean: pd.DataFrame
) -> Iterator[pd.DataFrame]:
    """Texts to score, with `review`, `attack`, `typos`, `source` and the `predicted` side."""
    yield _group(clean.index, clean["model_text"], clean["side"], CLEAN, _OWN)
    outcomes, evaded = attack_outcomes(audit, imported=True), evasions(audit)
    tables = [] if outcomes is None else [outcomes]
    if evaded is not None:
        evaded = evaded[evaded["adaptive"]]
        names = list(map(evading, evaded["attack"], evaded["detector"]))
        tables.append(evaded.assign(attack=names))
    for table in tables:
        for (attack, typos), own in table.groupby(["attack", "typos"], dropna=False):
            source, counted = _OWN, own[own["review"].isin(attackable.index)]
            if (own["review"] < 0).all():
                source, (counted, logged) = attack, _split_log(own)
                if logged.empty:
                    continue
                side = (logged["high"] > 0.5) != logged["succeeded"]
                yield _group(logged["review"], logged["original_text"], side, CLEAN, source)
            fooled = counted[counted["succeeded"]][:_MOST_SUCCESSES]
            if len(fooled):
                found = (fooled["review"], fooled["attacked_text"], fooled["high"] > 0.5)
                yield _group(*found, attack, source).assign(typos=typos)


def _split_log(lines: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """As `_split`, by the original text, which a log may hold more than once."""
    lots = lines["original_text"].map(lambda text: zlib.crc32(text.encode()) / 2**32)
    clean = lines[lots < _CLEAN_SHARE].drop_duplicates("original_text")
    return lines[lots >= _CLEAN_SHARE], clean[:_MOST_CLEAN]


def _group(
    reviews: pd.Index | pd.Series, texts: pd.Series, sides: pd.Series, attack: str, source: str
) -> pd.DataFrame:
    columns = {"review": reviews, "text": texts, "predicted": sides}
    table = pd.DataFrame({name: values.to_numpy() for name, values in columns.items()})
    return table.assign(attack=attack, typos=pd.NA, source=source)


def _score(guard: Guard, group: pd.DataFrame, protocol: str) -> pd.DataFrame:
    # A success has left its given side. A clean text is one that the model gets right.
    flipped = (group["attack"] != CLEAN) & (protocol == "given")
    scores = guard.score(group["text"].tolist(), (group["predicted"] != flipped).to_numpy())
    return group.drop(columns=["text", "predicted"]).assign(protocol=protocol).join(scores)


def _find_off_topic(audit: AuditFolder) -> None:
    distances = {"distance": topic_distances(frozen_activations(audit), audit.settings.seed)}
    audit.results.write(results.OFF_TOPIC, pd.DataFrame(distances, index=audit.reviews().index))
