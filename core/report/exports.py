"""The user's own file, handed back: with scores and verdicts added, or with ratings corrected."""

import itertools
import re

import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.judging.verdicts import current_verdicts
from starlint.core.reviews import Scale
from starlint.core.reviews.ratings import spell
from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import SCORES

from .spreadsheet import to_csv
from .workbook import to_xlsx

FORMATS = {
    ".csv": "text/csv",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
_SCORES = ["rank", "mismatch", "suspect", "suggested_rating", "dsa", "rde", "reason"]


def require_ranking(audit: AuditFolder) -> None:
    if audit.summary() is None:
        raise StarlintError(
            f"The audit in {audit.path} has not finished ranking its reviews. Wait for it, or run "
            "`starlint audit` again to resume."
        )


def export_file(audit: AuditFolder, suffix: str, cleaned: bool = False) -> bytes:
    """One of `FORMATS`. A cleaned copy of a file that had no header gets none."""
    table = cleaned_table(audit) if cleaned else scored_table(audit)
    header = not (cleaned and all(isinstance(name, int) for name in audit.reading.columns))
    if suffix == ".xlsx":
        return to_xlsx(table, header)
    return to_csv(table, for_excel=header, header=header)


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


def cleaned_table(audit: AuditFolder) -> pd.DataFrame:
    """The export with the rating of each confirmed mismatch corrected, and nothing else changed."""
    original, column = audit.original(), str(audit.reading.rating_column)
    corrected = current_verdicts(audit)["corrected_rating"].dropna()
    cells = original[column]
    seen = pd.DataFrame({"rating": audit.records()["rating"], "cell": cells.str.strip()})
    commonest = seen.value_counts().reset_index().drop_duplicates("rating")
    spellings = dict(zip(commonest["rating"], commonest["cell"], strict=True))
    original.loc[corrected.index, column] = [
        spellings.get(rating) or respelled(rating, cells[review], audit.reading.scale)
        for review, rating in corrected.items()
    ]
    return original


def respelled(rating: float, cell: str, scale: Scale) -> str:
    """A rating that the file never uses, in the manner of `cell` if that reads back rightly."""

    def number(old: re.Match[str]) -> str:
        mark, decimals = old[1] or ".", len(old[2] or "")
        return (f"{rating:.{decimals}f}" if decimals else f"{rating:g}").replace(".", mark)

    if star := re.match(r"\s*([★⭐*])", cell):
        empty = int(scale.high - rating) if star[1] == "★" else 0
        text = star[1] * int(rating) + "☆" * empty
    else:
        text = re.sub(r"[-+]?\d+(?:([.,])(\d+))?", number, cell, count=1)
    # Words after the number, as in "5 - Excellent", belong to the old rating.
    text = re.sub(r"(?<=\d) ?[-–:=(] ?(?!star)[^\W\d].*", "", text)
    return text if spell(text).value == rating else scale.name(rating)
