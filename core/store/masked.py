"""An audit's columns with personal data masked, for all that is derived from them or shared.

A whole cell is masked, before anything cuts it. Only the cells that change are kept in memory.
"""

from functools import lru_cache
from pathlib import Path

import pandas as pd

from starlint.core.reviews.masking import masked, masked_excerpt, masked_names, masked_texts

from . import files
from .folder import AuditFolder

_TEXTS, _PRODUCT = ("text", "model_text"), "product"


def with_masks(audit: AuditFolder, table: pd.DataFrame) -> pd.DataFrame:
    """A table that is indexed by the review, with its texts and products masked and no authors."""
    table, path = table.drop(columns="author", errors="ignore"), audit.table_paths()[1]
    columns = table.columns.intersection([*_TEXTS, _PRODUCT])
    return table.assign(**{column: _masked(path, column, table[column]) for column in columns})


def masked_authors(audit: AuditFolder) -> pd.Series:
    """Each record's author."""
    return masked_texts(audit.records(["author"])["author"])


def masked_original(audit: AuditFolder, column: str) -> pd.Series:
    """A column of the user's own table, as the names of groups."""
    return _masked(audit.table_paths()[0], column, audit.original([column])[column].str.strip())


def masked_notes(audit: AuditFolder) -> list[str]:
    """The audit's notes, which may quote a cell."""
    return list(map(masked, (audit.summary() or {}).get("notes", audit.reading.notes)))


def personal_texts(audit: AuditFolder) -> pd.Series:
    """The models' texts that hold personal data, unmasked."""
    return _changes(audit.table_paths()[1], "model_text")["read"]


def masked_excerpts(audit: AuditFolder, excerpts: pd.Series, reviews: pd.Series) -> pd.Series:
    """Masks stored texts that were cut or changed from those of the `reviews`, line by line."""
    sources, excerpts = personal_texts(audit), excerpts.copy()
    if (some := reviews.isin(sources.index).to_numpy(bool)).any():
        pairs = zip(excerpts[some], sources[reviews[some]], strict=True)
        excerpts.loc[some] = [masked_excerpt(excerpt, [source]) for excerpt, source in pairs]
    return excerpts


def _masked(path: Path, column: str, cells: pd.Series) -> pd.Series:
    changes = _changes(path, column)["masked"]
    if (some := cells.index.isin(changes.index)).any():
        cells = cells.copy()
        cells[some] = changes[cells.index[some]].array
    return cells


def _changes(path: Path, column: str) -> pd.DataFrame:
    """The cells that masking changes: as `read`, and `masked`."""
    return _found_changes(path, column, path.stat().st_mtime_ns)


@lru_cache(maxsize=16)
def _found_changes(path: Path, column: str, version: int) -> pd.DataFrame:
    read = files.checked(files.read_table, path, [column])[column]
    if column in _TEXTS:
        shown = masked_texts(read)
    else:
        read = read.str.strip()
        shown = masked_names(read, "item" if column == _PRODUCT else column)
    return pd.DataFrame({"read": read, "masked": shown})[read != shown]
