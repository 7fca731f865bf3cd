"""An audit on the user's own table: its index, its types and its words for the ratings."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from starlint.core.findings.personal_data import masked
from starlint.core.findings.stage import load_findings
from starlint.core.judging.cleaning import DROP, MASK, RELABEL, Cleaning, planned_changes
from starlint.core.judging.verdicts import MISMATCH, current_verdicts
from starlint.core.reviews import Column
from starlint.core.reviews.table import unique_names
from starlint.core.store import files
from starlint.core.store.folder import INDEX_FILE, AuditFolder
from starlint.core.store.results import SCORES

from .cleaned import respelled
from .workbook import with_numbers


class Cleaned(NamedTuple):
    frame: pd.DataFrame
    log: pd.DataFrame
    """A line for each change and each reason for it, on the index of the table before."""


def keep_index(audit: AuditFolder, index: pd.Index) -> None:
    """Stores a frame's index, so that the audit still lines up with it when opened again."""
    try:
        files.write_table(audit.path / INDEX_FILE, pd.DataFrame({"": 0}, index))
    except pa.ArrowException:  # labels of mixed types
        keep_index(audit, index.map(str))


def own_table(audit: AuditFolder, frame: pd.DataFrame | None) -> pd.DataFrame:
    """The `frame` that was audited if it is at hand, or else the stored table with its numbers."""
    columns = (*audit.reading.text_columns, audit.reading.rating_column)
    if frame is not None and {*map(str, columns)} <= {*_names(frame)}:
        return frame
    table = audit.original().apply(with_numbers)
    if (path := audit.path / INDEX_FILE).exists():
        table.index = files.checked(files.read_table, path).index
        # The reader made columns of a named index.
        table = table.drop(
            columns=[n for n in table.index.names if n in table and n not in columns]
        )
    return table


def _names(table: pd.DataFrame) -> list[str]:
    return [str(name) for name in unique_names(map(str, table.columns))]


def _position(table: pd.DataFrame, column: Column) -> int:
    return _names(table).index(str(column))


def scores_table(audit: AuditFolder, table: pd.DataFrame) -> pd.DataFrame:
    """A line for each row of `table`, which is what `own_table` gives."""
    records, verdicts = audit.records(), current_verdicts(audit)
    scores = audit.results.read(SCORES).reindex(records.index)
    given = table.iloc[:, _position(table, audit.reading.rating_column)]
    found = load_findings(audit)
    flagged = found.findings.groupby("kind")["review"].agg(list)
    columns = {
        "rating": given.array,
        "suggested_rating": _labels(audit, given, scores["suggested_rating"]).array,
        "mismatch": scores["mismatch"],
        "suspect": scores["suspect"].astype("boolean").fillna(False).astype(bool),
        "rank": scores["rank"].astype("Int64"),
        "reason": scores["reason"],
        "verdict": verdicts["verdict"].reindex(records.index, fill_value=""),
        "skipped": records["skipped"],
    }
    for kind in found.checks["kind"][found.checks["kind"] != MISMATCH]:
        columns[kind] = records.index.isin(flagged.get(kind, []))
    return pd.DataFrame(columns, records.index).set_axis(table.index)


def _labels(audit: AuditFolder, given: pd.Series, ratings: pd.Series) -> pd.Series:
    """Ratings as the values that the column `given` has for them, in its type where they fit."""
    seen = pd.DataFrame({"rating": audit.records()["rating"].array, "label": given.array}).dropna()
    commonest = seen.value_counts().reset_index().drop_duplicates("rating")
    labels: dict[float, Any] = dict(zip(commonest["rating"], commonest["label"], strict=True))
    example = commonest["label"].iloc[0]
    for rating in set(ratings.dropna()) - set(labels):
        if isinstance(example, str):
            labels[rating] = respelled(rating, example, audit.reading.scale)
        else:
            labels[rating] = type(example)(rating) if rating == int(rating) else rating
    values = pd.Series([labels.get(rating) for rating in ratings], ratings.index, dtype=object)
    return (
        values.convert_dtypes()
        if values.hasnans and given.dtype.kind in "iub"
        else values.infer_objects()
    )


def cleaned(audit: AuditFolder, table: pd.DataFrame, cleaning: Cleaning) -> Cleaned:
    """A copy of `table` with the planned changes. Rows that were not audited stay."""
    changes = planned_changes(audit, cleaning)
    relabelled, dropped, to_mask = (changes[changes["action"] == a] for a in (RELABEL, DROP, MASK))
    frame, at = table.copy(deep=False), _position(table, audit.reading.rating_column)
    given = table.iloc[:, at]
    labels = _labels(audit, given, relabelled["rating"])
    frame.isetitem(at, _with_values(given, labels.set_axis(relabelled["review"])))
    for column in audit.reading.text_columns:
        cells = table.iloc[:, (at := _position(table, column))]
        texts = {review: cells.iloc[review] for review in to_mask["review"]}
        new = pd.Series({row: masked(text) for row, text in texts.items() if isinstance(text, str)})
        frame.isetitem(at, _with_values(cells, new))
    log = changes.join(audit.records()[["file", "row"]], on="review")
    log = log.assign(rating=given.iloc[changes["review"]].array, new_rating=labels.astype(object))
    log = log[["file", "row", "action", "kind", "rating", "new_rating", "basis", "reason"]]
    kept = ~np.isin(np.arange(len(table)), dropped["review"])
    return Cleaned(frame[kept], log.set_axis(table.index[changes["review"]]))


def _with_values(cells: pd.Series, values: pd.Series) -> pd.Series:
    """A copy of `cells` in their own type, with `values` at the positions that index them."""
    if values.empty:
        return cells
    if isinstance(cells.dtype, pd.CategoricalDtype):
        cells = cells.cat.add_categories(sorted(set(values.dropna()) - set(cells.cat.categories)))
    elif cells.dtype.kind in "iu" and (values % 1 != 0).any():
        cells = cells.astype(float)
    cells = cells.copy()
    cells.iloc[values.index.to_numpy()] = pd.array(values.tolist(), dtype=cells.dtype)
    return cells
