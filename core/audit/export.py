"""The part of `Audit` that hands files back: the report, and scored or cleaned copies."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.export import copies
from starlint.core.export.cleaning import (
    MASK,
    Cleaned,
    Cleaning,
    Trusted,
    clean_table,
    confirmed_corrections,
    describe,
)
from starlint.core.export.copies import AuditedExport, Copy
from starlint.core.export.evaluation import CleaningEvaluation
from starlint.core.export.formats import MOST_ROWS, TABLES, table_file
from starlint.core.findings.personal_data import PERSONAL_DATA
from starlint.core.jobs import runner
from starlint.core.jobs.audited import audited_model
from starlint.core.jobs.cleaning import evaluate_on_audit, plan_cleaning
from starlint.core.jobs.hardening import hardened_model
from starlint.core.jobs.model_export import export_model
from starlint.core.jobs.outputs import publish_summary
from starlint.core.store import saving, sources
from starlint.core.store.attacks import is_hardened
from starlint.core.store.findings import load_findings
from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import PROOF, SCORES
from starlint.core.verdicts.log import MISMATCH, RIGHT, current_verdicts

from .answers import report_html
from .base import AnyPath, AuditBase

__all__ = ["MOST_ROWS", "TABLES", "Cleaning", "CleaningEvaluation", "Copy", "ExportPart"]


@dataclass(frozen=True)
class CopyOptions:
    """Which copies of the export can be made, with the verdicts as they stand."""

    stem: str
    """The start of a download's name."""
    confirmed: int
    """How many ratings a cleaned copy corrects."""
    own_suffix: str
    can_edit: bool
    """Whether there is a cleaned copy in the export's own format."""
    can_be_exact: bool
    notes: tuple[str, ...]
    """What to know of those two copies, or why they failed."""
    why_never_exact: str | None
    formula_note: str | None
    """What a converted table loses of a workbook's formulas."""
    fits_excel: bool


@dataclass(frozen=True)
class CleaningPlan:
    """What a cleaning would change."""

    sentence: str
    changes_anything: bool
    can_be_evaluated: bool
    """Whether it drops or relabels a review. Masks alone teach a classifier nothing."""


