"""The one object through which Python, the commands and the dashboard use an audit."""

import datetime
import os
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import pandas as pd

from starlint.core import jobs
from starlint.core.attacks.catalogue import (
    ENGINES,
    QUERIES,
    TYPO_RATE,
    AttackOptions,
    attack_named,
    require_typed_review,
    vectors_path,
)
from starlint.core.attacks.detection_results import (
    EVADER,
    EVASION_REVIEWS,
    Detection,
    DetectionOptions,
    read_detection,
)
from starlint.core.attacks.logs import read_log, submit_log
from starlint.core.attacks.outcomes import IMPORTED, attack_outcomes
from starlint.core.attacks.perturbations import TextFunction, function_perturbation
from starlint.core.attacks.probe_results import PROBE_ATTACK, Probe, read_probe
from starlint.core.attacks.rates import RATE_COLUMNS, rates_by_name, success_rates
from starlint.core.errors import StarlintError
from starlint.core.findings import themes
from starlint.core.findings.stage import findings_table
from starlint.core.judging import carry as carries
from starlint.core.judging.agreement import agreement
from starlint.core.judging.average import Average
from starlint.core.judging.causes import cause_title, offer_causes, offered_causes
from starlint.core.judging.cleaning import Cleaning, Trusted
from starlint.core.judging.estimate import Estimate, estimate_rate
from starlint.core.judging.proof import Proof, prove
from starlint.core.judging.rows import proposed_ratings, reviews_at, sample_rows
from starlint.core.judging.sample import plan_sample
from starlint.core.judging.verdicts import (
    MISMATCH,
    Source,
    current_verdicts,
    login_name,
    record,
    standing_verdicts,
    undo,
)
from starlint.core.models.devices import check_device
from starlint.core.models.quality import zero_shot_quality
from starlint.core.preparation import change_settings, prepare_audit
from starlint.core.ranking.readers import OwnReader, name_of_judge
from starlint.core.report import frames
from starlint.core.report.brief import Brief
from starlint.core.report.comparison import compare_audits, compare_periods
from starlint.core.report.downloads import readable_log
from starlint.core.report.groups import MONTH, grouping_named
from starlint.core.report.notebook import notebook_summary
from starlint.core.report.publish import current_summary, publish_summary
from starlint.core.report.queue import QUEUE_COLUMNS, skipped_rows
from starlint.core.report.summary import Analysis
from starlint.core.report.tables import model_table
from starlint.core.report.themes import theme_table, write_themes
from starlint.core.reviews import Choices, Column, read_export
from starlint.core.settings import AUTOMATIC, INSTRUCTION_MODEL, STAR_MODEL, Settings
from starlint.core.store import results
from starlint.core.store.database import holds_verdicts
from starlint.core.store.folder import AuditFolder
from starlint.core.store.home import choices_folder
from starlint.core.store.status import AUDIT, Status
from starlint.core.store.upkeep import delete_audit
from starlint.core.store.uploads import plain_address
from starlint.core.surprise.evaluation import FALSE_POSITIVE_RATE

if TYPE_CHECKING:
    from starlint.core.report.robustness import Robustness

AnyPath = str | os.PathLike[str]
_LONGEST_NAME = 120


