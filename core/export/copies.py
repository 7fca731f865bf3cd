"""The tables and files that an audit hands back: scored, corrected, and cleaned for training."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.reviews import ParseReport, Scale, Source
from starlint.core.reviews.gathering import Gathered, gather_again
from starlint.core.reviews.names import quoted
from starlint.core.wording import counted

from .cells import field_values, in_pandas_types, position_of, with_numbers
from .cleaning import clean_table, own_ratings, rating_cells, with_altered
from .formats import CUT, ESCAPE, TABLES, Altered, table_file, values_as_xlsx
from .in_place import CannotEdit, Corrected, corrected_sources, zipped
from .own_table import OwnTable, read_own_table
from .sheet_edits import may_have_formulas
from .spreadsheet import with_columns

# Workbooks that are read, but can't be written.
_READ_ONLY = (".xls", ".xlsb")
WORKBOOKS = (".xlsx", ".xlsm", ".ods", *_READ_ONLY)
# A text file of this many rows is corrected in about a second.
_TRIED_ROWS = 20_000
_SCORES = ["rank", "mismatch", "suspect", "suggested_rating", "dsa", "rde", "reason"]


@dataclass(frozen=True)
class Copy:
    """A file's bytes, and what the user should know of them."""

    content: bytes
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class AuditedExport:
    """All that copies of an export are made from. Its large parts are read only when needed."""

    reading: ParseReport
    records: pd.DataFrame
    """The `file`, `row`, `rating` and `skipped` of each record, and its rating's `cell` as text."""
    names: Sequence[str]
    """Those of the audited files. Empty if their bytes were not kept, as for a DataFrame."""
    read_sources: Callable[[], list[Source]]
    """Gives those files."""
    read_original: Callable[[], pd.DataFrame]
    """Gives the user's table as text."""
    frame: pd.DataFrame | None = None
    """The DataFrame that was audited, if it is at hand."""
    index: pd.Index | None = None
    """The index of the DataFrame that was audited, if one was."""


def scores_frame(
    export: AuditedExport,
    scale: Scale,
    scores: pd.DataFrame,
    verdicts: pd.DataFrame,
    flagged: Mapping[str, Collection[int]],
) -> pd.DataFrame:
    """A line of scores for each row of the user's table, on its index.

    Args:
        export: What was audited.
        scale: Its scale, with the direction that the ranking found.
        scores: The ranking's scores, by review.
        verdicts: The current verdicts on mismatches, by review.
        flagged: For each other kind of finding, the reviews that have it.
    """
    table, records = python_table(export), export.records
    scores = scores.reindex(records.index)
    given = field_values(table, export.reading.rating_column)
    suggested = own_ratings(scores["suggested_rating"].dropna(), given, records, scale)
    columns = {
        "rating": given.array,
        "suggested_rating": in_pandas_types(suggested.reindex(records.index)),
        "mismatch": scores["mismatch"],
        "suspect": scores["suspect"].astype("boolean").fillna(False).astype(bool),
        "rank": scores["rank"].astype("Int64"),
        "reason": scores["reason"],
        "verdict": verdicts["verdict"].reindex(records.index, fill_value=""),
        "skipped": records["skipped"],
    }
    columns |= {kind: records.index.isin(reviews) for kind, reviews in flagged.items()}
    return pd.DataFrame(columns, records.index).set_axis(table.index)


def scored_file(
    export: AuditedExport, scores: pd.DataFrame, verdicts: pd.DataFrame, suffix: str
) -> Copy:
    """Every row and column of the export, and then starlint's columns.

    Args:
        export: What was audited.
        scores: The ranking's scores, by review.
        verdicts: The current verdicts on mismatches, by review.
        suffix: One of the `TABLES`.
    """
    table = _file_table(export, suffix)
    verdicts = verdicts.rename(columns={"who": "judged_by", "when": "judged_at"})
    scores = scores[_SCORES].astype({"rank": "Int64", "suspect": "boolean"})
    added = export.records[["file", "row", "skipped"]].join(scores).join(verdicts)
    content, altered = table_file(with_columns(table.frame, added), suffix, schema=table.schema)
    return Copy(content, _conversion_notes(export, altered, exact_helps=False))


