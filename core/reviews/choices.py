"""What the user overrides, and the memory of it for the next file with the same columns."""

import hashlib
import json
import uuid
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from starlint.core.errors import StarlintError

from .export import with_tuples
from .names import Column, fold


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


class ColumnsError(StarlintError):
    """The table was read, but someone must choose `field`, which names a field of Choices."""

    def __init__(
        self, message: str, field: str, candidates: Sequence[Column], cells: pd.DataFrame
    ) -> None:
        super().__init__(message)
        self.field = field
        self.candidates = tuple(candidates)
        self.columns: tuple[Column, ...] = tuple(cells.columns)
        self.preview = cells.head(20).rename(columns=str)


def remember(choices: Choices, columns: Sequence[Column], folder: Path) -> None:
    """Adds these choices to those kept for files with these columns."""
    folder.mkdir(parents=True, exist_ok=True)
    draft = folder / f"{uuid.uuid4().hex}.tmp"
    draft.write_text(json.dumps(_made(with_remembered(choices, columns, folder))), encoding="utf-8")
    draft.replace(_path(columns, folder))


def with_remembered(choices: Choices, columns: Sequence[Column], folder: Path) -> Choices:
    """`choices`, with the gaps filled from earlier ones. A damaged memory counts as none."""
    try:
        stored = json.loads(_path(columns, folder).read_text(encoding="utf-8"))
        earlier = Choices(**with_tuples(stored))
    except (OSError, ValueError, TypeError, AttributeError):
        return choices
    if choices.rating is not None and fold(str(choices.rating)) != fold(str(earlier.rating)):
        earlier = replace(earlier, scale=None)  # it belonged to another column
    return replace(earlier, **_made(choices))


def _made(choices: Choices) -> dict[str, Any]:
    return {field: value for field, value in asdict(choices).items() if value is not None}


def _path(columns: Sequence[Column], folder: Path) -> Path:
    names = json.dumps(sorted(fold(str(column)) for column in columns))
    return folder / f"{hashlib.sha256(names.encode()).hexdigest()[:32]}.json"
