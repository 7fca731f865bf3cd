"""What `import starlint` offers."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from starlint.core import jobs
from starlint.core.attacks.launch import RATE_COLUMNS, attack_audit
from starlint.core.attacks.outcomes import attack_outcomes
from starlint.core.attacks.rates import success_rates
from starlint.core.errors import StarlintError
from starlint.core.judging.verdicts import current_verdicts
from starlint.core.report.queue import QUEUE_COLUMNS, skipped_rows
from starlint.core.reviews import Choices, Column, read_export
from starlint.core.settings import AUTOMATIC, STAR_MODEL, Settings
from starlint.core.store.folder import AuditFolder
from starlint.core.store.home import choices_folder, new_audit_folder

AnyPath = str | os.PathLike[str]


class Audit:
    """An audit's results. Get one from `audit` or `open_audit`."""

    def __init__(self, folder: AnyPath) -> None:
        self._stored = AuditFolder(Path(folder))

    def __repr__(self) -> str:
        return f"Audit({str(self.folder)!r})"

    @property
    def folder(self) -> Path:
        return self._stored.path

    @property
    def summary(self) -> dict[str, Any]:
        """What `summary.json` holds."""
        summary = self._stored.summary()
        if summary is None:
            raise self._unfinished()
        return summary

    @property
    def queue(self) -> pd.DataFrame:
        """Every usable review, most suspect first, with the columns of `queue.csv`."""
        queue = self._stored.queue()
        if queue is None or self._stored.summary() is None:
            raise self._unfinished()
        return queue[QUEUE_COLUMNS].reset_index(drop=True)

    @property
    def skipped(self) -> pd.DataFrame:
        """The rows that were not audited, each with its reason."""
        return skipped_rows(self._stored.records())

    @property
    def attacks(self) -> pd.DataFrame:
        """How often each attack fooled the tuned model; empty if none was run."""
        outcomes = attack_outcomes(self._stored)
        if outcomes is None:
            return pd.DataFrame(columns=RATE_COLUMNS)
        return success_rates(outcomes)[RATE_COLUMNS]

    @property
    def verdicts(self) -> pd.DataFrame:
        """What people have said so far: a line for each judged review, with its file and row."""
        verdicts = current_verdicts(self._stored)
        places = self._stored.records().loc[verdicts.index, ["file", "row"]]
        return places.join(verdicts).reset_index(drop=True)

    def attack(
        self, attack: str | Callable[[str], str | list[str]], *, reviews: int | None = None
    ) -> pd.DataFrame:
        """Runs a named attack, or any function that changes a text, and returns its rates.

        A quick audit becomes a standard one first, as it has no model to attack.
        """
        rates = attack_audit(self._stored, attack, reviews=reviews)
        self._stored = AuditFolder(self.folder)
        return rates[RATE_COLUMNS]

    def _unfinished(self) -> StarlintError:
        return StarlintError(
            f"The audit in {self.folder} has not finished its queue. Run it again to resume."
        )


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
) -> Audit:
    """Audits a file, several files of one layout, or a frame; or resumes the audit in `out`.

    Without `out`, the audit goes among the dashboard's. Columns and the scale are found by
    themselves unless given. Raises `StarlintError` for anything that the caller can mend.
    """
    settings = Settings(effort, os.fspath(model), os.fspath(star_model), layer, seed, as_is)
    columns = (text,) if isinstance(text, str | int) else None if text is None else tuple(text)
    choices = Choices(columns, rating, scale, product, date, author, day_first)
    if isinstance(path_or_frame, str | os.PathLike):
        path_or_frame = [path_or_frame]
    source = (
        path_or_frame if isinstance(path_or_frame, pd.DataFrame) else [*map(Path, path_or_frame)]
    )
    export = read_export(source, choices, choices_folder())
    stored = AuditFolder.prepare(Path(out) if out else new_audit_folder(), export, settings)
    jobs.run(stored)
    return Audit(stored.path)


def open_audit(folder: AnyPath) -> Audit:
    """Opens an audit that the command, the dashboard or `audit` made. Nothing is computed."""
    return Audit(folder)