class Audit:
    """An audit's results. Get one from `audit` or `open_audit`.

    Members with a leading underscore are for the commands and the dashboard, and may change.
    """

    _frame: pd.DataFrame | None = None
    """The frame that `audit` was given. Results on it keep its types."""

    def __init__(self, folder: AnyPath) -> None:
        self._path = AuditFolder(Path(folder)).path

    def __repr__(self) -> str:
        return f"Audit({str(self.folder)!r})"

    def _repr_html_(self) -> str:
        return notebook_summary(self._store)

    @property
    def folder(self) -> Path:
        return self._path

    @property
    def name(self) -> str:
        """What the dashboard and the report call it: the export's name, unless you set another."""
        return self._store.name

    @name.setter
    def name(self, name: str) -> None:
        self._store.update(name=" ".join(name.split())[:_LONGEST_NAME])

    @property
    def summary(self) -> dict[str, Any]:
        """What `summary.json` holds, with `expected` as the verdicts so far have corrected it."""
        return current_summary(self._ranked)

    @property
    def queue(self) -> pd.DataFrame:
        """Every usable review, most suspect first, with the columns of `queue.csv`."""
        queue = self._ranked.queue()
        assert queue is not None
        return queue[QUEUE_COLUMNS].reset_index(drop=True)

    @property
    def scores(self) -> pd.DataFrame:
        """A line for each row of the input, on its index and with its own words for ratings."""
        return frames.scores_table(store := self._ranked, frames.own_table(store, self._frame))

    @property
    def findings(self) -> pd.DataFrame:
        """A line for each review and kind of finding, with the columns of `findings.csv`."""
        return findings_table(self._ranked).reset_index(drop=True)

    @property
    def skipped(self) -> pd.DataFrame:
        """The rows that were not audited, each with its reason."""
        return skipped_rows(self._store.records())

    @property
    def verdicts(self) -> pd.DataFrame:
        """What people have said so far: a line for each judged review, with its file and row."""
        verdicts = current_verdicts(self._store)
        places = self._store.records().loc[verdicts.index, ["file", "row"]]
        return places.join(verdicts).reset_index(drop=True)

    @property
    def log(self) -> pd.DataFrame:
        """Every verdict ever given, on any kind of finding, newest first. Undone ones stay."""
        return readable_log(self._store)

    @property
    def agreement(self) -> pd.DataFrame:
        """For each pair of auditors: the reviews that `both` judged and `agreed` on, and kappa."""
        return agreement(standing_verdicts(self._store))

    @property
    def causes(self) -> list[str]:
        """The causes that the dashboard offers for a mismatch. You can set others."""
        return list(map(cause_title, offered_causes(self._store)))

    @causes.setter
    def causes(self, causes: Iterable[str]) -> None:
        offer_causes(self._store, [causes] if isinstance(causes, str) else causes)

    @property
    def estimate(self) -> Estimate | None:
        """The whole file's mismatch rate, or None until enough of the `sample` is judged."""
        return estimate_rate(self._store)

    def sample(self, size: int | None = None) -> pd.DataFrame:
        """The random sample behind `estimate`. A `size` draws it, or makes it longer."""
        if size is not None:
            plan_sample(self._store, size)
        return sample_rows(self._store)

    def judge(
        self,
        rows: int | Iterable[int],
        verdict: str,
        *,
        rating: float | None = None,
        cause: str = "",
        note: str = "",
        who: str | None = None,
        kind: str = MISMATCH,
        file: str | None = None,
        in_sample: bool = False,
    ) -> None:
        """Records "mismatch", "right" or "unclear" for these values of `row`.

        A mismatch without a `rating` gets the suggested one. For another `kind` of finding, say
        "confirmed" in its place. `in_sample` marks a verdict given from `sample()` alone.
        """
        store, source = self._ranked, _source(in_sample)
        reviews = reviews_at(store, rows, file, in_sample)
        propose = verdict == MISMATCH and rating is None
        ratings = proposed_ratings(store, reviews, in_sample) if propose else rating
        record(store, reviews, verdict, who or login_name(), ratings, cause, note, source, kind)
        publish_summary(store)

    def undo(self, *, who: str | None = None, in_sample: bool = False, carry: bool = False) -> int:
        """Takes back an auditor's last `judge` or, with `carry`, all that `after` brought.

        Returns how many reviews lost a verdict.
        """
        store = self._store
        if carry:
            count = carries.undo_carry(store)
        else:
            count = len(undo(store, who or login_name(), _source(in_sample), kind=None))
        publish_summary(store)
        return count

    @property
    def themes(self) -> pd.DataFrame:
        """What the complaints are about, with the columns of `themes.csv`."""
        return theme_table(store := self._ranked, store.reviews())

    def add_theme(self, description: str) -> None:
        """Adds a theme of your own, such as "the parcel never arrived", and finds its reviews."""
        self._run("themes", describe=description)

    def rename_theme(self, name: str, new_name: str | None) -> None:
        """Another theme's name merges the two, "" hides the theme, and None undoes its changes."""
        themes.rename(store := self._store, name, new_name)
        write_themes(store)

    @property
    def average(self) -> Average:
        """The average rating as published, and as the texts imply with a 95% interval."""
        return Analysis.of(self._store).average

    @property
    def brief(self) -> dict[str, Any]:
        """The report's first screen: the `finding`, its `quotes` and the `next_steps`."""
        return Brief(Analysis.of(self._store)).describe()

    @property
    def replies(self) -> pd.DataFrame:
        """Complaints and calls for help under good ratings, the pressing ones first."""
        return Analysis.of(self._store).replies.reset_index(drop=True)

    def groups(self, by: Column = MONTH) -> pd.DataFrame:
        """Averages and rates by any column or by "month", and which are beyond chance."""
        analysis = Analysis.of(self._store)
        return analysis.grouped_by(grouping_named(analysis.reading, by)).table

    def compare(self, earlier: "Audit | AnyPath | datetime.date | None" = None) -> dict[str, Any]:
        """What changed since an earlier audit or, within this one, since a date.

        Without either, the later half of the reviews is compared with the earlier half.
        """
        if earlier is None or isinstance(earlier, datetime.date):
            return compare_periods(self._store, earlier).describe()
        old = earlier if isinstance(earlier, Audit) else Audit(earlier)
        return compare_audits(old._store, self._store).describe()

    @property
    def attacks(self) -> pd.DataFrame:
        """How often each attack fooled the tuned model; empty if none was run."""
        outcomes = attack_outcomes(self._store)
        if outcomes is None:
            return pd.DataFrame(columns=RATE_COLUMNS)
        return success_rates(outcomes)[RATE_COLUMNS]

    @property
    def robustness(self) -> "Robustness | None":
        """What typos do to the model and to the queue; None if it has not been attacked."""
        from starlint.core.report.robustness import read_robustness  # It needs scikit-learn.

        return read_robustness(self._store)

    def attack(
        self,
        attack: str | TextFunction = "typos",
        *,
        reviews: int | None = None,
        successes: int | None = None,
        queries: int = QUERIES,
        rate: float = TYPO_RATE,
        vectors: AnyPath | None = None,
        engine: str = ENGINES[0],
        log: AnyPath | None = None,
    ) -> pd.DataFrame:
        """Runs a named attack or a function that changes a text, and returns its rates.

        With `log`, it checks the successes in that TextAttack log instead. A quick audit becomes
        a standard one first, as it has no model to attack.
        """
        path = vectors_path(vectors) if vectors else None
        options = AttackOptions(reviews, successes, queries, rate, path, engine)
        if log and (attack, options) != ("typos", AttackOptions()):
            raise StarlintError("A log is checked as it is. Give it without an attack or options.")
        return (self._import_log(Path(log)) if log else self._attack(attack, options))[RATE_COLUMNS]

    def attack_text(self, text: str, attack: str = PROBE_ATTACK) -> Probe:
        """Attacks a review of your own, and says what the model makes of it before and after."""
        require_typed_review(text)
        attack_named(attack)
        self._require_model()
        self._run("probe", text=text, attack=attack)
        return cast(Probe, read_probe(self._store))

    def detect(
        self,
        *,
        false_positive_rate: float = FALSE_POSITIVE_RATE,
        evade: str | None = None,
        attack: str = EVADER,
        reviews: int = EVASION_REVIEWS,
    ) -> Detection:
        """Tests every detector on the attacks that succeeded, unless that has been done.

        With `evade`, a detector's name, `attack` is first run blind to it and knowing it.
        """
        options = DetectionOptions(false_positive_rate, evade, attack, reviews)
        self._require_model()
        detection = read_detection(self._store)
        if evade or detection is None or not detection.is_current:
            self._run("detect", **asdict(options))
            detection = cast(Detection, read_detection(self._store))
        return detection.at(false_positive_rate)

    def table(self, name: str) -> pd.DataFrame:
        """One of the tuned model's: "map", "tuned_map", "predictions", "evidence" or "curves"."""
        return model_table(self._store, name)

    def zero_shot(
        self, model: AnyPath = INSTRUCTION_MODEL, *, endpoint: str | None = None
    ) -> dict[str, Any]:
        """Compares the audited model with one that is only asked. An `endpoint` is sent reviews."""
        self._require_model()
        self._run(
            "zero_shot", model=os.fspath(model), endpoint=endpoint and plain_address(endpoint)
        )
        return asdict(zero_shot_quality(self._store.results.read(results.ZERO_SHOT)))

    def report(
        self, out: AnyPath, *, cleaned: bool = False, exact: bool = False, authors: bool = False
    ) -> Path:
        """Writes the report (`.html`), or the export with scores and verdicts added.

        A `cleaned` copy has the confirmed mismatches corrected instead, and an `exact` one is the
        export's own bytes but for them.
        """
        # Plotly and the statistics take a second to import.
        from starlint.core.report.saving import save

        path = Path(out).expanduser()
        for note in save(self._store, path, cleaned, exact, authors):
            self._tell(note)
        publish_summary(self._store)
        return path

    def clean(
        self, drop: str | Sequence[str] = (), *, relabel: Trusted = None, mask: Trusted = None
    ) -> frames.Cleaned:
        """Returns a cleaned copy of the input, and the log of what changed and why.

        What people confirmed is corrected, masked or dropped. Without a verdict, the kinds in
        `drop` are dropped, suspects relabelled if `relabel`, and personal data masked if `mask`.
        """
        table = frames.own_table(store := self._ranked, self._frame)
        return frames.cleaned(store, table, Cleaning.of(drop, relabel, mask))

    def did_it_help(
        self, drop: str | Sequence[str] = (), *, relabel: Trusted = None, mask: Trusted = None
    ) -> Proof:
        """Tests whether `clean`, with the same arguments, gives a better classifier."""
        return prove(self._ranked, Cleaning.of(drop, relabel, mask))

    def delete(self, *, verdicts: bool = False) -> None:
        """Deletes the audit. One that holds verdicts or a drawn sample needs `verdicts`."""
        if not verdicts and holds_verdicts(self._store):
            raise StarlintError(
                f"{self.folder} holds verdicts or a drawn sample, which nothing can compute "
                "again. To delete them too, add --verdicts, or verdicts=True in Python."
            )
        delete_audit(self._store)

    @property
    def _store(self) -> AuditFolder:
        """Opened anew each time, as a rerun in another process may have replaced the results."""
        return AuditFolder(self._path)

    @property
    def _ranked(self) -> AuditFolder:
        if (store := self._store).summary() is None:
            raise StarlintError(
                f"The audit in {self.folder} has not finished its queue. Run it again to resume."
            )
        return store

    def _watch(self, status: Status) -> None:
        """Is told how far a job has come."""

    def _tell(self, note: str) -> None:
        warnings.warn(note, stacklevel=3)

    def _run(self, task: str = AUDIT, **options: Any) -> None:
        jobs.run(self._store, task, self._watch, **options)

    def _require_model(self) -> None:
        """A quick audit tunes nothing until it is asked for; it then becomes a standard one."""
        store = self._store
        left_out = (store.summary() or {}).get("left_out")
        if not (left_out or store.settings.budget.training_tokens):
            change_settings(store, replace(store.settings, effort="standard"))
            self._run()

    def _attack(self, attack: str | TextFunction, options: AttackOptions) -> pd.DataFrame:
        function = function_perturbation(attack) if callable(attack) else None
        name = function.attack if function else str(attack)
        if not function:
            attack_named(name)
        options.check_for(name)
        self._require_model()
        if function:  # Outside `jobs.run`, which stores a job's options to resume it.
            from starlint.core.attacks.stage import run_function

            (store := self._store).require_writable()
            with store.tasks.claim(), jobs.runtime_for(store) as runtime:
                run_function(runtime, store, function, options)
        else:
            self._run("attack", attack=name, **asdict(options))
        return rates_by_name(self._store.results.read(results.REQUESTED_ATTACKS.of(name)), [name])

    def _import_log(self, path: Path) -> pd.DataFrame:
        """Checks the successes in a TextAttack log on the audited model."""
        if not (path := path.expanduser()).is_file():
            raise StarlintError(f"There is no log at {path}. Check the path.")
        log = read_log(path.read_bytes(), path.stem)
        self._require_model()
        submit_log(store := self._store, log)
        self._run("attack", attack=IMPORTED)
        names = log["attack"].unique().tolist()
        checked = [store.results.read(results.IMPORTED_ATTACKS.of(name)) for name in names]
        return rates_by_name(pd.concat(checked, ignore_index=True), names)


