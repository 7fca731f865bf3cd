"""The tables behind the Map, the Model page and a card's evidence, as Python gets them."""

import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.store import results
from starlint.core.store.activations import last_frozen
from starlint.core.store.folder import AuditFolder

# Public, unlike the results' other columns.
_COLUMNS = {
    "map": "x y",
    "tuned_map": "x y",
    "predictions": "held_out given lean high",
    "evidence": "passages effects typo_leans",
    "curves": "reviews_seen training_loss held_out_loss training_accuracy held_out_accuracy",
}


def model_table(audit: AuditFolder, name: str) -> pd.DataFrame:
    """Each but the curves has a line for each review, with its `file` and `row`."""
    if name not in _COLUMNS:
        raise StarlintError(f"There is no table {name!r}. Choose {', '.join(_COLUMNS)}.")
    if not (layers := audit.results.array_keys(results.ACTIVATIONS)):
        raise StarlintError(f"The table {name!r} needs a tuned model, and this audit has none.")
    stored = {
        "map": results.FROZEN_MAPS.of(last_frozen(layers)),
        "tuned_map": results.MAP,
        "predictions": results.PREDICTIONS,
        "evidence": results.EVIDENCE,
        "curves": results.CURVES,
    }
    table = audit.results.read(stored[name])[_COLUMNS[name].split()]
    if name == "curves":
        return table
    return audit.records(["file", "row"]).join(table, how="inner").reset_index(drop=True)
