"""Reviews by file and row, which is how they are named outside the dashboard."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.store.folder import AuditFolder

from .estimate import drawn_sample
from .sample import planned_sample
from .worklist import opposite, worklist


def reviews_at(
    audit: AuditFolder, rows: int | Iterable[int], file: str | None, in_sample: bool
) -> pd.Index:
    """The index of the audited reviews in these rows."""
    files = audit.reading.files
    if file not in files and (file is not None or len(files) > 1):
        raise StarlintError(f"Say which file the rows are in: file= one of {', '.join(files)}.")
    records = audit.records(["file", "row", "skipped"])
    records = records[(records["skipped"] == "") & (records["file"] == (file or files[0]))]
    if in_sample:
        records = records[records.index.isin(planned_sample(audit).index)]
    wanted = list(rows) if isinstance(rows, Iterable) else [rows]
    places = pd.Index(records["row"]).get_indexer(wanted)
    if (places < 0).any():
        table = "sample()" if in_sample else "queue"
        raise StarlintError(
            f"Row {wanted[places.argmin()]!r} is not in the {table.strip('()')}. Take the numbers "
            f"from the column `row` of `{table}`."
        )
    return records.index[places]


def proposed_ratings(audit: AuditFolder, reviews: pd.Index, in_sample: bool) -> np.ndarray:
    """What a plain "Mismatch" gives these reviews on the dashboard."""
    queue = worklist(audit)
    assert queue is not None
    proposals = opposite(queue["rating"], audit.scale) if in_sample else queue["proposal"]
    return proposals.loc[reviews].to_numpy()


def sample_rows(audit: AuditFolder) -> pd.DataFrame:
    """The sample in its order, with nothing that a model thinks."""
    verdicts = drawn_sample(audit)["verdict"]
    shown = audit.records(["file", "row", "rating", "text"]).loc[verdicts.index]
    return shown.assign(verdict=verdicts).reset_index(drop=True)