def training_files(
    export: AuditedExport,
    changes: pd.DataFrame,
    false_alarms: Collection[int] | None,
    suffix: str,
    exact: bool,
) -> tuple[Copy, pd.DataFrame]:
    """The cleaned table as a file, and its log.

    Args:
        export: What was audited.
        changes: What `plan_changes` gives.
        false_alarms: If given, every column is masked, except the texts of these reviews.
        suffix: One of the `TABLES`.
        exact: Adds no apostrophes against formulas.
    """
    table = _file_table(export, suffix)
    cleaned = clean_table(table.frame, export.records, export.reading, changes, false_alarms)
    content, altered = table_file(
        cleaned.frame, suffix, header=_has_header(export), exact=exact, schema=table.schema
    )
    copy = Copy(content, _conversion_notes(export, altered, exact_helps=True))
    return copy, with_altered(cleaned, altered, export.records)


def own_suffix(export: AuditedExport) -> str:
    """The suffix of a copy in the export's own format. Several files come back as a zip."""
    names = export.names
    if len(names) != 1:
        return ".zip" if names else ".xlsx" if ".xlsx" in export.reading.files[0] else ".csv"
    suffix = Path(names[0]).suffix.lower()
    return ".xlsx" if suffix in _READ_ONLY else suffix


def why_not_exact(export: AuditedExport) -> str | None:
    """Why no exact copy can be made, whatever the corrections are; or None."""
    names = export.names
    if not names and export.reading.files == ("DataFrame",):
        return "This audit is of a DataFrame, so there is no file to copy exactly."
    if not names:
        return (
            "This audit does not hold the export's own bytes, which an exact copy needs. Audit the "
            "same file into its folder again: that adds them, and keeps the verdicts."
        )
    if old := [name for name in names if name.lower().endswith(_READ_ONLY)]:
        return f"starlint can't write the format of {old[0]}. A cleaned copy can be an .xlsx file."
    return None


def cleaned_copy(export: AuditedExport, changes: pd.DataFrame, suffix: str, exact: bool) -> Copy:
    """The export with its confirmed mismatches corrected, and nothing added.

    Args:
        export: What was audited.
        changes: What `confirmed_corrections` gives.
        suffix: The export's own gives its own file, edited. Any of the `TABLES` converts it.
        exact: Refuses a conversion, and adds no apostrophes.
    """
    if exact and (why := why_not_exact(export)):
        raise StarlintError(why)
    records = export.records
    cells = rating_cells(changes.set_index("review")["rating"], records, export.reading.scale)
    notes = [] if len(cells) else ["No mismatch has been confirmed, so no rating was changed."]
    sources, own = export.read_sources(), own_suffix(export)
    names = [source.name.lower() for source in sources]

    def corrected(given: Sequence[Source]) -> Corrected:
        if (gathered := _gathered(export, given)) is None:
            raise CannotEdit(given[0].name)
        return corrected_sources(gathered, export.reading.rating_column, cells, exact)

    try:
        if names and own in (suffix, ".gz", ".zip") and not names[0].endswith(_READ_ONLY):
            given, inner, escaped = corrected(sources)
            told = (*notes, *[_apostrophes(escaped, "", exact_helps=True)] * bool(escaped))
            if suffix == own:
                return Copy(zipped(given) if len(given) > 1 else given[0].content, told)
            if len(inner) == 1 and inner[0].name.lower().endswith(suffix):
                return Copy(inner[0].content, told)
    except CannotEdit as error:
        if exact or suffix not in TABLES:
            raise StarlintError(f"{error} A cleaned copy as .csv or .xlsx has them.") from error
        notes.append(str(error))
    if exact or suffix not in TABLES:
        others = "" if exact else f", or in {', '.join(each for each in TABLES if each != own)}"
        raise StarlintError(f"This copy can't be a {suffix} file. End its name in {own}{others}.")
    if suffix == ".xlsx" and len(names) == 1 and names[0].endswith(WORKBOOKS):
        notes.append("The copy has every sheet's values, without formatting or formulas.")
        plain = Source(sources[0].name, values_as_xlsx(sources[0].content))
        return Copy(corrected([plain]).given[0].content, (*notes,))
    table = _file_table(export, suffix)
    cleaned = clean_table(table.frame, records, export.reading, changes).frame
    content, altered = table_file(cleaned, suffix, header=_has_header(export), schema=table.schema)
    return Copy(content, (*notes, *_conversion_notes(export, altered, exact_helps=False)))