def _source(in_sample: bool) -> Source:
    return "sample" if in_sample else "triage"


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
) -> Audit:
    """Audits a file, several files of one layout, or a frame; or resumes the audit in `out`.

    Without `out`, the audit goes among the dashboard's. Columns and the scale are found by
    themselves unless given. `after` is the folder of an earlier audit that this one follows.
    `split` is the column that says which reviews are for training and which for testing.
    `judge` is a name, a folder, a server's address or a reader of your own, and `predictions` the
    column with your own model's ratings. Raises `StarlintError` for anything that the caller can
    mend.
    """
    check_device(device)
    name, own_reader = name_of_judge(judge)
    models = os.fspath(model), os.fspath(star_model)
    settings = Settings(effort, *models, layer, seed, as_is, split, name, predictions)
    columns = {"text": text, "rating": rating, "product": product, "date": date, "author": author}
    choices = Choices.of(
        **columns, scale=scale, day_first=day_first, encoding=encoding, rating_order=rating_order
    )
    if isinstance(path_or_frame, str | os.PathLike):
        path_or_frame = [path_or_frame]
    source = (
        path_or_frame
        if isinstance(path_or_frame, pd.DataFrame)
        else [Path(path).expanduser() for path in path_or_frame]
    )
    export = read_export(source, choices, choices_folder())
    groupings = [by] if isinstance(by, str | int) else by
    store = prepare_audit(
        Path(out) if out else None, export, settings, Path(after) if after else None, id, groupings
    )
    finished = Audit(store.path)
    if isinstance(source, pd.DataFrame):
        frames.keep_index(store, source.index)
        finished._frame = source.copy(deep=False)
    jobs.run(store, own_reader=own_reader, device=device)
    return finished


def open_audit(folder: AnyPath) -> Audit:
    """Opens an audit that the command, the dashboard or `audit` made. Nothing is computed."""
    return Audit(folder)
