"""The stage that draws the maps, and UMAP's compilation, which nothing else waits for.

numba takes about two minutes to compile UMAP, once for an installation. Until it has, an audit
only sets that going, and leaves its maps out. They are then drawn behind the dashboard's job, or
when they are asked for.
"""

import os
import subprocess
import sys
import threading
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from filelock import FileLock, Timeout

from starlint.core.analysis.map_views import main_themes
from starlint.core.analysis.reviews import is_complaint
from starlint.core.home import cache_folder
from starlint.core.map.layout import compile_umap, lay_out, place, turned, with_themes
from starlint.core.models.runtime import Runtime
from starlint.core.progress import Progress
from starlint.core.settings import Settings
from starlint.core.store.activations import encoded_reviews, frozen_activations
from starlint.core.store.attacks import attack_outcomes
from starlint.core.store.folder import AuditFolder
from starlint.core.store.keys import digest
from starlint.core.store.maps import (
    ATTACK_KEYS,
    BY_SUBJECT,
    TUNED,
    attacks_to_place,
    possible_views,
    themes_digest,
    view_result,
)
from starlint.core.store.results import ACTIVATIONS, MAP, PLACED_ATTACKS, SCORES, SUBJECTS
from starlint.core.verdicts.themes import shown_themes

from .stage import Job, Stage, Workload, has_model, stage

MAPS_VARIABLE, ON_REQUEST = "STARLINT_MAPS", "on-request"
MOST_POINTS = 50_000  # More make a browser slow to hover and select.
MOST_LAYER_POINTS = 20_000  # Each layer has a map of its own, and two sides show as well in fewer.
_LOADING_SECONDS = 5
_POINTS_PER_SECOND = 1200
_USUAL_LAYERS = 4
_COMPILE = f"from {__name__} import _compile_when_idle; _compile_when_idle()"


def is_automatic() -> bool:
    """Whether maps are drawn without being asked for."""
    return os.environ.get(MAPS_VARIABLE) != ON_REQUEST


def is_compiled() -> bool:
    """Whether numba's cache holds this installation's UMAP."""
    return _compiled_mark().exists()


def compile_apart() -> None:
    """Has another process compile UMAP, if none has, and waits for it."""
    if not is_compiled():
        # If it fails, so does the job that draws, and that reports why.
        quiet = subprocess.DEVNULL
        command = [sys.executable, "-P", "-c", _COMPILE]
        subprocess.run(command, stdin=quiet, stdout=quiet, stderr=quiet)


@Stage
def begin_compiling(job: Job, progress: Progress) -> None:
    """Sets UMAP's compilation going, unless it is done or under way. It may outlast the job."""
    if is_automatic() and not is_compiled():
        with suppress(Timeout, OSError), _compiling().acquire(blocking=False):
            threading.Thread(target=compile_apart, daemon=True).start()


def _seconds(work: Workload, settings: Settings) -> float:
    layers = _USUAL_LAYERS * has_model(work, settings) * min(work.reviews, MOST_LAYER_POINTS)
    return _LOADING_SECONDS + (min(work.reviews, MOST_POINTS) + layers) / _POINTS_PER_SECOND


@stage("map", "Drawing the maps", _seconds, lambda *_: is_automatic() and is_compiled())
def draw_maps(job: Job, progress: Progress) -> None:
    """Draws every view that the audit has vectors for, and places the successful attacks."""
    audit, cache, seed = job.audit, job.runtime.cache, job.audit.settings.seed
    if not (views := possible_views(audit)):
        return
    _compile()
    queue = audit.results.read(SCORES).join(job.reviews.table["rating"]).sort_index()
    for done, view in enumerate(views, start=1):
        if view == BY_SUBJECT:
            (reviews, vectors), praise = _subjects(audit, queue), None
        else:
            reviews = _sampled(queue.loc[encoded_reviews(audit), "suspect"], seed)
            vectors = _activations(audit, view, reviews)
            praise = queue.loc[reviews, "lean"].fillna(0).to_numpy() * audit.scale.direction
        places = turned(cache.arrays(lay_out, vectors, seed)["points"], praise)
        points = pd.DataFrame(places, reviews, ["x", "y"])
        points.attrs = {"method": "UMAP", "themes": themes_digest(audit)}
        audit.results.write(view_result(view), points)
        progress(done / (len(views) + 1))
    _place_attacks(job.runtime, audit)


