"""Reads and writes an audit's attacks, and its tests of the detectors."""

from collections.abc import Collection

import pandas as pd

from starlint.core.models.quality import is_tested, rightly_classified
from starlint.core.reviews import Scale
from starlint.core.reviews.masking import masked_excerpt
from starlint.core.robustness.detection import Detection, evasion_rates
from starlint.core.robustness.outcomes import (
    EVADING,
    Probe,
    TextPrediction,
    outcome_table,
    success_rates,
)
from starlint.core.surprise.catalogue import DETECTORS

from . import results
from .folder import AuditFolder
from .keys import digest
from .masked import masked_excerpts


def attack_outcomes(audit: AuditFolder, imported: bool = False) -> pd.DataFrame | None:
    """The `outcome_table` of all attacks, with those from logs if `imported`.

    The audit's own run of an attack gives way only to a requested one that is as large. A
    log's lines are marked as `imported`, and have an `original_text` but no `review`.
    """
    by_name = audit.results.read_all(results.ATTACKS)
    for name, requested in audit.results.read_all(results.REQUESTED_ATTACKS).items():
        if len(requested) >= len(by_name.get(name, ())):
            by_name[name] = requested
    logs = audit.results.read_all(results.IMPORTED_ATTACKS) if imported else {}
    tables = [table.assign(imported=False) for table in by_name.values()]
    tables += [table.assign(imported=True) for table in logs.values()]
    if not any(map(len, tables)):
        return None
    return pd.concat([table.astype({"review": "Int64"}) for table in tables], ignore_index=True)


def left_out(audit: AuditFolder, attacks: Collection[str]) -> list[str]:
    """Sentences that count the texts which these attacks skipped, as the model had them wrong."""
    predictions, logs = (
        audit.results.find(results.PREDICTIONS),
        audit.results.find(results.LOG_COUNTS),
    )
    lines = {} if logs is None else logs["lines"].to_dict()
    notes = []
    if predictions is not None and any(attack not in lines for attack in attacks):
        sided = (is_tested(predictions) & (Scale.side_of_lean(predictions["given"]) != 0)).sum()
        notes.append(
            f"Of the {sided:,} reviews that it never trained on, the model gets "
            f"{sided - rightly_classified(predictions).sum():,} wrong as they are; those were "
            "left out."
        )
    for attack in attacks:
        if attack in lines:
            kept = audit.results.read(results.IMPORTED_ATTACKS.of(attack))
            notes.append(
                f"{attack}: {lines[attack] - len(kept):,} of the log's {lines[attack]:,} successes "
                "were left out, as this model gets their original wrong."
            )
    return notes


def read_probe(audit: AuditFolder) -> Probe | None:
    if (table := audit.results.find(results.PROBE)) is None:
        return None
    table = table.assign(rating=audit.scale.rating(table["lean"].to_numpy()))
    table["rating_name"] = table["rating"].map(audit.reading.scale.name)
    lines = table[["text", "rating", "rating_name", "high", "dsa", "dsa_share"]].iloc[[0, -1]]
    before, after = (TextPrediction(**line) for line in lines.to_dict("records"))
    return Probe(table["attack"].iloc[0], before, after, (before.high > 0.5) != (after.high > 0.5))


def store_requested(stored: results.Results, attack: str, outcomes: pd.DataFrame) -> None:
    """A run becomes the `LAST_ATTACK`, and replaces an earlier run only if it is as large."""
    stored.write(results.LAST_ATTACK, outcomes)
    earlier = stored.find(results.REQUESTED_ATTACKS.of(attack))
    if earlier is None or len(outcomes) >= len(earlier):
        stored.write(results.REQUESTED_ATTACKS.of(attack), outcomes)


def mask_outcomes(audit: AuditFolder, outcomes: pd.DataFrame) -> pd.DataFrame:
    """The outcomes with personal data masked in `original_text` and `attacked_text`."""
    logged, masked = outcomes[outcomes["review"].isna()], {}
    for column in ("original_text", "attacked_text"):
        masked[column] = texts = masked_excerpts(audit, outcomes[column], outcomes["review"])
        for line, original in logged["original_text"].items():  # A log holds its own originals.
            texts[line] = masked_excerpt(texts[line], [original])
    return outcomes.assign(**masked)


def _evasions(audit: AuditFolder) -> pd.DataFrame | None:
    """The outcomes of blind and `adaptive` attacks on the same reviews, for each `detector`."""
    tables = list(audit.results.read_all(results.EVASIONS).values())
    return pd.concat(tables, ignore_index=True) if tables else None


def attacks_to_detect(audit: AuditFolder) -> pd.DataFrame:
    """The outcomes of every attack, log and adaptive attack."""
    tables = [outcome_table([]).assign(imported=False), attack_outcomes(audit, imported=True)]
    if (evasions := _evasions(audit)) is not None:
        adaptive = evasions[evasions["adaptive"]]
        names = adaptive["attack"] + EVADING + adaptive["detector"]
        tables.append(adaptive.assign(attack=names, imported=False))
    return pd.concat(tables, ignore_index=True)


def attacks_digest(audit: AuditFolder, imported: bool = True) -> str:
    """A digest that changes when there are other successful attacks to detect."""
    tables = [attack_outcomes(audit, imported), _evasions(audit)]
    texts = [each.loc[each["succeeded"], "attacked_text"] for each in tables if each is not None]
    return digest([text for column in texts for text in column])


def read_detection(audit: AuditFolder) -> Detection | None:
    """The last test of the detectors, if there was one."""
    stored = audit.results
    needed = (results.DETECTION_ABOUT, results.DETECTION_SCORES, results.DETECTION_AUCS)
    if not all(map(stored.has, needed)):
        return None
    about, outcomes = stored.read(results.DETECTION_ABOUT), attack_outcomes(audit)
    return Detection(
        stored.read(results.DETECTION_SCORES),
        stored.read(results.DETECTION_AUCS),
        success_rates(outcome_table([]) if outcomes is None else outcomes, by=("attack",)),
        evasion_rates(_evasions(audit)),
        stored.find(results.OFF_TOPIC),
        about["notes"].tolist(),
        [kind.title for name, kind in DETECTORS.items() if name not in about["detectors"]],
        about["attacks"].item() != attacks_digest(audit),
    )


def model_digest(audit: AuditFolder) -> str:
    """A digest that changes when the audited model is tuned again."""
    return digest(audit.results.read(results.PREDICTIONS)["high"].to_numpy())


def is_hardened(audit: AuditFolder) -> bool:
    """Whether the audit holds a hardened copy of its present model."""
    stored, weights = audit.results, results.HARDENED_WEIGHTS
    return stored.has(weights) and stored.array(weights, "copy_of").item() == model_digest(audit)
