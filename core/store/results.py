"""The results that an audit can hold, and the folder that holds those of one run."""

import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Generic, Self, TypeVar

import numpy as np
import pandas as pd

from starlint.core.errors import StarlintError

from . import files

Value = TypeVar("Value")
RESULTS = "results"
_MEMBER = r"[a-z0-9_-]{1,40}"


@dataclass(frozen=True)
class Format(Generic[Value]):
    """How one type of result is kept in a file."""

    suffix: str
    read: Callable[[Path], Value]
    write: Callable[[Path, Value], None]


TABLE: Format[pd.DataFrame] = Format(".parquet", files.read_table, files.write_table)
ARRAYS: Format[files.Arrays] = Format(".npz", files.read_arrays, files.write_arrays)
DOCUMENT: Format[dict[str, Any]] = Format(".json", files.read_json, files.write_json)


@dataclass(frozen=True)
class Result(Generic[Value]):
    """Declares a result: its name on disk, its format, and the fields that it has at least."""

    name: str
    format: Format[Value]
    fields: str = ""
    """Columns or keys, with spaces between them."""
    members: str = ""
    """For a family of results, such as one for each attack: a pattern of its members' names."""

    def of(self, member: object) -> Self:
        """One member of a family. A user's name for it never goes into a path as it is."""
        name = str(member)
        if not re.fullmatch(_MEMBER, name):
            name = format(zlib.crc32(name.encode()), "08x")
        return replace(self, name=f"{self.name}-{name}", members="")

    def is_file(self, name: str) -> bool:
        member = f"-(?:{self.members})" if self.members else ""
        return bool(re.fullmatch(f"{self.name}{member}{re.escape(self.format.suffix)}", name))


_OUTCOME = "review words attacked_text attack typos succeeded high"

# docs/architecture.md says what each holds. A table about reviews is indexed by the review.
SUMMARY = Result("summary", DOCUMENT, "suspects backwards left_out notes models")
SCORES = Result(
    "scores", TABLE, "rank mismatch suspect suggested_rating lean unread dsa rde reason"
)
FINDINGS = Result("findings", TABLE, "review kind score group reason")
CHECKS = Result("checks", TABLE, "kind ran note")
EVIDENCE = Result("evidence", TABLE, "lean passages effects typo_leans")
TEXT_FACTS = Result("text_facts", TABLE, "copy words")
REPLY_REASONS = Result("reply_reasons", TABLE)
NEIGHBOURS = Result("neighbours", TABLE, "as_given as_proposed by_words")
WEIGHTS = Result("weights", ARRAYS, members="[01]")
CURVES = Result("curves", TABLE, "reviews_seen training_loss held_out_loss")
PREDICTIONS = Result("predictions", TABLE, "held_out given lean high frozen_lean")
ACTIVATIONS = Result("activations", ARRAYS)
ZERO_SHOT = Result("zero_shot", TABLE, "given high answer model")
PROOF = Result("proof", DOCUMENT, "asked proof")
LABEL_NOISE = Result("label_noise", TABLE)  # Nothing writes it now, but a deletion must know it.
THEMES = Result("theme_lines", TABLE, "review theme part passage score closeness")
THEME_LIST = Result("theme_list", DOCUMENT, "themes")
SUBJECTS = Result("subjects", ARRAYS, "reviews vectors")
# Only the migration reads these two, but a deletion must know them.
OLD_THEMES = Result("themes", TABLE)
OLD_THEME_VECTORS = Result("theme_vectors", ARRAYS)
MAP = Result("map", TABLE, "x y")
MAPS = Result("map", TABLE, "x y", members=r"subjects|(?:frozen|tuned)-\d+")
PLACED_ATTACKS = Result("placed_attacks", TABLE, "review attack attacked_text x y")
OFF_TOPIC = Result("off_topic", TABLE, "distance")
ATTACKS = Result("attack", TABLE, _OUTCOME, _MEMBER)
REQUESTED_ATTACKS = Result("requested", TABLE, _OUTCOME, _MEMBER)
LAST_ATTACK = Result("last_attack", TABLE, _OUTCOME)
IMPORTED_ATTACKS = Result("imported", TABLE, _OUTCOME, _MEMBER)
EVASIONS = Result("evasion", TABLE, f"{_OUTCOME} adaptive unnoticed detector", _MEMBER)
ALARMS = Result("alarms", TABLE, "attack review attacked_text")
SUSPECT_TYPOS = Result("suspect_typos", TABLE, "attacked_text mismatch")
HARDENED_WEIGHTS = Result("hardened_weights", ARRAYS)
HARDENED_ATTACKS = Result("hardened_attacks", TABLE, f"{_OUTCOME} hardened")
HARDENED_ACCURACY = Result("hardened_accuracy", TABLE, "before after")
PENDING_LOG = Result("attack_log", TABLE, "attack original_text")
LOG_COUNTS = Result("attack_log_counts", TABLE, "lines")
PROBE = Result("probe", TABLE, "text high lean dsa")
DETECTION_SCORES = Result("detection_scores", TABLE, "review attack typos source protocol")
DETECTION_AUCS = Result("detection_aucs", TABLE, "attack typos detector protocol auc")
DETECTION_ABOUT = Result("detection_about", ARRAYS, "attacks notes")

DECLARED: list[Result] = [value for value in list(globals().values()) if isinstance(value, Result)]


class MissingResult(StarlintError):
    """The stage that writes a result has not run."""


class Results:
    """One run's results on disk."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def has(self, result: Result) -> bool:
        return bool(self._paths(result))

    def read(self, result: Result[Value]) -> Value:
        if not self.has(result):
            raise MissingResult(
                f"This audit has no {result.name} yet. Run it again, and it goes on to the end."
            )
        return files.checked(result.format.read, self._path(result))

    def find(self, result: Result[Value]) -> Value | None:
        return self.read(result) if self.has(result) else None

    def read_all(self, family: Result[Value]) -> dict[str, Value]:
        """Each member of a family, by its name."""
        return {name: self.read(family.of(name)) for name in self.members(family)}

    def members(self, family: Result) -> list[str]:
        return [path.stem.removeprefix(f"{family.name}-") for path in self._paths(family)]

    def paths(self) -> list[Path]:
        """The files of the declared results that are there."""
        return [path for result in DECLARED for path in self._paths(result)]

    def array(self, result: Result[files.Arrays], key: str) -> np.ndarray:
        """One array, without reading the others."""
        return files.checked(files.read_arrays, self._path(result), key)[key]

    def array_keys(self, result: Result[files.Arrays]) -> list[str]:
        return files.checked(files.array_keys, self._path(result)) if self.has(result) else []

    def write(self, result: Result[Value], value: Value) -> None:
        if missing := set(result.fields.split()).difference(value):  # type: ignore[arg-type]
            raise ValueError(f"The result {result.name} lacks {', '.join(sorted(missing))}.")
        result.format.write(self._path(result), value)

    def stamp(self) -> int:
        """A number that changes whenever a result does."""
        return self.path.stat().st_mtime_ns if self.path.exists() else 0

    def remove(self) -> None:
        """Removes the declared results, and their folder if nothing else is in it."""
        for path in self.paths():
            path.unlink(missing_ok=True)
        files.remove_drafts(self.path)
        with suppress(OSError):
            self.path.rmdir()

    def _path(self, result: Result) -> Path:
        return self.path / f"{result.name}{result.format.suffix}"

    def _paths(self, result: Result) -> list[Path]:
        if not result.members:
            return [path] if (path := self._path(result)).exists() else []
        return sorted(path for path in self.path.glob("*-*") if result.is_file(path.name))
