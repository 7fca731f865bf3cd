"""Results that can be computed again, shared by all audits and named by what went into them."""

import hashlib
import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import compress
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from starlint.core.progress import Progress, part

from . import files

Result = TypeVar("Result")
ENTRIES_FILE, _USERS = "cache-entries.txt", "audits"
_HASHES = "text-hashes"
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
        self._hashes: dict[Path, np.ndarray] = {}
        self.mended = 0
        """How many entries were damaged, and so computed again."""
        if user:
            files.write_json(folder / _USERS / f"{digest(str(user))}.json", str(user))

    def arrays(
        self, stage: str, inputs: Any, compute: Callable[[], files.Arrays], family: Any = None
    ) -> files.Arrays:
        """Entries that are stored with one `family` can be listed by it."""
        entry = _archive(stage, inputs, family)
        return self._stored(entry, compute, files.read_arrays, files.write_arrays)

    def table(self, stage: str, inputs: Any, compute: Callable[[], pd.DataFrame]) -> pd.DataFrame:
        entry = f"{stage}/{digest(inputs)}.parquet"
        return self._stored(entry, compute, files.read_table, files.write_table)

    def holds(self, stage: str, inputs: Any) -> bool:
        return (self._folder / _archive(stage, inputs, None)).exists()

    def family(self, stage: str, family: Any) -> Iterator[files.Arrays]:
        for path in self._members(stage, family):
            with suppress(*files.DAMAGED):
                yield files.read_arrays(path)

    def by_text(
        self,
        stage: str,
        inputs: Any,
        texts: pd.Series,
        compute: Callable[[list[str], Progress], files.Arrays],
        piece_size: int,
        progress: Progress,
    ) -> files.Arrays:
        """Arrays with a line for each text. No text is computed twice, in this audit or another.

        Each piece is stored when it is done, so a job that is stopped loses one at most.
        """
        codes, distinct = pd.factorize(texts)
        pieces = []
        for start in range(0, len(distinct), piece_size):
            piece = distinct[start : start + piece_size].tolist()
            share = part(progress, start / len(distinct), (start + len(piece)) / len(distinct))
            complete = partial(self._complete, stage, inputs, piece, compute, share)
            pieces.append(self.arrays(stage, piece, complete, family=[inputs]))
        names = pieces[0].keys() - {_HASHES}
        return {name: np.concatenate([p[name] for p in pieces])[codes] for name in sorted(names)}

    def _complete(
        self,
        stage: str,
        inputs: Any,
        piece: list[str],
        compute: Callable[[list[str], Progress], files.Arrays],
        progress: Progress,
    ) -> files.Arrays:
        """Lines that other pieces have are copied, so that those go whole with their audit."""
        hashes = pd.util.hash_array(np.array(piece, object), categorize=False)
        missing, parts = np.ones(len(piece), bool), []
        for path in self._members(stage, [inputs]):
            with suppress(*files.DAMAGED):
                if path not in self._hashes:
                    self._hashes[path] = files.read_arrays(path, _HASHES)[_HASHES]
                if (wanted := np.isin(self._hashes[path], hashes[missing])).any():
                    parts.append({k: lines[wanted] for k, lines in files.read_arrays(path).items()})
                    missing &= ~np.isin(hashes, parts[-1][_HASHES])
        if missing.any():
            parts.append(
                compute([*compress(piece, missing)], progress) | {_HASHES: hashes[missing]}
            )
        found = {name: np.concatenate([each[name] for each in parts]) for name in parts[0]}
        order = pd.Index(found[_HASHES]).get_indexer(hashes)
        return {name: lines[order] for name, lines in found.items()}

    def _members(self, stage: str, family: Any) -> list[Path]:
        return sorted((self._folder / stage).glob(f"{digest(family)[:32]}*.npz"))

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


def _archive(stage: str, inputs: Any, family: Any) -> str:
    name = digest(inputs) if family is None else digest(family)[:32] + digest(inputs)[:32]
    return f"{stage}/{name}.npz"


def entries_of(audit: Path) -> set[str]:
    """The entries that an audit has used. Its list may come from elsewhere, so it is checked."""
    with suppress(FileNotFoundError):
        return set(re.findall(_ENTRY, (audit / ENTRIES_FILE).read_text("ascii", "replace")))
    return set()


def users_of(cache: Path) -> list[Path]:
    """The folders of the audits that have used the cache."""
    return [Path(files.read_json(path)) for path in (cache / _USERS).glob("[0-9a-f]*.json")]
