"""Reads TextAttack's CSV logs, and checks their successes again on another model."""

import csv
import io
import re

import numpy as np
import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.models.protocols import Victim
from starlint.core.reviews.formats import decode

from .outcomes import outcome_table, words_changed

# TextAttack writes the first; collections of its logs often use the second.
_LABELS = ("ground_truth_output", "label")
_TEXTS = ("original_text", "perturbed_text")
# How it marks a changed word: in brackets, in HTML or in terminal colours.
_MARKS = re.compile(r"\[\[|\]\]|</?font[^<>]*>|\x1b\[\d+m")


def read_log(data: bytes, name: str) -> pd.DataFrame:
    """The log's successes: `attack`, `original_text`, `attacked_text`, and the true `side`.

    Its attack is called `name`, unless the log has a column `attack`.
    """
    table = _table(data, name)
    label = next((column for column in _LABELS if column in table), _LABELS[0])
    if missing := [column for column in (*_TEXTS, label, "result_type") if column not in table]:
        raise StarlintError(
            f"{name} is not a TextAttack log: it has no column {', '.join(missing)}. Give the "
            "file that `textattack attack --log-to-csv` wrote."
        )
    table = table[table["result_type"].str.strip().str.lower() == "successful"]
    if table.empty:
        raise StarlintError(f"{name} holds no successful attack, so there is nothing to check.")
    labels = pd.to_numeric(table[label].str.replace(",", "."), errors="coerce")
    if (odd := ~labels.isin([0, 1])).any():
        raise StarlintError(
            f"Row {odd.idxmax() + 1} of {name} has the label {table[label][odd].iloc[0]!r}. Only "
            "logs of two classes can be checked, with 0 for negative and 1 for positive."
        )
    original, attacked = (table[column].map(_plain) for column in _TEXTS)
    attack = table["attack"].str.strip().replace("", name) if "attack" in table else name
    log = {"original_text": original, "attacked_text": attacked, "side": labels == 1}
    return pd.DataFrame(log).assign(attack=attack + " (imported)").reset_index(drop=True)


def _table(data: bytes, name: str) -> pd.DataFrame:
    try:
        table = pd.read_csv(
            io.StringIO(decode(data)),
            sep=None,
            engine="python",
            dtype=str,
            keep_default_na=False,
        )
    except (ValueError, csv.Error) as error:
        raise StarlintError(
            f"{name} could not be read as CSV ({error}). Give the unzipped file that "
            "`textattack attack --log-to-csv` wrote."
        ) from error
    return table.rename(columns=lambda column: column.strip().lower()).fillna("")


def _plain(text: str) -> str:
    return _MARKS.sub("", text).replace("<SPLIT>", "\n").strip()


def recheck(victim: Victim, log: pd.DataFrame) -> pd.DataFrame:
    """The `outcome_table` of the log's lines whose original text this model gets right.

    A line has no `review`, and keeps its `original_text`.
    """
    originals = victim.read(log["original_text"].tolist())
    kept = log[originals.side == log["side"]]
    lines = []
    if not kept.empty:
        predictions = victim.read(kept["attacked_text"].tolist())
        fooled = predictions.side != np.asarray(kept["side"])
        lines = [
            {
                "words": len(line.original_text.split()),
                "attacked_text": line.attacked_text,
                "attack": line.attack,
                "succeeded": fooled[at],
                "high": predictions.high[at],
                "activations": predictions.activations[at] if fooled[at] else None,
                "words_changed": words_changed(line.original_text, line.attacked_text),
            }
            for at, line in enumerate(kept.itertuples())
        ]
    return outcome_table(lines).assign(original_text=kept["original_text"].array)