class ExportPart(AuditBase):
    @property
    def scores(self) -> pd.DataFrame:
        """A line for each row of the input, on its index and with its own words for ratings."""
        found = load_findings(store := self._ranked)
        reviews = found.findings.groupby("kind")["review"].agg(list)
        flagged = {kind: reviews.get(kind, []) for kind in found.checks["kind"] if kind != MISMATCH}
        export, scores = _audited_export(store, self._frame), store.results.read(SCORES)
        return copies.scores_frame(export, store.scale, scores, current_verdicts(store), flagged)

    def report(
        self,
        out: AnyPath,
        *,
        cleaned: bool = False,
        exact: bool = False,
        authors: bool = False,
        force: bool = False,
    ) -> Path:
        """Writes the report, or the export with scores and verdicts added. Returns the path.

        Args:
            out: A file that ends in `.html` for the report, or in a table's suffix.
            cleaned: Corrects the confirmed mismatches, and adds nothing.
            exact: A cleaned copy with the export's own bytes, but for the corrections.
            authors: Names the reviews' authors in the report.
            force: Replaces a file that is not starlint's own earlier output of the same kind.
        """
        store, path = self._store, Path(out).expanduser()
        kind = _output_kind(path, cleaned or exact)
        saving.check_target(store, path, kind, force)
        if kind == saving.CORRECTED:
            copy = self.cleaned_copy(path.suffix.lower(), exact)
        elif kind == saving.SCORED:
            copy = self.scored_copy(path.suffix.lower())
        else:
            copy = Copy(report_html(store, authors).encode())
        saving.save(path, copy.content, kind)
        for note in copy.notes:
            self._tell(note)
        publish_summary(store)
        return path

    def clean(
        self, drop: str | Sequence[str] = (), *, relabel: Trusted = None, mask: Trusted = None
    ) -> Cleaned:
        """Returns a cleaned copy of the input, and the log of what changed and why.

        What people confirmed is corrected, masked or dropped.

        Args:
            drop: The kinds of finding to drop without a verdict.
            relabel: True gives unread suspects their suggested rating too. False relabels none.
                It also takes the kinds "mismatch" and "neutral_mismatch".
            mask: True masks personal data in every column. False masks none.
        """
        export = _audited_export(store := self._ranked, self._frame)
        plan = _plan(store, Cleaning.of(drop, relabel, mask))
        return clean_table(copies.python_table(export), export.records, export.reading, *plan)

    def export_model(self, out: AnyPath, *, hardened: bool = False) -> Path:
        """Writes the tuned model as a folder that `transformers` loads, and returns its path.

        Args:
            out: A new or empty folder, or one that holds an earlier export.
            hardened: Write the copy that is hardened against typos. It is made if there is none.
        """
        self._require_model()
        if hardened and not is_hardened(self._store):
            self._run("harden")
        with runner.runtime_for(self._store) as runtime:
            model = (hardened_model if hardened else audited_model)(runtime, self._store)
            export_model(self._store, model, folder := Path(out).expanduser())
        return folder

    def did_it_help(
        self, drop: str | Sequence[str] = (), *, relabel: Trusted = None, mask: Trusted = None
    ) -> CleaningEvaluation:
        """Tests whether `clean`, with the same arguments, gives a better classifier."""
        return evaluate_on_audit(self._ranked, Cleaning.of(drop, relabel, mask))

    def last_cleaning_evaluation(self) -> tuple[Cleaning, CleaningEvaluation] | None:
        """The cleaning that the dashboard last tested, and how it did."""
        if (stored := self._result(PROOF)) is None:
            return None
        return Cleaning.of(**stored["asked"]), CleaningEvaluation(**stored["proof"])

    def cleaning_plan(self, cleaning: Cleaning, *, search: bool = False) -> CleaningPlan:
        """What `cleaning` would change. With `search`, its masks in other columns count too."""
        changes = plan_cleaning(self._ranked, cleaning)
        if search and cleaning.mask:
            changes = self._load(_cleaning_log, cleaning, _digest(changes))
        only_masks = (changes["action"] == MASK).all()
        return CleaningPlan(describe(changes), not changes.empty, not only_masks)

    def copy_options(self) -> CopyOptions:
        """Which copies can be made. A button can't say why its file failed, so they are tried."""
        corrections = confirmed_corrections(current_verdicts(self._store))
        return self._load(_copy_options, _digest(corrections), *sources.source_names(self._store))

    def scored_copy(self, suffix: str) -> Copy:
        """The export with scores and verdicts added, with a `suffix` of the `TABLES`."""
        export = _audited_export(store := self._ranked, self._frame)
        scores, verdicts = store.results.read(SCORES), current_verdicts(store)
        return copies.scored_file(export, scores, verdicts, suffix)

    def cleaned_copy(self, suffix: str, exact: bool = False) -> Copy:
        """The export with its confirmed mismatches corrected.

        Args:
            suffix: The export's own gives its own file, edited. Any of the `TABLES` converts it.
            exact: Refuses a conversion, and adds no apostrophes against formulas.
        """
        export = _audited_export(store := self._store, self._frame)
        corrections = confirmed_corrections(current_verdicts(store))
        return copies.cleaned_copy(export, corrections, suffix, exact)

    def training_set(
        self, cleaning: Cleaning, suffix: str, exact: bool = False
    ) -> tuple[Copy, Copy]:
        """The cleaned table, and its log as a CSV file whose one note sums the changes up.

        Args:
            cleaning: What is acted on without a verdict.
            suffix: One of the `TABLES`.
            exact: Adds no apostrophes against formulas.
        """
        export = _audited_export(store := self._ranked)
        copy, log = copies.training_files(export, *_plan(store, cleaning), suffix, exact)
        return copy, Copy(table_file(log, ".csv")[0], (describe(log),))

    def write_training_set(
        self, out: Path, cleaning: Cleaning, *, exact: bool = False, force: bool = False
    ) -> tuple[str, Path]:
        """Writes a `training_set` and its log. Returns a sentence on them, and the log's path.

        Args:
            out: A file with a suffix of the `TABLES`.
            cleaning: What is acted on without a verdict.
            exact: Adds no apostrophes against formulas.
            force: Replaces files that are not starlint's own earlier outputs of the same kinds.
        """
        store = self._ranked
        if out.is_dir() or out.suffix.lower() not in TABLES:
            raise StarlintError(f"Can't write {out}. Name a file that ends in {', '.join(TABLES)}.")
        log_path = out.with_name(f"{out.stem}-changes.csv")
        saving.check_target(store, out, saving.TRAINING_SET, force)
        saving.check_target(store, log_path, saving.CHANGES, force)
        copy, log = self.training_set(cleaning, out.suffix.lower(), exact)
        saving.save(out, copy.content, saving.TRAINING_SET)
        saving.save(log_path, log.content, saving.CHANGES)
        for note in copy.notes:
            self._tell(note)
        return log.notes[0], log_path


