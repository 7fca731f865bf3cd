"""Reads files that come from a browser, where a name is only a label and never a path."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from starlint.core.errors import StarlintError
from starlint.core.home import choices_folder
from starlint.core.reviews import Choices, ColumnsError, Export, Source, UnreadableFile, read_export

SAMPLE = Path(__file__).parents[2] / "sample_data" / "reviews.csv"
_LONGEST_NAME = 60


def read_uploads(uploads: Sequence[tuple[str, bytes]], choices: Choices) -> Export:
    """Reads each upload, a name and its bytes, as if it were a file. Nothing is written.

    An upload that can't be read, or that holds no reviews and does not fit the others, is left out
    with a note that says why. Files of reviews that don't fit each other are refused.
    """
    sources, notes = [Source(_label(name), contents) for name, contents in uploads], []
    while True:
        try:
            export = read_export(sources, choices, choices_folder())
        except StarlintError as error:
            faults = _faults(sources, choices, error)
            if len(faults) in (0, len(sources)):
                raise
            notes += [f"{sources[place].name} was left out. {why}" for place, why in faults.items()]
            sources = [source for place, source in enumerate(sources) if place not in faults]
        else:
            reading = replace(export.reading, notes=(*notes, *export.reading.notes))
            return replace(export, reading=reading)


def _faults(sources: list[Source], choices: Choices, error: StarlintError) -> dict[int, str]:
    """The places of the files that are to blame for `error`, each with what is wrong with it."""
    if isinstance(error, UnreadableFile):
        return {error.position: str(error)}
    faults = {}
    if len(sources) > 1 and not isinstance(error, ColumnsError):
        for place, source in enumerate(sources):
            try:
                read_export([source], choices, choices_folder())
            except StarlintError as own:
                faults[place] = str(own)
    return faults


def _label(name: str) -> str:
    return re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", name)[-_LONGEST_NAME:].strip(". ") or "upload"
