"""Results that can be computed again, shared by all audits and named by what went into them."""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar
from zipfile import BadZipFile

import numpy as np
import pandas as pd

from ..progress import Progress, part
from . import files

Result = TypeVar("Result")


def digest(*inputs: Any) -> str:
    """A digest of JSON values, arrays, series and frames, nested in any way."""
    return hashlib.sha256(json.dumps(inputs, sort_keys=True, default=_plain).encode()).hexdigest()


def _plain(value: Any) -> Any:
    if isinstance(value, pd.DataFrame):
        return {name: value[name] for name in value}
    if isinstance(value, pd.Series | pd.Index):
        return value.tolist()
    if isinstance(value, np.ndarray) and value.dtype != object:
        return [value.dtype.str, value.shape, hashlib.sha256(value.tobytes()).hexdigest()]
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise TypeError(f"A {type(value).__name__} can't be part of a cache key.")


class Cache:
    """A stage is named with its version, as in "words-1": raise it when its result changes."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def arrays(self, stage: str, inputs: Any, compute: Callable[[], files.Arrays]) -> files.Arrays:
        path = self._folder / stage / f"{digest(inputs)}.npz"
        return _stored(path, compute, files.read_arrays, files.write_arrays)

    def table(self, stage: str, inputs: Any, compute: Callable[[], pd.DataFrame]) -> pd.DataFrame:
        path = self._folder / stage / f"{digest(inputs)}.parquet"
        return _stored(path, compute, files.read_table, files.write_table)

    def by_text(
        self,
        stage: str,
        inputs: Any,
        texts: pd.Series,
        compute: Callable[[list[str], Progress], files.Arrays],
        piece_size: int,
        progress: Progress,
    ) -> files.Arrays:
        """Arrays with a line for each text. Identical texts are computed once.

        Each piece is stored when it is done, so a job that is stopped loses one at most.
        """
        codes, distinct = pd.factorize(texts)
        pieces = []
        for start in range(0, len(distinct), piece_size):
            piece = distinct[start : start + piece_size].tolist()
            share = part(progress, start / len(distinct), (start + len(piece)) / len(distinct))
            pieces.append(self.arrays(stage, (inputs, piece), partial(compute, piece, share)))
        return {name: np.concatenate([p[name] for p in pieces])[codes] for name in pieces[0]}


def _stored(
    path: Path,
    compute: Callable[[], Result],
    read: Callable[[Path], Result],
    write: Callable[[Path, Result], None],
) -> Result:
    # A damaged entry is a miss, like an absent one.
    with suppress(OSError, ValueError, EOFError, BadZipFile):
        return read(path)
    result = compute()
    write(path, result)
    return result
