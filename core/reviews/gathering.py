"""From files, archives and sheets to the one table that is audited."""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from starlint.core.errors import StarlintError

from . import limits
from .choices import Choices, ColumnsError
from .columns import find_roles
from .formats import ENCODINGS, find_format, read_tables, with_fitting_suffix
from .masking import masked
from .names import FOLDER, Column, fold, ideas, quoted
from .records import ParseReport
from .table import FileFormat, Table, from_frame
from .text import lists_records
from .unpacking import Source, load, unpack

# Two words, or letters of a script that may have no spaces.
_WORDS = r"[A-Za-z] [A-Za-z]|[^\x00-\x7f]{2}"


class UnreadableFile(StarlintError):
    """One of the files, the one at `position`, cannot be read. The others may be sound."""

    def __init__(self, message: str, position: int = 0) -> None:
        super().__init__(message)
        self.position = position


@dataclass(frozen=True)
class Gathered:
    """`sizes` gives the rows that each of the `parts`, a file or a sheet, adds to `table`."""

    table: Table
    sizes: dict[str, int]
    digest: str
    sources: tuple[Source, ...] = ()
    parts: tuple[Table, ...] = ()
    formats: tuple[FileFormat, ...] = ()
    renamed: tuple[Source, ...] = ()
    """The `sources`, each with a suffix that fits its format."""


def gather_frame(frame: pd.DataFrame) -> Gathered:
    table = from_frame(frame, "DataFrame")
    if table.cells.empty:
        raise _no_reviews(table.file)
    digest = hashlib.sha256(repr(list(table.cells.columns)).encode())
    digest.update(pd.util.hash_pandas_object(table.cells, index=False).to_numpy().tobytes())
    return Gathered(table, {table.file: len(frame)}, digest.hexdigest())


def gather_again(sources: Sequence[Source], reading: ParseReport) -> Gathered:
    """The audited `sources`, in the formats and encodings that their `reading` records."""
    choices = Choices(reading.text_columns, reading.rating_column, encoding=reading.encoding)
    return gather_files(sources, choices, reading.formats)


def gather_files(
    files: Sequence[Path | Source],
    choices: Choices,
    recorded: Sequence[FileFormat] = (),
) -> Gathered:
    """The reviews of all the files as one table.

    Args:
        files: Files of one layout, packed or not.
        choices: What the user overrides.
        recorded: The `ParseReport.formats` of these files, if they were read before.
    """
    if not files:
        raise StarlintError("No file was given. Choose an export of reviews.")
    sources = _named_apart(files)
    digests: dict[str, bytes] = {}
    tables: list[Table] = []
    notes: list[str] = []
    formats: list[FileFormat] = []
    renamed: list[Source] = []
    known = iter(recorded)
    for position, source in enumerate(sources):
        name = source.name
        digests[name] = hashlib.sha256(source.content).digest()
        twin = next(other for other, digest in digests.items() if digest == digests[name])
        if twin != name:
            notes.append(f"{name} is a copy of {twin}, so its reviews are counted twice.")
        found = []
        try:
            for file in unpack(source):
                formats.append(next(known, None) or find_format(file, choices.encoding))
                found += read_tables(file, formats[-1].encoding, formats[-1].kind)
        except StarlintError as error:
            raise UnreadableFile(str(error), position) from error
        renamed.append(with_fitting_suffix(source, formats[-1].kind))
        reviews = _reviews_among([t for t in found if not t.cells.empty], choices, notes)
        if not reviews:
            notes.append(f"{name} has no reviews.")
        tables += reviews
        limits.ROWS.check(sum(len(table.cells) for table in tables), "The export")
    if not tables:
        raise _no_reviews(", ".join(digests))
    if not choices.encoding:
        guessed = {t.encoding: t.file for t in tables if t.encoding and t.encoding[:3] != "utf"}
        notes += [
            f"{file} was read as {ENCODINGS.get(encoding, encoding)}. If its letters look wrong, "
            "choose another encoding (--encoding NAME)."
            for encoding, file in guessed.items()
        ]
    sizes = dict(zip(_labels(tables), (len(table.cells) for table in tables), strict=True))
    digest = hashlib.sha256(b"".join(digests.values())).hexdigest()
    stacked = _stacked(tables, choices, notes)
    return Gathered(stacked, sizes, digest, (*sources,), (*tables,), (*formats,), (*renamed,))


