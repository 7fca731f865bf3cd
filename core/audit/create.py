"""Sets an audit up, in one way for Python, the command and Upload."""

import os
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.export.spreadsheet import skipped_rows
from starlint.core.home import choices_folder
from starlint.core.jobs import shards
from starlint.core.jobs.preparation import prepare_audit
from starlint.core.jobs.stage import Workload
from starlint.core.models.devices import check_device
from starlint.core.models.languages import sampled_languages, with_encoder
from starlint.core.models.sampling import MIN_TEXTS, MIN_TEXTS_PER_SIDE, MOST_ENCODED
from starlint.core.progress import machine_pace
from starlint.core.ranking.readers import OwnReader, name_of_judge
from starlint.core.reviews import Choices, Column, ColumnsError, Export, ParseReport, read_export
from starlint.core.reviews import choices as memory
from starlint.core.reviews.formats import ENCODINGS
from starlint.core.reviews.names import shown
from starlint.core.reviews.rating_column import MOST_ANSWERS
from starlint.core.reviews.records import Reviews
from starlint.core.settings import AUTOMATIC, STAR_MODEL, Settings
from starlint.core.store.folder import FINDINGS_FILE, QUEUE_FILE
from starlint.core.store.sources import write_index
from starlint.core.store.status import duration
from starlint.core.store.uploads import SAMPLE, read_uploads
from starlint.core.verdicts.log import standing_verdicts

from . import Audit
from .base import AnyPath

__all__ = [
    "ENCODINGS",
    "FINDINGS_FILE",
    "QUEUE_FILE",
    "SAMPLE",
    "Choices",
    "Column",
    "ColumnsError",
    "NewAudit",
    "ParseReport",
    "audit",
    "audit_in_shards",
    "column_name",
    "replaces_results",
    "stored_counts",
]


class NewAudit:
    """An export that has been read, and what auditing it would take. `set_up` makes its audit."""

    def __init__(self, export: Export, index: pd.Index | None = None) -> None:
        self._export, self._index, self.reading = export, index, export.reading

    @classmethod
    def read(
        cls,
        source: AnyPath | Sequence[AnyPath] | pd.DataFrame,
        choices: Choices,
        forget: bool = False,
    ) -> Self:
        """Reads an export, with the corrections that are remembered for its columns.

        Args:
            source: A file, several files of one layout, or a frame.
            choices: What the user overrides.
            forget: Forgets the remembered corrections instead.
        """
        remembered = None if forget else choices_folder()
        if isinstance(source, pd.DataFrame):
            given, index = source, source.index
        else:
            paths = [source] if isinstance(source, str | os.PathLike) else source
            given, index = [Path(path).expanduser() for path in paths], None
        try:
            new = cls(read_export(given, choices, remembered), index)
        except ColumnsError as error:
            if forget:
                memory.forget(error.columns, choices_folder())
            raise
        if forget:
            new.forget()
        return new

    @classmethod
    def of_uploads(cls, uploads: Sequence[tuple[str, bytes]], choices: Choices) -> Self:
        """Reads `uploads`, each a name and its bytes, with the user's `choices`."""
        return cls(read_uploads(uploads, choices))

    def remember(self, choices: Choices) -> None:
        """Keeps the `choices` for the next file with these columns."""
        memory.remember(choices, self.reading.columns, choices_folder(), self.reading.files[0])

    def forget(self) -> None:
        """Forgets the choices that are kept for files with these columns."""
        memory.forget(self.reading.columns, choices_folder())

    @cached_property
    def reviews(self) -> pd.DataFrame:
        """The records that would be audited."""
        return self._export.records[self._export.records["skipped"] == ""]

    @property
    def skipped(self) -> pd.DataFrame:
        """The other rows, each with its reason."""
        return skipped_rows(self._export.records)

    def answers(self, column: Column) -> list[str]:
        """The different cells of `column`, if they are few enough to be put in order as ratings."""
        if str(column) not in self._export.original:
            return []
        answers = list(filter(None, self._export.original[str(column)].str.strip().unique()))
        return answers if len(answers) <= MOST_ANSWERS + 1 else []

    @property
    def usual_effort(self) -> str:
        """Quick for a large file, where standard is too long a wait to get without choosing it."""
        return Settings().effort if self._work.reviews <= MOST_ENCODED else "quick"

    @property
    def tuning_needs(self) -> str | None:
        """What tuning a model needs, if these reviews lack it."""
        needs = f"{MIN_TEXTS} different texts, {MIN_TEXTS_PER_SIDE} on each side of the scale"
        return None if self._work.trainable else needs

    def time(self, settings: Settings) -> str:
        """How long an audit with these `settings` takes on this machine, in words."""
        from starlint.core.jobs import plan  # It imports the whole pipeline.

        settings = with_encoder(settings, lambda: self._languages)
        return duration(plan.expected_seconds(self._work, settings, machine_pace()))

    def downloads(self, settings: Settings) -> dict[str, int]:
        """The megabytes of each model that an audit with these `settings` must first download."""
        from starlint.core.jobs import plan  # It imports the whole pipeline.

        settings = with_encoder(settings, lambda: self._languages)
        return plan.downloads(self._work, settings, self._languages)

    def set_up(
        self,
        settings: Settings,
        out: AnyPath | None = None,
        *,
        after: AnyPath | None = None,
        id_column: Column | None = None,
        by: Column | Sequence[Column] = (),
        owner: str | None = None,
        device: str | None = None,
        themes: AnyPath | None = None,
    ) -> Audit:
        """Makes the audit's folder, or plans another run of the audit there. Nothing is run.

        Args:
            settings: The effort and the models.
            out: The folder, or None for a new one among the dashboard's.
            after: The folder of an audit to follow.
            id_column: The column of the reviews' ids, or None to find it.
            by: Columns to group by.
            owner: The address of whoever starts it on a shared dashboard.
            device: What it will run on. One that does not work is refused before anything is made.
            themes: A CSV file of the themes to count.
        """
        check_device(device)
        folder, earlier, listed = (Path(path) if path else None for path in (out, after, themes))
        groupings = [by] if isinstance(by, str | int) else by
        store = prepare_audit(
            folder, self._export, settings, earlier, id_column, groupings, owner, listed
        )
        if self._index is not None:
            write_index(store, self._index)
        return Audit(store.path)

    @cached_property
    def _work(self) -> Workload:
        return Workload.of(Reviews(self.reviews, self.reading.scale))

    @cached_property
    def _languages(self) -> pd.Series:
        return sampled_languages(self.reviews["model_text"])


