"""The part of `Audit` that answers an analyst's questions. It reads the tables that they need."""

import datetime
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from starlint.core.analysis.average import Average
from starlint.core.analysis.comparison import (
    Cohort,
    Comparison,
    compare_audits,
    compare_periods,
)
from starlint.core.analysis.groups import (
    MONTH,
    Grouping,
    grouping_named,
    possible_groupings,
)
from starlint.core.analysis.incidents import Status
from starlint.core.analysis.reviews import review_table
from starlint.core.analysis.summary import Analysis, CheckedFindings, clearest_mismatch
from starlint.core.analysis.themes import describe_themes
from starlint.core.analysis.timeline import PERIODS, Timeline
from starlint.core.errors import StarlintError
from starlint.core.export.spreadsheet import to_csv, with_columns
from starlint.core.findings.kinds import Search, kind_counts
from starlint.core.jobs.analysis import group_labels, kept_timeline, load_analysis
from starlint.core.jobs.overview import load_overview
from starlint.core.report import sentences
from starlint.core.report.brief import Brief, notebook_html
from starlint.core.report.claims import Claim, say, timeline_claims
from starlint.core.report.overview import Overview
from starlint.core.reviews import Column
from starlint.core.reviews.ids import match_reviews
from starlint.core.store.findings import load_findings
from starlint.core.store.folder import AuditFolder
from starlint.core.store.masked import masked_authors, masked_notes, with_masks
from starlint.core.store.origins import record_origins
from starlint.core.store.results import SCORES
from starlint.core.themes.theme import PRAISE
from starlint.core.verdicts import agreement as checked
from starlint.core.verdicts.carry import identified_reviews
from starlint.core.verdicts.log import MISMATCH, RIGHT, current_verdicts
from starlint.core.verdicts.themes import load_themes

from .base import AnyPath, AuditBase

__all__ = ["PERIODS", "Analysis", "AnswersPart", "CheckedFindings", "report_html"]
_PRINTED_INCIDENTS = 3


@dataclass(frozen=True)
class Example:
    """The one mismatch to show to someone who will see only one."""

    review: int
    label: str


