"""What the user overrides, and the memory of it for the next file with the same columns."""

import hashlib
import json
import re
import uuid
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from starlint.core.errors import StarlintError

from .names import Column, fold, quoted, shown


@dataclass(frozen=True)
class Choices:
    """None means "find it". For product, date and author, "" means "there is none"."""

    text: tuple[Column, ...] | None = None
    rating: Column | None = None
    scale: tuple[float, float] | None = None
    product: Column | None = None
    date: Column | None = None
    author: Column | None = None
    day_first: bool | None = None
    encoding: str | None = None
    rating_order: tuple[str, ...] | None = None

    @classmethod
    def of(cls, **given: Any) -> "Choices":
        """Takes one text column or several, any sequence for a tuple, and NumPy's numbers."""
        plain = {field: np.asarray(value, dtype=object).tolist() for field, value in given.items()}
        for field, kind in (("text", _column), ("scale", float), ("rating_order", str)):
            if (value := plain.get(field)) is not None:
                plain[field] = tuple(map(kind, value if isinstance(value, list) else [value]))
        return cls(**{field: _column(value) for field, value in plain.items()})

    def made(self) -> dict[str, Any]:
        return {field: value for field, value in asdict(self).items() if value is not None}

    def describe(self) -> str:
        """As in 'rating "score"; scale 0 to 10'."""
        said = {
            field: quoted(value if isinstance(value, tuple) else [value]) if value != "" else "none"
            for field, value in replace(self, scale=None, day_first=None).made().items()
        }
        if self.scale:
            said["scale"] = "{:g} to {:g}".format(*self.scale)
        if self.day_first is not None:
            said["dates"] = "day first" if self.day_first else "month first"
        return "; ".join(f"{field.replace('_', ' ')} {value}" for field, value in said.items())


def _column(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


class ColumnsError(StarlintError):
    """The table was read, but someone must choose `field`, which names a field of Choices.

    `candidates` are the likely columns or, for `rating_order`, the answers to be ordered.
    """

    def __init__(
        self, message: str, field: str, candidates: Sequence[Column], cells: pd.DataFrame
    ) -> None:
        super().__init__(message)
        self.field = field
        self.candidates = tuple(candidates)
        self.columns: tuple[Column, ...] = tuple(cells.columns)
        self.preview = cells.head(20).rename(columns=shown)


def remember(choices: Choices, columns: Sequence[Column], folder: Path, file: str = "") -> None:
    """Adds the choices that were made for `file` to those kept for files with its columns."""
    earlier, _ = recall(choices, columns, folder, file)
    # An encoding belongs to one file, and is needed before its columns are known.
    kept = earlier.made() | replace(choices, encoding=None).made()
    if kept:
        folder.mkdir(parents=True, exist_ok=True)
        draft = folder / f"{uuid.uuid4().hex}.tmp"
        draft.write_text(json.dumps(kept | {"file": file}), encoding="utf-8")
        draft.replace(_path(columns, folder))


def forget(columns: Sequence[Column], folder: Path) -> None:
    _path(columns, folder).unlink(missing_ok=True)


def recall(
    choices: Choices, columns: Sequence[Column], folder: Path, file: str
) -> tuple[Choices, str]:
    """The earlier choices that fill gaps in `choices`, and the file that they were made for.

    A damaged memory counts as none.
    """
    try:
        stored: dict[str, Any] = json.loads(_path(columns, folder).read_text(encoding="utf-8"))
        made_for = stored.pop("file", "")
        stored |= {field: tuple(v) for field, v in stored.items() if isinstance(v, list)}
        earlier = Choices(**stored)
    except (OSError, ValueError, TypeError, AttributeError):
        return Choices(), ""
    # Without a header, only names such as "shop-03.csv" and "shop-04.csv" relate two files.
    series = {re.sub(r"[\W\d_]", "", name) for name in (made_for, file)}
    if made_for and isinstance(columns[0], int) and len(series) > 1:
        return Choices(), ""
    if choices.rating is not None and fold(str(choices.rating)) != fold(str(earlier.rating)):
        earlier = replace(earlier, scale=None, rating_order=None)  # they were another column's
    return replace(earlier, **dict.fromkeys(choices.made())), made_for


def _path(columns: Sequence[Column], folder: Path) -> Path:
    names = json.dumps(sorted(fold(str(column)) for column in columns))
    return folder / f"{hashlib.sha256(names.encode()).hexdigest()[:32]}.json"
