"""The outcomes of the attacks that an audit has run."""

from collections.abc import Collection, Iterable
from typing import Any

import pandas as pd

from starlint.core.models.quality import is_tested, rightly_classified
from starlint.core.reviews import Scale
from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import (
    ATTACKS,
    IMPORTED_ATTACKS,
    LOG_COUNTS,
    PREDICTIONS,
    REQUESTED_ATTACKS,
)

IMPORTED = "imported"
_EXAMPLES = 6
_COLUMNS = {
    "review": "Int64",
    "words": "int64",
    "attacked_text": "str",
    "attack": "str",
    "typos": "Int64",
    "succeeded": "bool",
    "high": "float32",
    "activations": "object",
    "words_changed": "float64",
    "queries": "float64",
}


def outcome_table(lines: Iterable[dict[str, Any]]) -> pd.DataFrame:
    """A line for each attacked review: the `review`, its `words`, and the `attacked_text`.

    That is the text that fooled the model, if the attack `succeeded`, and `high` is the model's
    probability of the high side for it. Successes keep their `activations`, for the map and the
    detectors. `typos` is their fixed number, if any. `queries` counts the texts that were read.
    """
    return pd.DataFrame(list(lines), columns=list(_COLUMNS)).astype(_COLUMNS)


def attack_outcomes(audit: AuditFolder, imported: bool = False) -> pd.DataFrame | None:
    """The `outcome_table` of all attacks, with those from logs if `imported`.

    The audit's own run of an attack gives way only to a requested one that is as large. A
    log's lines are marked as `imported`, and have an `original_text` but no `review`.
    """
    by_name = audit.results.read_all(ATTACKS)
    for name, requested in audit.results.read_all(REQUESTED_ATTACKS).items():
        if len(requested) >= len(by_name.get(name, ())):
            by_name[name] = requested
    logs = audit.results.read_all(IMPORTED_ATTACKS) if imported else {}
    tables = [table.assign(imported=False) for table in by_name.values()]
    # Format 1 gave a log's lines negative numbers.
    tables += [table.assign(imported=True, review=None) for table in logs.values()]
    if not any(map(len, tables)):
        return None
    return pd.concat([table.astype({"review": "Int64"}) for table in tables], ignore_index=True)


def with_originals(outcomes: pd.DataFrame, reviews: pd.DataFrame) -> pd.DataFrame:
    """The outcomes with `original_text` on every line, and not only on those from logs."""
    own = outcomes["review"].map(reviews["model_text"])
    return outcomes.assign(original_text=own.fillna(outcomes.get("original_text", own)))


def shortest_successes(outcomes: pd.DataFrame, attack: str, reviews: pd.DataFrame) -> pd.DataFrame:
    """A few examples of one attack, each of another text, with their `original_text`."""
    successes = outcomes[outcomes["succeeded"] & (outcomes["attack"] == attack)]
    successes = with_originals(successes, reviews).sort_values(["words", "typos"])
    return successes.drop_duplicates("original_text").head(_EXAMPLES)


def left_out(audit: AuditFolder, attacks: Collection[str]) -> list[str]:
    """Sentences that count the texts which these attacks skipped, as the model had them wrong."""
    predictions, logs = audit.results.find(PREDICTIONS), audit.results.find(LOG_COUNTS)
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
            kept = audit.results.read(IMPORTED_ATTACKS.of(attack))
            notes.append(
                f"{attack}: {lines[attack] - len(kept):,} of the log's {lines[attack]:,} successes "
                "were left out, as this model gets their original wrong."
            )
    return notes
