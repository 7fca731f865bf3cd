"""Reads an export into reviews, and accounts for every row."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from .choices import Choices, ColumnsError, recall
from .columns import Roles, find_roles
from .dates import future, read_dates
from .gathering import Gathered, gather_files, gather_frame
from .masking import masked
from .names import FOLDER, Column, name_key, quoted
from .rating_column import check_choices, read_scale, suits
from .records import RECORD_COLUMNS, Export, ParseReport
from .table import Table
from .text import join_text
from .unpacking import Source

# What accents, quotation marks, emoji and other scripts become in Windows-1252.
_MISREAD_UTF8 = "[ÃÄÅÎÐÑØÙ][\xa0-\xbf]|â€|ðŸ|[àã-í][\xa0-\xbf]{2}"


def read_export(
    source: Sequence[Path | Source] | pd.DataFrame,
    choices: Choices = Choices(),  # noqa: B008  (it is frozen)
    remembered: Path | None = None,
) -> Export:
    """Parses an export into records.

    Args:
        source: Files of one layout, or a frame.
        choices: What the user overrides.
        remembered: The folder of earlier corrections, which fill the gaps in `choices`.
    """
    check_choices(choices)
    if isinstance(source, pd.DataFrame):
        gathered = gather_frame(source)
    else:
        gathered = gather_files([f if isinstance(f, Source) else Path(f) for f in source], choices)
    earlier, made_for = Choices(), ""
    if remembered:
        columns, first = list(gathered.table.cells), next(iter(gathered.sizes))
        earlier, made_for = recall(choices, columns, remembered, first)
    if earlier.made():
        # Earlier choices under which the file can't be read were meant for another.
        with suppress(ColumnsError):
            fitting = _fitting(earlier, choices, gathered.table)
            return _read(gathered, choices, fitting, _recalled(earlier, fitting, made_for))
    return _read(gathered, choices, Choices(), _recalled(earlier, Choices(), made_for))


def _read(gathered: Gathered, given: Choices, earlier: Choices, recalled: list[str]) -> Export:
    choices = replace(given, **earlier.made())
    table, cells = gathered.table, gathered.table.cells
    notes = table.notes + recalled
    roles = find_roles(table, choices)
    headings = [table.heading(column) for column in roles.text]
    text, model_text = join_text(cells[list(roles.text)].set_axis(headings, axis=1), headings)
    ratings, scale = read_scale(
        table, gathered.sizes, roles.rating, text, choices, notes, vouched=bool(given.scale)
    )
    notes += _doubts(roles, text, table.encoding)
    inside = (ratings.values >= scale.low) & (ratings.values <= scale.high)
    shifted = _shifted_rows(table, roles, notes)
    faults = {
        "more cells than the header": shifted,
        "no text and no rating": (text == "") & ratings.blank,
        "no rating": ratings.blank,
        "unreadable rating": np.isnan(ratings.values),
        "rating outside the scale": ~inside,
        "no text": text == "",
        "only placeholder text": model_text == "",
    }
    reasons = np.select(list(faults.values()), range(1, len(faults) + 1))
    counts = np.bincount(reasons, minlength=len(faults) + 1).tolist()
    skipped = {reason: count for reason, count in zip(faults, counts[1:], strict=True) if count}
    if not counts[0]:
        raise _nothing_usable(table, roles, skipped)

    sizes = list(gathered.sizes.values())
    records = pd.DataFrame(
        {
            "file": pd.array(list(gathered.sizes), dtype="str").repeat(sizes),
            "row": np.concatenate([np.arange(1, size + 1) for size in sizes]),
            "text": text,
            "model_text": model_text,
            "rating": np.where(inside & ~shifted, ratings.values, np.nan),
            "product": _one_spelling(_names(cells, roles.product)),
            "author": _names(cells, roles.author),
            "date": _read_dates(cells, roles.date, choices.day_first, notes),
            "skipped": pd.array(["", *faults], dtype="str").take(reasons),
        }
    ).astype(RECORD_COLUMNS)[list(RECORD_COLUMNS)]
    reading = ParseReport(
        files=tuple(gathered.sizes),
        digest=gathered.digest,
        columns=tuple(cells.columns),
        rows=len(records),
        usable_rows=counts[0],
        text_columns=roles.text,
        rating_column=roles.rating,
        scale=scale,
        product_column=roles.product,
        date_column=roles.date,
        author_column=roles.author,
        skipped=skipped,
        notes=tuple(notes),
        encoding=table.encoding,
        remembered=bool(earlier.made()),
        formats=gathered.formats,
    )
    return Export(reading, records, table.original.rename(columns=str), gathered.renamed)


def _fitting(earlier: Choices, choices: Choices, table: Table) -> Choices:
    """The earlier choices that the file does not contradict."""
    if earlier.scale or earlier.rating_order or earlier.day_first is not None:
        merged = replace(choices, **earlier.made())
        roles = find_roles(table, merged)
        if not suits(table, roles.rating, merged):
            earlier = replace(earlier, scale=None, rating_order=None)
        if roles.date is None or not read_dates(table.cells[roles.date]).doubt:
            earlier = replace(earlier, day_first=None)
    return earlier


def _recalled(earlier: Choices, applied: Choices, made_for: str) -> list[str]:
    """Notes on the earlier choices that were applied, and on those that were not."""
    whose = f"Your earlier choices for {made_for or 'a file'} with these columns"
    notes = []
    if applied.made():
        notes.append(
            f"{whose} were applied: {applied.describe()}. "
            "If they don't belong here, forget them (--forget)."
        )
    # Dates that show their own order need no choice.
    left = replace(earlier, **dict.fromkeys([*applied.made(), "day_first"]))
    if left.made():
        notes.append(f"{whose} don't fit this one, and were not applied: {left.describe()}.")
    return notes


def _doubts(roles: Roles, text: pd.Series, encoding: str | None) -> list[str]:
    doubts = []
    if roles.passed_over:
        doubts.append(
            f"Left out of the text: {quoted(roles.passed_over)}. If that is what reviewers wrote, "
            "add it (--text COLUMN, repeated to join several)."
        )
    if roles.constant:
        doubts.append(
            f"Not taken for the rating, since it never varies: {quoted(roles.constant)}. "
            f"{quoted([roles.rating])} was taken. If that is wrong, choose (--rating COLUMN)."
        )
    if roles.product_guessed and roles.product is not None:
        doubts.append(
            f"The products were taken from {quoted([roles.product])}, going by its contents alone. "
            "If that is wrong, choose another column (--product COLUMN)."
        )
    if roles.product == FOLDER:
        doubts.append("Each file's folder was taken for the product or place that it reviews.")
    if garbled := text.str.contains("\ufffd", regex=False).sum():
        doubts.append(
            f"Reviews with a character that could not be read, shown as \ufffd: {garbled:,}. "
            "If there are many, choose another encoding (--encoding NAME)."
        )
    if (twice := text.str.contains(_MISREAD_UTF8).sum()) and "utf" not in (encoding or "utf"):
        doubts.append(
            f"Reviews that look like UTF-8 read in another encoding: {twice:,}. One damaged byte "
            "in a file can cause that. If so, choose UTF-8 (--encoding utf-8)."
        )
    return doubts


def _shifted_rows(table: Table, roles: Roles, notes: list[str]) -> np.ndarray:
    """Rows whose cells may lie under the wrong names, as after an unquoted comma."""
    shifted = np.zeros(len(table.cells), dtype=bool)
    if table.overflowing and table.cells.columns[-1] in roles.text:
        notes.append(
            f"Rows with more cells than the header: {len(table.overflowing):,}. "
            "Their extra cells were read as part of the text."
        )
    else:
        shifted[table.overflowing] = True
    return shifted


def _names(cells: pd.DataFrame, column: Column | None) -> pd.Series:
    """Spellings that differ only in padding, accents' encoding or an id's ".0" are one name."""
    if column is None:
        return pd.Series("", cells.index, "str")
    codes, distinct = pd.factorize(cells[column].str.strip())
    names = distinct.str.normalize("NFC").str.replace("\xa0", " ")
    names = names.str.replace(r"^(\d+)\.0$", r"\1", regex=True)
    return pd.Series(names.take(codes))


def _one_spelling(names: pd.Series) -> pd.Series:
    """Names that differ only in case or spacing all get their commonest spelling."""
    spellings = names.value_counts().index.to_series()
    keys = name_key(spellings)
    return (
        names.map(spellings.groupby(keys).transform("first")) if keys.duplicated().any() else names
    )


def _read_dates(
    cells: pd.DataFrame, column: Column | None, day_first: bool | None, notes: list[str]
) -> np.ndarray:
    if column is None:
        return np.full(len(cells), np.datetime64("NaT", "us"))
    dates = read_dates(cells[column], day_first)
    if dates.doubt:
        notes.append(dates.doubt)
    unreadable = cells[column][np.isnat(dates.values) & (cells[column].str.strip() != "")]
    if len(unreadable):
        example = masked(unreadable.iloc[0])[:40]
        notes.append(
            f'Dates that could not be read: {len(unreadable):,}, such as "{example}". '
            "Those reviews are kept, without a date."
        )
    if (ahead := future(dates.values)).any():
        example = masked(cells[column][ahead].iloc[0])[:40]
        notes.append(f'Dates that lie in the future: {ahead.sum():,}, such as "{example}".')
    return dates.values


def _nothing_usable(table: Table, roles: Roles, skipped: dict[str, int]) -> ColumnsError:
    reasons = ", ".join(f"{reason}: {count:,}" for reason, count in skipped.items())
    field = "scale" if "rating outside the scale" in skipped else "text"
    return ColumnsError(
        f"{table.file} has no reviews with both a text in {quoted(roles.text)} and a rating in "
        f"{quoted([roles.rating])} ({reasons}). "
        "Choose other columns (--text, --rating) or another scale (--scale LOW HIGH).",
        field,
        (),
        table.cells,
    )
