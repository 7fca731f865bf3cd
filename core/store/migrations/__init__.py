"""Brings an audit that an earlier release stored to today's format.

Each step replaces whole files, changes nothing when it is repeated, and leaves what the old format
can still read. The manifest is replaced last, so a migration that is cut short begins again.
"""

import shutil
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import numpy as np
import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.reviews.copies import copy_hashes
from starlint.core.store import files
from starlint.core.store.manifest import FORMAT_VERSION, Manifest, Run, write_manifest
from starlint.core.store.results import (
    DETECTION_ABOUT,
    IMPORTED_ATTACKS,
    PREDICTIONS,
    RESULTS,
    SCORES,
    SUMMARY,
    WEIGHTS,
    Result,
    Results,
)
from starlint.core.store.status import AUDIT, Status, Tasks

from .findings import add_findings, mask_findings
from .maps import keep_maps
from .themes import THEME_EDITS_FILE, convert_themes

Value = TypeVar("Value")
SUMMARY_FILE = "summary.json"
# What format 1 tested, without saying so.
_FIRST_DETECTORS = "combined layers rde rde-plain lsa dsa0 dsa1 dsa2 dsa3 softmax"

_copies: dict[tuple[Path, str, int], TemporaryDirectory[str]] = {}
_copying = threading.Lock()


def migrate(folder: Path, manifest: Manifest) -> Manifest:
    """Migrates the audit in `folder`, whose `manifest` is of an old format. Gives the new one."""
    for step in _STEPS[manifest.version - 1 :]:
        step(folder, manifest.run)
    manifest = replace(manifest, version=FORMAT_VERSION)
    write_manifest(folder, manifest)
    return manifest


def migrated_copy(folder: Path, manifest: Manifest) -> Path:
    """A temporary folder with the migrated results of an old audit that can't be written to.

    It is made once, and removed when this process ends.
    """
    run = manifest.run
    results = Results(folder / RESULTS / run.results)
    key = folder, repr(manifest), results.stamp()
    with _copying:
        if key not in _copies:
            copy = TemporaryDirectory(prefix="starlint-")
            Path(copy.name, RESULTS, run.results).mkdir(parents=True)
            beside = SUMMARY_FILE, THEME_EDITS_FILE, run.reviews_file, run.original_file
            for path in (*results.paths(), *(folder / name for name in beside)):
                with suppress(FileNotFoundError):
                    shutil.copyfile(path, copy.name / path.relative_to(folder))
            migrate(Path(copy.name), manifest)
            _copies[key] = copy
        return Path(_copies[key].name)


def _to_format_2(folder: Path, run: Run) -> None:
    """Format 1 had one status for all tasks, and its summary outside `results/`."""
    results = Results(folder / RESULTS)
    summary = {}
    with suppress(*files.DAMAGED, TypeError):  # The audit then counts as unfinished.
        summary = dict(files.read_json(folder / SUMMARY_FILE))
    if is_ranked := summary.keys() >= set(SUMMARY.fields.split()):
        results.write(SUMMARY, summary)
    tasks = Tasks(folder, results.path)
    last = tasks.read(AUDIT)
    if last.task != AUDIT or (last.state == "done" and not is_ranked):
        # The audit's last stage, where it tunes a model, is the attacks.
        finished = is_ranked and (not summary["held_out"] or "attacks" in summary["seconds"])
        tasks.write(last)
        tasks.write(Status("done" if finished else "interrupted"))


def _to_format_3(folder: Path, run: Run) -> None:
    """Format 2 let results stay as format 1 wrote them, so each is looked at."""
    results = Results(folder / RESULTS / run.results)

    def complete(result: Result[pd.DataFrame], column: str, values: Callable) -> None:
        if (table := _intact(results, result)) is not None and column not in table:
            results.write(result, table.assign(**{column: values(table)}))

    complete(SCORES, "unread", lambda scores: scores.filter(like="lean_").isna().all(axis=1))
    complete(PREDICTIONS, "sampled", lambda predictions: True)
    if (about := _intact(results, DETECTION_ABOUT)) and "detectors" not in about:
        results.write(DETECTION_ABOUT, about | {"detectors": np.array(_FIRST_DETECTORS.split())})
    for log in map(IMPORTED_ATTACKS.of, results.members(IMPORTED_ATTACKS)):
        # A log's lines are no reviews, and had negative numbers.
        if (lines := _intact(results, log)) is not None and lines["review"].notna().any():
            results.write(log, lines.assign(review=None).astype({"review": "Int64"}))
    if not run.settings.as_is:
        _complete_weights(results, folder / run.reviews_file)
    add_findings(results, run, folder)
    mask_findings(results)
    keep_maps(results)
    convert_themes(results, run, folder)


def _complete_weights(results: Results, reviews_file: Path) -> None:
    """Both formats tuned two models on texts cut to 128 tokens. Only the first is used now.

    Format 1 told by the predictions which texts it may have trained on.
    """
    if (weights := _intact(results, WEIGHTS.of(0))) is None:
        return
    if "trained_on" not in weights:
        texts = files.checked(files.read_table, reviews_file, ["model_text"])["model_text"]
        if (predictions := _intact(results, PREDICTIONS)) is not None:
            texts = texts.loc[predictions.index[~predictions["held_out"]]]
        weights["trained_on"] = copy_hashes(texts)
    results.write(WEIGHTS.of(0), weights | {"most_tokens": np.array(128)})


def _intact(results: Results, result: Result[Value]) -> Value | None:
    """None if the result is missing or damaged. Whoever needs a damaged one is told of it then."""
    with suppress(StarlintError):
        return results.read(result)
    return None


_STEPS = (_to_format_2, _to_format_3)
