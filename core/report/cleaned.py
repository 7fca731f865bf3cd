"""The cleaned copy: the user's own file, with the confirmed mismatches corrected."""

import re
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.judging.verdicts import MISMATCH, current_verdicts
from starlint.core.reviews import Scale, Source
from starlint.core.reviews.names import fold
from starlint.core.reviews.ratings import COUNTING, rating_span, spell
from starlint.core.store.folder import AuditFolder
from starlint.core.store.sources import read_sources, source_names

from .exports import TABLES, table_file
from .own_format import CannotEdit, corrected_sources, zipped
from .workbook import values_as_xlsx

# Workbooks that are read, but can't be written.
_READ_ONLY = (".xls", ".xlsb")
_WORKBOOKS = (".xlsx", ".xlsm", ".ods", *_READ_ONLY)


@dataclass(frozen=True)
class Copy:
    """A file's bytes, and what the user should know of them."""

    content: bytes
    notes: tuple[str, ...] = ()


def own_suffix(audit: AuditFolder) -> str:
    """The suffix of a copy in the export's own format. Several files come back as a zip."""
    names = source_names(audit)
    if len(names) != 1:
        return ".zip" if names else ".xlsx" if ".xlsx" in audit.reading.files[0] else ".csv"
    suffix = Path(names[0]).suffix.lower()
    return ".xlsx" if suffix in _READ_ONLY else suffix


def why_not_exact(audit: AuditFolder) -> str | None:
    names = source_names(audit)
    if not names and audit.reading.files == ("DataFrame",):
        return "This audit is of a DataFrame, so there is no file to copy exactly."
    if not names:
        return (
            "This audit does not hold the export's own bytes, which an exact copy needs. Audit the "
            "same file into its folder again: that adds them, and keeps the verdicts."
        )
    if old := [name for name in names if name.lower().endswith(_READ_ONLY)]:
        return f"starlint can't write the format of {old[0]}. A cleaned copy can be an .xlsx file."
    return None


def cleaned_copy(audit: AuditFolder, suffix: str, exact: bool = False) -> Copy:
    """In the export's own format if `suffix` is its suffix, and otherwise converted to a table."""
    if exact and (why := why_not_exact(audit)):
        raise StarlintError(why)
    original, column = audit.original(), str(audit.reading.rating_column)
    corrections = corrected_cells(audit, original[column])
    notes = (
        [] if len(corrections) else ["No mismatch has been confirmed, so no rating was changed."]
    )
    sources, own = read_sources(audit), own_suffix(audit)

    def edited(files: list[Source]) -> tuple[list[Source], list[Source]]:
        return corrected_sources(files, audit.reading, original[column], corrections, exact)

    names = [source.name.lower() for source in sources]
    packed = own in (".gz", ".zip")
    try:
        if sources and (suffix == own or packed) and not names[0].endswith(_READ_ONLY):
            given, inner = edited(sources)
            if suffix == own:
                return Copy(zipped(given) if len(given) > 1 else given[0].content, (*notes,))
            if len(inner) == 1 and inner[0].name.lower().endswith(suffix):
                return Copy(inner[0].content, (*notes,))
    except CannotEdit as error:
        if exact or suffix not in TABLES:
            raise StarlintError(f"{error} Ask for a cleaned copy as .csv or .xlsx.") from error
        notes.append(str(error))
    if exact or suffix not in TABLES:
        others = "" if exact else f", or in {', '.join(each for each in TABLES if each != own)}"
        raise StarlintError(f"This copy can't be a {suffix} file. End its name in {own}{others}.")
    if suffix == ".xlsx" and len(names) == 1 and names[0].endswith(_WORKBOOKS):
        notes.append("The copy has every sheet's values, without formatting or formulas.")
        plain = Source(sources[0].name, values_as_xlsx(sources[0].content))
        return Copy(edited([plain])[0][0].content, (*notes,))
    original.loc[corrections.index, column] = corrections
    header = not all(isinstance(name, int) for name in audit.reading.columns)
    return Copy(table_file(original, suffix, header), (*notes,))


def corrected_cells(audit: AuditFolder, cells: pd.Series) -> pd.Series:
    """The new rating cell of each confirmed mismatch, written as its file writes that rating."""
    verdicts, records = current_verdicts(audit), audit.records()
    ratings = (
        verdicts.loc[verdicts["verdict"] == MISMATCH, "corrected_rating"].dropna().sort_index()
    )
    seen = records[["file", "rating"]].assign(cell=cells.str.strip()).value_counts().index
    usual: dict[tuple[str, float], str] = {}
    for file, rating, cell in seen[::-1]:  # the commonest comes last
        usual[file, rating] = cell[slice(*rating_span(cell))]
    bare_stars = not any("☆" in cell for cell in usual.values())

    def corrected(review: int, rating: float) -> str:
        cell = cells[review]
        start, end = rating_span(cell)
        old = cell[start:end].strip()
        new = usual.get((records.at[review, "file"], rating))
        new = new or respelled(rating, old, audit.reading.scale).rstrip("☆" * bare_stars)
        return cell[:start] + cell[start:end].replace(old, new) + cell[end:]

    return pd.Series([corrected(*pair) for pair in ratings.items()], ratings.index, "str")


def respelled(rating: float, cell: str, scale: Scale) -> str:
    """A rating that the file never uses, in the manner of `cell` if that reads back rightly."""

    def number(old: re.Match[str]) -> str:
        mark, decimals = old[1] or ".", len(old[2] or "")
        return (f"{rating:.{decimals}f}" if decimals else f"{rating:g}").replace(".", mark)

    first = cell.split()[0]
    counting = next((words for words in COUNTING if fold(first) in words), None)
    if star := re.match(r"\s*([★⭐*])", cell):
        empty = int(scale.high - rating) if star[1] == "★" else 0
        text = star[1] * int(rating) + "½" * (rating % 1 == 0.5) + "☆" * empty
    elif counting and rating in range(1, 6):
        case = str.upper if first.isupper() else str.title if first.istitle() else str.lower
        text = cell.replace(first, case(counting[int(rating) - 1]), 1)
    else:
        text = re.sub(r"[-+]?\d+(?:([.,])(\d+))?", number, cell, count=1)
    # Words after the number, as in "5 - Excellent", belong to the old rating.
    text = re.sub(r"(?<=\d) ?[-–:=(] ?(?!star)[^\W\d].*", "", text)
    text = re.sub(r"(?i)^(\w+ star)s?$", r"\1" + "s" * (rating != 1), text)
    return text if spell(text).value == rating and not scale.labels else scale.name(rating)