class AnswersPart(AuditBase):
    def _repr_html_(self) -> str:
        store = self._store
        counts = _checked_findings(store, load_findings(store)).counts if store.summary() else None
        return notebook_html(store.name, store.reading, store.settings.effort, counts, self.notes)

    @property
    def average(self) -> Average:
        """The average rating as published, and as the texts imply with a 95% interval."""
        return self._analysis(self._ranked).average

    @property
    def brief(self) -> dict[str, Any]:
        """The report's first screen: the `finding`, its `quotes` and the `next_steps`."""
        return Brief(self._analysis(self._ranked)).describe()

    @property
    def incidents(self) -> pd.DataFrame:
        """What surged, when, and whether it is over, with the columns of `incidents.csv`."""
        return self.timeline().incident_table

    @property
    def claims(self) -> list[Claim]:
        """The conclusions on the average, the timeline and the groups, each with its evidence."""
        analysis = self._analysis(self._ranked)
        groups = [
            Claim("groups", sentences.grouping_sentence(g), g.table) for g in analysis.groupings
        ]
        average = Claim("average", say(analysis.average), analysis.average)
        return [average, *timeline_claims(analysis.timeline), *groups]

    def groups(self, by: Column = MONTH) -> pd.DataFrame:
        """Averages and rates for each group, and which are beyond chance.

        Args:
            by: Any column of the export, or "month".
        """
        return self.grouping(self._analysis(self._ranked), by).table

    def compare(self, earlier: AuditBase | AnyPath | datetime.date | None = None) -> dict[str, Any]:
        """Tell what changed, as `starlint compare --json` does.

        Args:
            earlier: An earlier audit, its folder, or the day that divides this audit. By default
                that is the day of its strongest change or, without one, the middle day.
        """
        return sentences.comparison_json(self.comparison(earlier))

    @property
    def notes(self) -> list[str]:
        """What the user should know of how the audit went."""
        return masked_notes(self._store)

    def analysis(self) -> Analysis | None:
        """The tables behind every answer, with the verdicts of now. None until there is a queue."""
        store = self._store
        return self._analysis(store) if store.results.has(SCORES) else None

    def timeline(self) -> Timeline:
        """The events of a ranked audit."""
        return kept_timeline(self._ranked, self._load)

    def overview(self) -> Overview | None:
        """What Summary opens with. None until there is a queue."""
        store = self._store
        return load_overview(store, self._load) if store.results.has(SCORES) else None

    def incident_lines(self) -> list[str]:
        """What the command prints of the incidents."""
        return [f"Incident: {say(each)}" for each in self.timeline().incidents[:_PRINTED_INCIDENTS]]

    def open_incidents(self) -> list[str]:
        """A sentence for each incident that is not shown to be over. A gate needs dates."""
        if not (timeline := self.timeline()).has_dates:
            raise StarlintError(
                "--fail-over incident: The reviews need dates of more than one day. Name their "
                "column with --date."
            )
        return [say(each) for each in timeline.incidents if each.status != Status.OVER]

    def checked_findings(self) -> CheckedFindings | None:
        """The findings of every kind with people's verdicts. None until the queue is final."""
        if self._store.summary() is None:
            return None
        records = partial(self._load, _all_records)
        return _checked_findings(self._store, self._load(load_findings), records)

    @property
    def possible_groupings(self) -> list[str]:
        """What the reviews can be grouped by, the usual columns first."""
        return possible_groupings(self._store.reading, self._store.manifest.by)

    def grouping(self, analysis: Analysis, by: Column) -> Grouping:
        """The reviews of an `analysis` grouped `by` a column or by "month"."""
        name = grouping_named(analysis.reading, by)
        return analysis.grouped(name, group_labels(self._store, name))

    def grouping_sentence(self, by: Column) -> str:
        """Which groups of this column stand out."""
        return sentences.grouping_sentence(self.grouping(self._analysis(self._ranked), by))

    def comparison(self, earlier: AuditBase | AnyPath | datetime.date | None = None) -> Comparison:
        """The numbers behind `compare`, which says what `earlier` may be."""
        store = self._ranked
        if earlier is None or isinstance(earlier, datetime.date):
            since = earlier or self.timeline().strongest_day
            return compare_periods(_cohort(store), store.records(["date"])["date"], since)
        old = (earlier if isinstance(earlier, AuditBase) else AuditBase(earlier))._ranked
        seen = match_reviews(identified_reviews(old), identified_reviews(store)).to_numpy()
        return compare_audits(_cohort(old), _cohort(store), seen)

    def comparable(self, other: AuditBase) -> str | None:
        """A title for another audit if this one can be compared with it, and else None."""
        store = other._store
        if store.path == self.folder or store.summary() is None:
            return None
        return f"{store.name} ({store.created:%d %b %Y, %H:%M})"

    def follows(self, other: AuditBase) -> bool:
        """Whether this audit was made as the successor of the other."""
        return self._store.after == other.folder

    def best_example(self) -> Example | None:
        """A confirmed mismatch, or else the suspect that the readers agree on most."""
        scores, verdicts = self._result(SCORES), current_verdicts(self._store)["verdict"]
        if scores is None or (review := clearest_mismatch(scores, verdicts)) is None:
            return None
        if verdicts.get(review) == MISMATCH:
            return Example(review, "A confirmed mismatch")
        return Example(review, "The suspect that the models agree on most")

    def report_html(self, authors: bool = False) -> str:
        """The report. Reviewers' names are in it only if `authors` says so."""
        from starlint.core.report.document import Report  # Plotly takes a second to import.

        store = self._ranked
        analysis, findings = self._analysis(store), self.checked_findings()
        assert findings
        return Report(
            name=store.name,
            created=store.created,
            settings=store.settings,
            analysis=analysis,
            findings=findings,
            praise=describe_themes(load_themes(store, analysis.reviews, PRAISE), analysis.reviews),
            comparison=self._usual_comparison(),
            all_groupings=bool(store.manifest.by),
            authors=masked_authors(store) if authors else None,
        ).html()

    def csv(self, table: pd.DataFrame) -> bytes:
        """A table as a CSV file that a spreadsheet opens safely."""
        return to_csv(table, for_excel=True)

    def with_own_columns(self, added: pd.DataFrame) -> bytes:
        """A CSV file of these reviews' rows in the export, followed by the columns of `added`."""
        return self.csv(with_columns(self._store.original(), added))

    def _analysis(self, store: AuditFolder) -> Analysis:
        return load_analysis(store, self._load)

    def _usual_comparison(self) -> Comparison | None:
        """With the audit that this one follows, or else between two of its own periods."""
        for earlier in dict.fromkeys([self._store.after, None]):
            with suppress(StarlintError):
                return self.comparison(earlier)
        return None


def report_html(store: AuditFolder, authors: bool = False) -> str:
    """`AnswersPart.report_html`, for the parts that hold only the folder."""
    return AnswersPart(store.path).report_html(authors)


def _all_records(store: AuditFolder) -> pd.DataFrame:
    return with_masks(store, store.records()).assign(author=masked_authors(store))


def _checked_findings(
    store: AuditFolder, found: Search, records: Callable[[], pd.DataFrame] = pd.DataFrame
) -> CheckedFindings:
    said = checked.with_verdicts(store, found.findings)
    counts = kind_counts(found).join(checked.verdict_counts(said))
    standing = Search(said[said["verdict"] != RIGHT], found.checks)
    return CheckedFindings(counts, standing, records)


def _cohort(store: AuditFolder) -> Cohort:
    reviews = review_table(store.shown_queue(), current_verdicts(store), store.scale)
    themes = load_themes(store, reviews[["rating", "date"]])
    ratings, origins = store.records(["rating"])["rating"].dropna(), record_origins(store)
    whole = Cohort(store.name, store.scale, reviews, ratings, origins, themes.names, themes.members)
    return whole.only(origins.index, whole.name)