def replaces_results(audit: Audit) -> bool:
    """Whether the next run of `audit` will replace results that other settings gave."""
    return audit._store.manifest.rerun is not None


def stored_counts(audit: Audit) -> tuple[int | None, int | None]:
    """An earlier audit's suspects and verdicts. Either is None if it is not there to be read."""
    suspects = (audit._store.summary() or {}).get("suspects")
    try:
        return suspects, len(standing_verdicts(audit._store))
    except StarlintError:
        return suspects, None


def column_name(column: Column | None) -> str:
    """A column as people see it named. One without a header has a letter."""
    return "(none)" if column is None or column == "" else shown(column)


def audit(
    path_or_frame: AnyPath | Sequence[AnyPath] | pd.DataFrame,
    out: AnyPath | None = None,
    *,
    text: Column | Sequence[Column] | None = None,
    rating: Column | None = None,
    scale: tuple[float, float] | None = None,
    product: Column | None = None,
    date: Column | None = None,
    author: Column | None = None,
    day_first: bool | None = None,
    effort: str = "standard",
    model: AnyPath = AUTOMATIC,
    as_is: bool = False,
    star_model: AnyPath = STAR_MODEL,
    layer: int | None = None,
    seed: int = 0,
    after: AnyPath | None = None,
    encoding: str | None = None,
    rating_order: Sequence[str] | None = None,
    split: Column | None = None,
    device: str | None = None,
    id: Column | None = None,
    judge: AnyPath | OwnReader = AUTOMATIC,
    predictions: str | None = None,
    by: Column | Sequence[Column] = (),
    themes: AnyPath | None = None,
) -> Audit:
    """Audits a file, several files of one layout, or a frame; or resumes the audit in `out`.

    Columns and the scale are found by themselves unless given. A column is its name or, in a file
    without a header, its position from 0.

    Args:
        path_or_frame: The export.
        out: The audit's folder. Without it, the audit goes among the dashboard's.
        text: The column or columns of the text, with its title.
        rating: The column of the ratings.
        scale: The lowest and the highest rating.
        product: The column of what is reviewed; "" for none.
        date: The column of the dates; "" for none.
        author: The column of the authors; "" for none.
        day_first: Whether 01/02 is the first of February.
        effort: "quick", "standard" or "thorough".
        model: The encoder to tune: a name on Hugging Face, or a folder.
        as_is: Whether `model` is your own classifier, to be audited without tuning.
        star_model: A classifier that reads the suspects beside the judge.
        layer: The layer to score and map, counted from 1. The last by default.
        seed: Decides the folds, samples and typos.
        after: The folder of an earlier audit that this one follows.
        encoding: That of a text file, such as "windows-1251".
        rating_order: The ratings' words, from the worst to the best.
        split: The column that says which reviews are for training and which for testing.
        device: "cpu", "cuda", "cuda:N", "mps" or "xpu". A GPU that works by default.
        id: The column of the reviews' own ids; "" for none.
        judge: What reads the suspects: a name, a folder, a server's address or your own reader.
        predictions: The column of the ratings that your own model predicts.
        by: Columns to group the reviews by.
        themes: A CSV file of the themes to count, each with a `name` and a `description`.

    Raises:
        StarlintError: For anything that the caller can mend.
    """
    name, own_reader = name_of_judge(judge)
    models = os.fspath(model), os.fspath(star_model)
    settings = Settings(effort, *models, layer, seed, as_is, split, name, predictions)
    columns = {"text": text, "rating": rating, "product": product, "date": date, "author": author}
    choices = Choices.of(
        **columns, scale=scale, day_first=day_first, encoding=encoding, rating_order=rating_order
    )
    new = NewAudit.read(path_or_frame, choices)
    made = new.set_up(settings, out, after=after, id_column=id, by=by, device=device, themes=themes)
    if isinstance(path_or_frame, pd.DataFrame):
        made._frame = path_or_frame.copy(deep=False)
    made._run(own_reader=own_reader, device=device)
    return made


def audit_in_shards(
    paths: Sequence[Path],
    out: Path,
    choices: Choices,
    settings: Settings,
    ray: str | None,
    device: str | None,
    watch: Callable[[int, int], None],
) -> tuple[dict[str, Any], Path, Path]:
    """Audits more reviews than one audit holds.

    Args:
        paths: Files of one layout.
        out: A folder for all the audits.
        choices: What the user overrides.
        settings: The effort and the models.
        ray: The address of a cluster that audits the shards, or None for this machine.
        device: What the models run on.
        watch: Is told how many shards are done, and how many there are.

    Returns:
        The totals, the file of the suspects, and the file of each shard's counts.
    """
    if not ray:
        check_device(device)
    totals = shards.audit_shards(paths, out, choices, settings, ray, device, watch)
    return totals, out / shards.SUSPECTS_FILE, out / shards.TOTALS_FILE
