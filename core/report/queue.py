"""The queue as people and programs outside starlint get it."""

import pandas as pd

from starlint.core.store import files
from starlint.core.store.folder import QUEUE_FILE, SKIPPED_FILE, AuditFolder

from .spreadsheet import write_csv

QUEUE_COLUMNS = [
    "rank",
    "file",
    "row",
    "mismatch",
    "suspect",
    "rating",
    "suggested_rating",
    "dsa",
    "rde",
    "reason",
    "text",
    "product",
    "date",
]


def skipped_rows(records: pd.DataFrame) -> pd.DataFrame:
    skipped = records.loc[records["skipped"] != "", ["file", "row", "skipped", "rating", "text"]]
    return skipped.rename(columns={"skipped": "reason"}).reset_index(drop=True)


def write_queue(audit: AuditFolder, queue: pd.DataFrame) -> None:
    tables = {QUEUE_FILE: queue[QUEUE_COLUMNS], SKIPPED_FILE: skipped_rows(audit.records())}
    for name, table in tables.items():
        with files.replacing(audit.path / name) as draft:
            write_csv(table, draft)