def _audited_export(store: AuditFolder, frame: pd.DataFrame | None = None) -> AuditedExport:
    column = str(store.reading.rating_column)
    records = store.records(["file", "row", "rating", "skipped"])
    return AuditedExport(
        store.reading,
        records.assign(cell=store.original([column])[column]),
        sources.source_names(store),
        partial(sources.read_sources, store),
        store.original,
        frame,
        sources.read_index(store),
    )


def _plan(store: AuditFolder, cleaning: Cleaning) -> tuple[pd.DataFrame, pd.Index | None]:
    """The `changes` and `false_alarms` that `clean_table` takes."""
    verdicts = current_verdicts(store, PERSONAL_DATA.name)
    false_alarms = verdicts.index[verdicts["verdict"] == RIGHT] if cleaning.mask else None
    return plan_cleaning(store, cleaning), false_alarms


def _digest(changes: pd.DataFrame) -> int:
    """Changes with the verdicts. As an argument of `_load`, it ends what was kept before them."""
    return int(pd.util.hash_pandas_object(changes).sum())


def _cleaning_log(store: AuditFolder, cleaning: Cleaning, _version: int) -> pd.DataFrame:
    export = _audited_export(store)
    table = copies.stored_table(export).frame
    return clean_table(table, export.records, export.reading, *_plan(store, cleaning)).log


def _copy_options(store: AuditFolder, *_version: object) -> CopyOptions:
    export, corrections = _audited_export(store), confirmed_corrections(current_verdicts(store))
    why_never_exact, can_edit, can_be_exact = copies.why_not_exact(export), False, False
    notes: tuple[str, ...] = ()
    if len(corrections):
        can_edit, notes = copies.own_format_notes(export, corrections, exact=False)
        if not why_never_exact:
            can_be_exact, exact_notes = copies.own_format_notes(export, corrections, exact=True)
            notes = notes or exact_notes  # Both fail for the same reason.
    return CopyOptions(
        stem=re.sub(r"[^\w-]+", "-", Path(store.reading.files[0]).stem)[:60],
        confirmed=len(corrections),
        own_suffix=copies.own_suffix(export),
        can_edit=can_edit,
        can_be_exact=can_be_exact,
        notes=notes,
        why_never_exact=why_never_exact,
        formula_note=copies.formula_note(export),
        fits_excel=store.reading.rows <= MOST_ROWS,
    )


def _output_kind(out: Path, cleaned: bool) -> str:
    """What `Audit.report` writes at this path."""
    suffix = out.suffix.lower()
    is_page = suffix in (".html", ".htm")
    if out.is_dir() or not (is_page or suffix in TABLES or (cleaned and suffix)):
        raise StarlintError(
            f"Can't write {out}. Name a file that ends in .html, {', '.join(TABLES)}."
        )
    if cleaned and is_page:
        raise StarlintError("A cleaned copy is a table. End its name as the export's ends.")
    return saving.CORRECTED if cleaned else saving.REPORT if is_page else saving.SCORED
