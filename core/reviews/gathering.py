"""From files, archives and sheets to the one table that is audited."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from starlint.core.errors import StarlintError

from . import limits
from .choices import Choices, ColumnsError
from .columns import find_roles, quoted
from .formats import read_tables
from .names import Column, fold, ideas
from .table import Table, from_frame
from .unpacking import opening, unpack


@dataclass(frozen=True)
class Gathered:
    """`sizes` gives the rows that each file or sheet adds to `table`, in order."""

    table: Table
    sizes: dict[str, int]
    digest: str


def gather_frame(frame: pd.DataFrame) -> Gathered:
    table = from_frame(frame, "DataFrame")
    if table.cells.empty:
        raise _no_reviews(table.file)
    digest = hashlib.sha256(repr(list(table.cells.columns)).encode())
    digest.update(pd.util.hash_pandas_object(table.cells, index=False).to_numpy().tobytes())
    return Gathered(table, {table.file: len(frame)}, digest.hexdigest())


def gather_files(paths: Sequence[Path], choices: Choices) -> Gathered:
    if not paths:
        raise StarlintError("No file was given. Choose an export of reviews.")
    paths = list(dict.fromkeys(paths))
    digests: dict[str, bytes] = {}
    tables: list[Table] = []
    notes: list[str] = []
    for path in paths:
        name = path.name if sum(p.name == path.name for p in paths) == 1 else str(path)
        with opening(name):
            files = unpack(path, name)
            with path.open("rb") as stream:
                digests[name] = hashlib.file_digest(stream, "sha256").digest()
            found = [table for file in files for table in read_tables(file)]
        twin = next(other for other, digest in digests.items() if digest == digests[name])
        if twin != name:
            notes.append(f"{name} is a copy of {twin}, so its reviews are counted twice.")
        reviews = _reviews_among([t for t in found if not t.cells.empty], choices, notes)
        if not reviews:
            notes.append(f"{name} has no reviews.")
        tables += reviews
        limits.ROWS.check(sum(len(table.cells) for table in tables), "The export")
    if not tables:
        raise _no_reviews(", ".join(digests))
    sizes = {_label(table, tables): len(table.cells) for table in tables}
    return Gathered(
        _stacked(tables, choices, notes),
        sizes,
        hashlib.sha256(b"".join(digests.values())).hexdigest(),
    )


def _no_reviews(name: str) -> StarlintError:
    return StarlintError(
        f"{name} has no reviews: it holds no rows, or only a header. "
        "Check the export's filters and export it again."
    )


def _label(table: Table, tables: list[Table]) -> str:
    shared = sum(other.file == table.file for other in tables) > 1
    return f"{table.file}/{table.part}" if shared and table.part else table.file


def _reviews_among(tables: list[Table], choices: Choices, notes: list[str]) -> list[Table]:
    """Of a file's sheets, members or lists, the one most like reviews and those of its layout."""
    if len(tables) < 2:
        return tables
    layouts = {tuple(t.cells.columns): t for t in sorted(tables, key=lambda t: len(t.cells))}
    best = max(layouts.values(), key=lambda table: _likeness(table, choices))
    fits = _layout_of(best, choices)
    kept = [table for table in tables if fits(table) and not _encloses(table, best)]
    left = [
        _label(table, tables)
        for table in tables
        if not any(table is other for other in kept) and _worth_a_note(table, best)
    ]
    if left:
        notes.append(f"Left out, for having other columns than the reviews: {quoted(left)}.")
    return kept


def _encloses(first: Table, second: Table) -> bool:
    """Whether one list of a JSON file lies within the other, as replies do in reviews."""
    outer, inner = sorted((first.part, second.part), key=len)
    return first.nested and outer != inner and (not outer or inner.startswith(f"{outer}."))


def _worth_a_note(table: Table, best: Table) -> bool:
    # The other lists of a JSON file are the reviews' wrappers and photos.
    return table.file != best.file or not (table.nested or best.nested)


def _likeness(table: Table, choices: Choices) -> tuple[int, bool, int]:
    try:
        find_roles(table, choices)
        readable = 2
    except ColumnsError as error:
        readable = 2 if error.candidates else int(error.field == "text")
    called_reviews = table.nested and "review" in ideas(table.part.rpartition(".")[2])
    return readable, called_reviews, len(table.cells)


def _layout_of(model: Table, choices: Choices) -> Callable[[Table], bool]:
    """Exports of one tool may differ in optional columns, but not in their text and rating."""

    def names(columns: Iterable[Column]) -> set[str]:
        return {fold(str(column)) for column in columns}

    try:
        roles = find_roles(model, choices)
        needed = names([roles.rating, roles.text[-1]])
    except ColumnsError as error:
        needed = names(error.candidates or model.cells)
    if isinstance(model.cells.columns[0], int):
        return lambda table: names(table.cells) == names(model.cells)
    return lambda table: needed <= names(table.cells)


def _stacked(tables: list[Table], choices: Choices, notes: list[str]) -> Table:
    notes = [note for table in tables for note in table.notes] + notes
    if len(tables) == 1:
        return replace(tables[0], notes=notes)
    model = max(tables, key=lambda table: table.cells.shape[1])
    fits = _layout_of(model, choices)
    for table in tables:
        if not fits(table):
            raise StarlintError(
                f"{model.file} and {table.file} have different columns: "
                f"{quoted(list(model.cells))} against {quoted(list(table.cells))}. "
                "Audit them one by one, or give them the same header."
            )
    spelling = {fold(str(c)): c for table in reversed(tables) for c in table.cells.columns}
    frames = [table.cells.rename(columns=lambda c: spelling[fold(str(c))]) for table in tables]
    starts = np.cumsum([0, *map(len, frames)])
    return Table(
        "The export",
        pd.concat(frames, ignore_index=True).fillna(""),
        notes=notes,
        overflowing=[
            start + row for t, start in zip(tables, starts, strict=False) for row in t.overflowing
        ],
        inherited=set().union(*(table.inherited for table in tables)),
    )
