"""Reads an export into reviews, and accounts for every row."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from starlint.core.errors import StarlintError

from .choices import Choices, ColumnsError, with_remembered
from .columns import Roles, find_roles, quoted
from .dates import read_dates
from .export import Export, Reading
from .gathering import gather_files, gather_frame
from .names import Column, ideas
from .ratings import Ratings, read_ratings
from .scale import Scale
from .table import Table
from .text import join_text


def read_export(
    source: Sequence[Path] | pd.DataFrame,
    choices: Choices = Choices(),  # noqa: B008  (it is frozen)
    remembered: Path | None = None,
) -> Export:
    """Reads files of one layout, or a frame. `remembered` is a folder of earlier corrections."""
    if isinstance(source, pd.DataFrame):
        gathered = gather_frame(source)
    else:
        gathered = gather_files([Path(path) for path in source], choices)
    table, cells = gathered.table, gathered.table.cells
    notes = list(table.notes)
    if remembered and (merged := with_remembered(choices, list(cells), remembered)) != choices:
        choices = merged
        notes.append("Your earlier choices for a file with these columns were applied.")

    roles = find_roles(table, choices)
    ratings, scale = _read_scale(table, roles.rating, choices, notes)
    text, model_text = join_text(cells, roles.text)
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
            "product": _names(cells, roles.product),
            "author": _names(cells, roles.author),
            "date": _read_dates(cells, roles.date, choices.day_first, notes),
            "skipped": pd.array(["", *faults], dtype="str").take(reasons),
        }
    )
    reading = Reading(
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
    )
    return Export(reading, records, cells.rename(columns=str))


def _read_scale(
    table: Table, column: Column, choices: Choices, notes: list[str]
) -> tuple[Ratings, Scale]:
    ends = choices.scale
    if ends and not (math.isfinite(ends[1] - ends[0]) and 0 < ends[1] - ends[0] <= 1000):
        raise StarlintError(
            f"{ends[0]:g} to {ends[1]:g} is not a rating scale. "
            "Give the lowest rating and then the highest, as in --scale 1 5."
        )
    ratings = read_ratings(table.cells[column], column, ends)
    known, scale = ratings.values[np.isfinite(ratings.values)], ratings.scale
    if not len(known):
        raise ColumnsError(
            f"{quoted([column])} holds no ratings that starlint can read, such as 4, 4/5, ★★★★☆ "
            "or positive. Choose another column with --rating COLUMN, or turn it into numbers.",
            "rating",
            (),
            table.cells,
        )
    seen = (
        f"run from {known.min():g} to {known.max():g}" if np.ptp(known) else f"are all {known[0]:g}"
    )
    if scale is None:
        raise ColumnsError(
            f"The ratings in {quoted([column])} {seen}, which is no usual scale. "
            "Give it with --scale LOW HIGH, or choose another column with --rating COLUMN.",
            "scale",
            (),
            table.cells,
        )
    named = ideas(column) & {"rating", "overall", "verdict", "review"}
    if choices.rating is None and not (named or ratings.evident or ratings.worded):
        notes.append(
            f"The ratings were taken from {quoted([column])}, going by its contents alone."
        )
    if scale.assumed or (not ends and (known.min() < scale.low or known.max() > scale.high)):
        notes.append(
            f"The scale {scale.low:g} to {scale.high:g} is assumed: the ratings {seen}. "
            "If that is wrong, set the scale (--scale LOW HIGH)."
        )
    return ratings, scale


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


def _names(cells: pd.DataFrame, column: Column | None) -> pd.Series | str:
    """Spellings that differ only in padding, accents' encoding or an id's ".0" are one name."""
    if column is None:
        return ""
    codes, distinct = pd.factorize(cells[column].str.strip())
    names = distinct.str.normalize("NFC").str.replace(r"^(\d+)\.0$", r"\1", regex=True)
    return pd.Series(names.take(codes))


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
        example = unreadable.iloc[0][:40]
        notes.append(
            f'Dates that could not be read: {len(unreadable):,}, such as "{example}". '
            "Those reviews are kept, without a date."
        )
    return dates.values


def _nothing_usable(table: Table, roles: Roles, skipped: dict[str, int]) -> ColumnsError:
    reasons = ", ".join(f"{reason}: {count:,}" for reason, count in skipped.items())
    field = "scale" if "rating outside the scale" in skipped else "text"
    return ColumnsError(
        f"{table.file} has no reviews with both a text in {quoted(roles.text)} and a rating in "
        f"{quoted([roles.rating])} ({reasons}). Choose with --text, --rating or --scale LOW HIGH.",
        field,
        (),
        table.cells,
    )