def _named_apart(files: Sequence[Path | Source]) -> list[Source]:
    """Files that share a name are told apart by their paths, or else by a number."""
    paths = {file for file in files if isinstance(file, Path)}
    names = Counter(path.name for path in paths)
    sources, taken = [], Counter[str]()
    for file in files:
        if isinstance(file, Source):
            taken[file.name] += 1
            number = f" ({taken[file.name]})" * (taken[file.name] > 1)
            sources.append(replace(file, name=number.join(os.path.splitext(file.name))))  # noqa: PTH122
        elif file in paths:
            paths.remove(file)
            sources.append(load(file, file.name if names[file.name] == 1 else str(file)))
    return sources


def _no_reviews(name: str) -> StarlintError:
    return StarlintError(
        f"{name} has no reviews: it holds no rows, or only a header. "
        "Check the export's filters and export it again."
    )


def _labels(tables: list[Table]) -> list[str]:
    files = Counter(table.file for table in tables)
    return [f"{t.file}/{t.part}" if files[t.file] > 1 and t.part else t.file for t in tables]


def _reviews_among(tables: list[Table], choices: Choices, notes: list[str]) -> list[Table]:
    """Of a file's sheets, members or lists, the one most like reviews and those of its layout."""
    if len(tables) < 2:
        return tables
    layouts = {tuple(t.cells.columns): t for t in sorted(tables, key=lambda t: len(t.cells))}
    best = max(layouts.values(), key=lambda table: _likeness(table, choices))
    fits = _layout_of(best, choices)
    kept, left = [], []
    for table, label in zip(tables, _labels(tables), strict=True):
        if fits(table) and not _encloses(table, best):
            kept.append(table)
        elif not (table.nested and (table.file == best.file or _encloses(table, best))):
            # The other lists of a JSON file are wrappers and photos.
            left.append(masked(label)[-60:])
    if left:
        notes.append(f"Left out, for having other columns than the reviews: {quoted(left, 5)}.")
    return kept


def _encloses(first: Table, second: Table) -> bool:
    """Whether one list of a JSON file lies within the other, as replies do in reviews."""
    outer, inner = sorted((first.part, second.part), key=len)
    return (
        first.nested
        and second.nested
        and outer != inner
        and (not outer or inner.startswith(f"{outer}."))
    )


def _likeness(table: Table, choices: Choices) -> tuple[int, bool, int, int, int]:
    """A list of a form's options, repeated in every record, has many rows but few texts."""
    try:
        roles = find_roles(table, choices)
        readable, text = 2, table.cells.loc[table.cells[roles.rating] != "", list(roles.text)]
    except ColumnsError as error:
        readable = 2 if error.candidates else int(error.field == "text")
        own = table.cells.drop(columns=list(table.inherited))
        text = own.where(own.apply(lambda cells: cells.str.contains(_WORDS)), "")
    texts = max((cells[~lists_records(cells)].nunique() for _, cells in text.items()), default=0)
    called_reviews = table.nested and "review" in ideas(table.part.rpartition(".")[2])
    return readable, called_reviews, texts, len(table.cells), len(table.part) * table.nested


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

    def stack(frames: Iterable[pd.DataFrame]) -> pd.DataFrame:
        named = (f.set_axis([spelling[fold(str(c))] for c in f], axis=1) for f in frames)
        return pd.concat(named, ignore_index=True).fillna("")

    sizes = [len(table.cells) for table in tables]
    starts = np.cumsum([0, *sizes])
    encodings = {table.encoding for table in tables}
    stacked = Table(
        "The export",
        stack(table.cells for table in tables),
        notes=notes,
        overflowing=[
            start + row for t, start in zip(tables, starts, strict=False) for row in t.overflowing
        ],
        inherited=set().union(*(table.inherited for table in tables)),
        questions=model.questions,
        encoding=encodings.pop() if len(encodings) == 1 else None,
    )
    if any(table.typed is not None for table in tables):
        stacked.typed = stack(table.original for table in tables)
    if FOLDER not in spelling and (folders := _folders(tables)):
        stacked.inherited.add(FOLDER)
        for frame in (stacked.cells, stacked.original):
            frame[FOLDER] = pd.array(folders, dtype="str").repeat(sizes)
    return stacked


def _folders(tables: list[Table]) -> list[str]:
    """The innermost folder name that tells the files apart, as a chain's locations do."""
    for level in zip(*(Path(table.file).parent.parts[::-1] for table in tables), strict=False):
        if len(set(level)) > 1 and any(re.search(r"[^\W\d]{2}", name) for name in level):
            return list(level)
    return []
