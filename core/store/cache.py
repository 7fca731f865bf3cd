"""Results that can be computed again, shared by all audits and named by what went into them."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from starlint.core.models.protocols import TextFunction
from starlint.core.progress import Progress, part

from . import files
from .keys import call_digest, digest
from .results import ARRAYS, TABLE, Format, Value

ENTRIES_FILE, _USERS = "cache-entries.txt", "audits"
_HASHES = "text-hashes"
_ENTRY = r"[a-z][a-z0-9_-]*/[0-9a-f]{64}\.(?:npz|parquet)"


class Cache:
    """A key is made of a function's code and its positional arguments.

    Keyword arguments are passed on, and are no part of the key: they are for what can't change
    the result, such as a progress callback.
    """

    def __init__(self, folder: Path, user: Path | None = None, earlier: Path | None = None) -> None:
        """`user` is the audit at work, which lists its entries. It follows the audit `earlier`."""
        self._folder, self._user = folder, user
        self._used = entries_of(user) if user else set()
        self._inherited = sorted(entries_of(earlier)) if earlier else []
        self._hashes: dict[Path, np.ndarray] = {}
        self.mended = 0
        """How many entries were damaged, and so computed again."""
        if user:
            files.write_json(folder / _USERS / f"{digest(str(user))}.json", str(user))

    def arrays(
        self, compute: Callable[..., files.Arrays], *arguments: Any, **keywords: Any
    ) -> files.Arrays:
        name = f"{_stage(compute)}/{call_digest(compute, arguments)}"
        return self._stored(name, ARRAYS, partial(compute, *arguments, **keywords))

    def table(
        self, compute: Callable[..., pd.DataFrame], *arguments: Any, **keywords: Any
    ) -> pd.DataFrame:
        name = f"{_stage(compute)}/{call_digest(compute, arguments)}"
        return self._stored(name, TABLE, partial(compute, *arguments, **keywords))

    def by_text(
        self,
        model: partial[Any],
        compute: TextFunction,
        texts: pd.Series,
        chunk_size: int,
        progress: Progress,
    ) -> files.Arrays:
        """`compute` on the distinct texts, stored chunk by chunk under the call that is `model`.

        Rounding depends on which texts share a batch. So a chunk takes no lines from other
        chunks, and a result never depends on what the cache holds, unless the audit follows
        another: then it takes that audit's lines.
        """
        family = f"{_stage(model.func)}/{call_digest(model.func, model.args)[:32]}"
        codes, distinct = pd.factorize(texts)
        chunks = []
        for start in range(0, len(distinct), chunk_size):
            chunk = distinct[start : start + chunk_size].tolist()
            share = part(progress, start / len(distinct), (start + len(chunk)) / len(distinct))
            inherited = [entry for entry in self._inherited if entry.startswith(family)]
            fill = partial(self._fill, chunk, inherited, compute, share)
            chunks.append(self._stored(family + digest(chunk, inherited)[:32], ARRAYS, fill))
        names = chunks[0].keys() - {_HASHES}
        return {name: np.concatenate([c[name] for c in chunks])[codes] for name in sorted(names)}

    def _fill(
        self, chunk: list[str], inherited: list[str], compute: TextFunction, progress: Progress
    ) -> files.Arrays:
        """Fills a chunk from the inherited entries' lines, and computes the rest."""
        hashes = pd.util.hash_array(np.array(chunk, object), categorize=False)
        missing, parts = np.ones(len(chunk), bool), []
        for path in (self._folder / entry for entry in inherited):
            with suppress(*files.DAMAGED):
                if path not in self._hashes:
                    self._hashes[path] = files.read_arrays(path, _HASHES)[_HASHES]
                if (wanted := np.isin(self._hashes[path], hashes[missing])).any():
                    parts.append({k: lines[wanted] for k, lines in files.read_arrays(path).items()})
                    missing &= ~np.isin(hashes, parts[-1][_HASHES])
        if missing.any():
            computed = compute([*compress(chunk, missing)], progress)
            parts.append(computed | {_HASHES: hashes[missing]})
        joined = {name: np.concatenate([each[name] for each in parts]) for name in parts[0]}
        order = pd.Index(joined[_HASHES]).get_indexer(hashes)
        return {name: lines[order] for name, lines in joined.items()}

    def _stored(self, name: str, format: Format[Value], compute: Callable[[], Value]) -> Value:
        entry = name + format.suffix
        path = self._folder / entry
        if self._user and entry not in self._used:
            self._used.add(entry)
            with (self._user / ENTRIES_FILE).open("a", encoding="ascii") as listed:
                listed.write(f"{entry}\n")
        try:
            result = format.read(path)
            os.utime(path)  # The entries that were used longest ago are the first to be trimmed.
            return result
        except files.DAMAGED as error:
            self.mended += not isinstance(error, FileNotFoundError)
        result = compute()
        format.write(path, result)
        return result


def _stage(function: Callable[..., Any]) -> str:
    return function.__name__.strip("_").lower()


def stored_entries(cache: Path) -> list[Path]:
    """The files in the folder `cache` that starlint wrote as entries."""
    paths = cache.glob("*/*")
    return [path for path in paths if re.fullmatch(_ENTRY, f"{path.parent.name}/{path.name}")]


def entries_of(audit: Path) -> set[str]:
    """The entries that an audit has used. Its list may come from elsewhere, so it is checked."""
    with suppress(FileNotFoundError):
        return set(re.findall(_ENTRY, (audit / ENTRIES_FILE).read_text("ascii", "replace")))
    return set()


def users_of(cache: Path) -> list[Path]:
    """The folders of the audits that have used the cache."""
    return [Path(files.read_json(path)) for path in (cache / _USERS).glob("[0-9a-f]*.json")]
