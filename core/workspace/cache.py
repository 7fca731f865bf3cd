"""Results that can be computed again, shared by all audits and named by what went into them."""

import hashlib
import json
import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from ..progress import Progress, part
from . import files

Result = TypeVar("Result")
ENTRIES_FILE, _USERS = "cache-entries.txt", "audits"
_ENTRY = r"[a-z][a-z0-9-]*/[0-9a-f]{64}\.(?:npz|parquet)"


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

    def __init__(self, folder: Path, user: Path | None = None) -> None:
        """`user` is the folder of the audit at work, which keeps a list of its entries."""
        self._folder, self._user = folder, user
        self._used = entries_of(user) if user else set()
        self.mended = 0
        """How many entries were damaged, and so computed again."""
        if user:
            files.write_json(folder / _USERS / f"{digest(str(user))}.json", str(user))

    def arrays(self, stage: str, inputs: Any, compute: Callable[[], files.Arrays]) -> files.Arrays:
        entry = f"{stage}/{digest(inputs)}.npz"
        return self._stored(entry, compute, files.read_arrays, files.write_arrays)

    def table(self, stage: str, inputs: Any, compute: Callable[[], pd.DataFrame]) -> pd.DataFrame:
        entry = f"{stage}/{digest(inputs)}.parquet"
        return self._stored(entry, compute, files.read_table, files.write_table)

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
        self,
        entry: str,
        compute: Callable[[], Result],
        read: Callable[[Path], Result],
        write: Callable[[Path, Result], None],
    ) -> Result:
        path = self._folder / entry
        if self._user and entry not in self._used:
            self._used.add(entry)
            with (self._user / ENTRIES_FILE).open("a", encoding="ascii") as listed:
                listed.write(f"{entry}\n")
        try:
            result = read(path)
            os.utime(path)  # The entries that were used longest ago are the first to be trimmed.
            return result
        except files.DAMAGED as error:
            self.mended += not isinstance(error, FileNotFoundError)
        result = compute()
        write(path, result)
        return result


def entries_of(audit: Path) -> set[str]:
    """The entries that an audit has used. Its list may come from elsewhere, so it is checked."""
    with suppress(FileNotFoundError):
        return set(re.findall(_ENTRY, (audit / ENTRIES_FILE).read_text("ascii", "replace")))
    return set()


def users_of(cache: Path) -> list[Path]:
    """The folders of the audits that have used the cache."""
    return [Path(files.read_json(path)) for path in (cache / _USERS).glob("[0-9a-f]*.json")]
