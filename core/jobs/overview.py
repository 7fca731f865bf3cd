"""Summary's overview. That of a large audit is cached, as it takes many seconds to work out."""

import gc
from collections.abc import Callable
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from starlint.core.home import cache_folder
from starlint.core.report.overview import Overview
from starlint.core.store.cache import Cache
from starlint.core.store.database import line_counts
from starlint.core.store.files import Arrays
from starlint.core.store.folder import AuditFolder
from starlint.core.verdicts.themes import themes_version

from .analysis import Load, load_analysis
from .stage import give_back_memory

LARGE = 50_000
"""The reviews from which the overview is cached."""
_JSON = TypeAdapter(Overview)


def load_overview(store: AuditFolder, load: Load) -> Overview:
    """The overview of an audit that has a queue, with the verdicts and themes of now."""
    if not _is_cached(store):
        return Overview.of(load_analysis(store, load))
    state = str(store.path), store.manifest.by, themes_version(store), line_counts(store)
    stored = Cache(cache_folder(), store.path).arrays(_overview, state, store=store, load=load)
    return _JSON.validate_json(stored["json"].tobytes())


def prepare_overview(store: AuditFolder) -> None:
    """Has the overview ready for the first person who opens a finished audit."""
    kept: dict[Any, Any] = {}

    def load(read: Callable[..., Any], *arguments: Any, **loaded: Any) -> Any:
        if read not in kept:
            kept[read] = read(store, *arguments, **loaded)
        return kept[read]

    if _is_cached(store):
        gc.collect()  # The finished job's tables refer to each other.
        give_back_memory()
        load_overview(store, load)


def _is_cached(store: AuditFolder) -> bool:
    is_own = store.writable and store.run == store.manifest.run
    return is_own and store.reading.usable_rows >= LARGE


def _overview(state: object, store: AuditFolder, load: Load) -> Arrays:
    text = _JSON.dump_json(Overview.of(load_analysis(store, load)))
    return {"json": np.frombuffer(text, np.uint8)}