def own_format_notes(
    export: AuditedExport, changes: pd.DataFrame, exact: bool
) -> tuple[bool, tuple[str, ...]]:
    """Whether `cleaned_copy` can be made in the export's own format; and its notes, or why not.

    It is made to find out, unless the export is large and no workbook.
    """
    workbook = any(name.lower().endswith(WORKBOOKS) for name in export.names)
    if not workbook and export.reading.rows > _TRIED_ROWS:
        why = why_not_exact(export) if exact else None
        return not why, (why,) if why else ()
    try:
        return True, cleaned_copy(export, changes, own_suffix(export), exact).notes
    except StarlintError as error:
        return False, (str(error),)


def formula_note(export: AuditedExport) -> str | None:
    """What a converted table loses of a workbook that has formulas; or None."""
    packed = (*WORKBOOKS, ".zip", ".gz")
    if any(name.lower().endswith(packed) for name in export.names):
        for source in filter(may_have_formulas, export.read_sources()):
            return (
                f"Formulas in {source.name} are not carried over. This table has their values as "
                "last saved, and only the sheets with reviews."
            )
    return None


def _has_header(export: AuditedExport) -> bool:
    return not all(isinstance(name, int) for name in export.reading.columns)


def _gathered(export: AuditedExport, sources: Sequence[Source]) -> Gathered | None:
    """The files read again, or None if today's reader finds other rows than the audit has."""
    gathered, column = gather_again(sources, export.reading), export.reading.rating_column
    ratings = gathered.table.original.get(column)
    same = ratings is not None and ratings.tolist() == export.records["cell"].tolist()
    return gathered if same else None


def stored_table(export: AuditedExport) -> OwnTable:
    """The table of the audited files if they have types and are at hand, or else their text."""
    kinds = {each.kind for each in export.reading.formats}
    sources = [] if kinds == {"csv"} else export.read_sources()
    gathered = _gathered(export, sources) if sources else None
    return (
        read_own_table(gathered, export.reading) if gathered else OwnTable(export.read_original())
    )


def _is_audited(export: AuditedExport, frame: pd.DataFrame) -> bool:
    """Whether the texts and ratings are among the frame's columns, and not in its index."""
    columns = (*export.reading.text_columns, export.reading.rating_column)
    return all(position_of(frame, column) is not None for column in columns)


def _file_table(export: AuditedExport, suffix: str) -> OwnTable:
    """The table to write to a file. Text becomes numbers where it can, except in a CSV file."""
    if (frame := export.frame) is not None:
        named = any(name is not None and name not in frame for name in frame.index.names)
        return OwnTable(frame.reset_index(drop=not named, allow_duplicates=True))
    table = stored_table(export)
    return table if suffix == ".csv" else OwnTable(table.frame.apply(with_numbers), table.schema)


def python_table(export: AuditedExport) -> pd.DataFrame:
    """The frame that was audited if it is at hand, or else the stored table on its index."""
    if export.frame is not None and _is_audited(export, export.frame):
        return export.frame
    table = stored_table(export).frame.apply(with_numbers).apply(in_pandas_types)
    spare = [name for name in table if name.startswith("__index_level")]
    if export.index is not None:
        table.index = export.index
        # The reader made columns of a named index.
        needed = (*export.reading.text_columns, export.reading.rating_column)
        spare += [name for name in table.index.names if name in table and name not in needed]
    return table.drop(columns=spare)


def _conversion_notes(
    export: AuditedExport, altered: Sequence[Altered], exact_helps: bool
) -> tuple[str, ...]:
    notes = [formula_note(export)]
    counts = Counter(cell.action for cell in altered)
    where = f" in {quoted(list(dict.fromkeys(cell.column for cell in altered)), 10)}"
    if counts[ESCAPE]:
        notes.append(_apostrophes(counts[ESCAPE], where, exact_helps))
    if counts[CUT]:
        notes.append(f"{counted(counts[CUT], 'text')}{where} had to be cut to fit an Excel cell.")
    return tuple(note for note in notes if note)


def _apostrophes(count: int, where: str, exact_helps: bool) -> str:
    way_out = "An exact copy has none (--exact)." if exact_helps else "The other formats need none."
    return (
        f"{counted(count, 'cell')}{where} got an apostrophe in front, so that no spreadsheet takes "
        f"{'it' if count == 1 else 'them'} for a formula. {way_out}"
    )