def update_maps(runtime: Runtime, audit: AuditFolder) -> None:
    """Places an `audit`'s new attacks on its map, unless that would mean a wait for numba."""
    if is_automatic() and is_compiled():
        _place_attacks(runtime, audit)


def _place_attacks(runtime: Runtime, audit: AuditFolder) -> None:
    if (points := audit.results.find(MAP)) is None:
        return
    if (broken := attacks_to_place(attack_outcomes(audit), points.index)) is not None:
        new, mapped = np.vstack(broken["activations"]), _activations(audit, TUNED, points.index)
        placed = runtime.cache.arrays(place, new, mapped, points.to_numpy(), audit.settings.seed)
        x, y = placed["points"].T
        audit.results.write(PLACED_ATTACKS, broken[ATTACK_KEYS].assign(x=x, y=y))


def _subjects(audit: AuditFolder, queue: pd.DataFrame) -> tuple[pd.Index, np.ndarray]:
    """Without the themes' encoder, the untuned model's last layer stands in."""
    if (stored := audit.results.find(SUBJECTS)) is not None:
        known = pd.DataFrame(stored["vectors"], stored["reviews"])
    else:
        known = pd.DataFrame(frozen_activations(audit), encoded_reviews(audit))
    # Reviews without words have no subject, and share one place.
    among = queue if len(queue) <= MOST_POINTS else queue[queue.index.isin(known.index)]
    reviews = _sampled(among["suspect"], audit.settings.seed, MOST_POINTS)
    lines = shown_themes(audit).lines(reviews)
    themes = main_themes(lines, is_complaint(queue, audit.scale))["theme"]
    numbers = pd.factorize(themes.reindex(reviews))[0]
    return reviews, with_themes(known.reindex(reviews).fillna(0).to_numpy(), numbers)


def _activations(audit: AuditFolder, view: str, reviews: pd.Index) -> np.ndarray:
    return audit.results.array(ACTIVATIONS, view)[encoded_reviews(audit).get_indexer(reviews)]


def _sampled(suspect: pd.Series, seed: int, most: int = MOST_LAYER_POINTS) -> pd.Index:
    """The suspects and a random sample of the others, up to `most` in all."""
    shuffled = suspect.sample(frac=1, random_state=seed)
    # However many suspects there are, they need ordinary reviews to stand out against.
    first = shuffled & (shuffled.cumsum() <= most // 2)
    return first.sort_values(ascending=False, kind="stable").index[:most].sort_values()


def _compiled_mark() -> Path:
    """A file in numba's cache, which numba would keep inside the installation unless told."""
    folder = Path(os.environ.setdefault("NUMBA_CACHE_DIR", str(cache_folder() / "numba")))
    # numba compiles again whenever one of these files is installed anew.
    sources = [spec.origin for spec in map(find_spec, ("umap", "numba")) if spec and spec.origin]
    return folder / f"umap-{digest([(path, Path(path).stat().st_mtime) for path in sources])[:16]}"


def _compiling() -> FileLock:
    (mark := _compiled_mark()).parent.mkdir(parents=True, exist_ok=True)
    return FileLock(mark.with_suffix(".lock"))


def _compile() -> None:
    if not is_compiled():
        with _compiling():
            if not is_compiled():
                compile_umap()
                _compiled_mark().touch()


def _compile_when_idle() -> None:
    with suppress(psutil.Error):
        psutil.Process().nice(getattr(psutil, "IDLE_PRIORITY_CLASS", 19))
    _compile()
