"""Where each record comes from: its product, its country, store or language, and its file."""

import re
from functools import lru_cache
from pathlib import Path

import pandas as pd

from starlint.core.reviews.names import fold

from . import files
from .folder import AuditFolder
from .repeats import repeated_rows

# Only a name's end counts. A store's reply follows from a complaint, and would explain it away.
_SOURCE = re.compile(
    r"(country|region|market(place)?|store(front)?|source|channel|platform|lang(uage)?|locale)"
    r"[\W_]?(code|name|id)?$"
)
# A column with fewer records to a value than this is a link or an id.
_LEAST_PER_SOURCE = 20


def record_origins(audit: AuditFolder) -> pd.Series:
    """A number for the origin of each record that claims count: all but the `repeated_rows`.

    One origin has the same number in every audit.
    """
    reading, (original, records) = audit.reading, audit.table_paths()
    taken = (*reading.text_columns, reading.rating_column, reading.date_column)
    names = (str(column) for column in reading.columns if column not in taken)
    sources = tuple(name for name in names if _SOURCE.search(fold(name)))
    origins = _origins(records, original, sources, records.stat().st_mtime_ns)
    return origins.drop(repeated_rows(audit).index)


@lru_cache(maxsize=4)
def _origins(path: Path, original: Path, sources: tuple[str, ...], version: int) -> pd.Series:
    records = files.checked(files.read_table, path, ["product", "file", "date"])
    parts = [records["product"], *([records["file"]] if _run_side_by_side(records) else [])]
    for name in sources:
        cells = files.checked(files.read_table, original, [name])[name].str.strip().str.lower()
        parts += [cells] if cells.nunique() * _LEAST_PER_SOURCE <= len(cells) else []
    table = pd.concat(parts, axis=1, ignore_index=True)
    return pd.util.hash_pandas_object(table, index=False).rename("origin")


def _run_side_by_side(records: pd.DataFrame) -> bool:
    """Whether there are files of much the same days, as of two stores, and not of two months."""
    spans = records.groupby("file", observed=True)["date"].agg(["min", "max"]).dropna()
    if len(spans) < 2:
        return False
    return bool(2 * (spans["max"].min() - spans["min"].max()) > (spans["max"] - spans["min"]).min())
