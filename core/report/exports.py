"""The user's own table with scores and verdicts added, and the formats that tables are saved in."""

import itertools

import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.judging.verdicts import current_verdicts
from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import SCORES

from .spreadsheet import to_csv
from .workbook import to_xlsx, with_numbers

TABLES = {".csv": "CSV", ".xlsx": "Excel", ".parquet": "Parquet", ".jsonl": "JSON Lines"}
_SCORES = ["rank", "mismatch", "suspect", "suggested_rating", "dsa", "rde", "reason"]


def require_ranking(audit: AuditFolder) -> None:
    if audit.summary() is None:
        raise StarlintError(
            f"The audit in {audit.path} has not finished ranking its reviews. Wait for it, or run "
            "`starlint audit` again to resume."
        )


def table_file(table: pd.DataFrame, suffix: str, header: bool = True) -> bytes:
    """One of `TABLES`. Parquet and JSON Lines are for programs, so their text has no guard."""
    if suffix == ".csv":
        return to_csv(table, for_excel=header, header=header)
    if suffix == ".xlsx":
        return to_xlsx(table, header)
    typed = pd.DataFrame({name: with_numbers(cells) for name, cells in table.items()})
    if suffix == ".parquet":
        return typed.to_parquet(index=False)
    lines = typed.to_json(orient="records", lines=True, force_ascii=False, date_format="iso")
    return lines.encode()


def scored_file(audit: AuditFolder, suffix: str) -> bytes:
    return table_file(scored_table(audit), suffix)


def scored_table(audit: AuditFolder) -> pd.DataFrame:
    """Every row and column of the export, in its order, then starlint's columns."""
    require_ranking(audit)
    original, records, scores = audit.original(), audit.records(), audit.results.read(SCORES)
    verdicts = current_verdicts(audit).rename(columns={"who": "judged_by", "when": "judged_at"})
    scores = scores[_SCORES].astype({"rank": "Int64", "suspect": "boolean"})
    added = records[["file", "row", "skipped"]].join(scores).join(verdicts)
    return original.join(added.add_prefix(free_prefix(original.columns)))


def free_prefix(columns: pd.Index) -> str:
    """An export that is audited again already has starlint's columns, and keeps them."""
    prefixes = (f"starlint{number if number > 1 else ''}_" for number in itertools.count(1))
    return next(prefix for prefix in prefixes if not columns.str.startswith(prefix).any())
