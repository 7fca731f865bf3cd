"""The queue as Triage shows it: the lists that can be chosen, and each list's verdicts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd

from starlint.core.export.downloads import list_csv, queue_csv
from starlint.core.export.spreadsheet import to_csv
from starlint.core.findings.finding import Kind
from starlint.core.findings.kinds import KINDS
from starlint.core.report.cards import CardEvidence
from starlint.core.reviews import Scale
from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import EVIDENCE, NEIGHBOURS
from starlint.core.store.selections import Selection, find_selection
from starlint.core.store.shipped import is_shipped
from starlint.core.store.text_facts import text_facts
from starlint.core.verdicts.agreement import agreement
from starlint.core.verdicts.carry import Carry, last_carry, seen_before
from starlint.core.verdicts.log import MISMATCH, given_by, sample_verdicts, standing_verdicts
from starlint.core.verdicts.view import ANY, QueueView, in_order
from starlint.core.verdicts.worklist import (
    COMPLAINTS,
    PRAISE,
    SORTS,
    Filters,
    among,
    finding_list,
    worklist,
)

__all__ = [
    "ANY",
    "COMPLAINTS",
    "MISMATCH",
    "PRAISE",
    "Carry",
    "Filters",
    "Listing",
    "ReviewList",
    "Triage",
]

# One request measures this many cards: a few seconds' work for each task.
_MEASURED_ON_REQUEST = {"evidence": 30, "neighbours": 500}


@dataclass(frozen=True)
class Listing:
    """Which reviews are listed, and in which order."""

    kind: str
    sort: str
    verdict: str
    filters: Filters
    selection: str
    """The name of a saved selection, or ""."""
    new_only: bool


@dataclass(frozen=True)
class ReviewList:
    """The reviews that pass a listing, for one auditor. A key press rereads only the verdicts."""

    _store: AuditFolder
    _queue: pd.DataFrame
    _order: np.ndarray
    _scale: Scale
    listing: Listing
    who: str
    blind: bool
    selection: Selection | None
    """The listing's selection, if the audit has it, without the reviews of other lists."""

    def view(self) -> QueueView:
        """The list with the verdicts that stand now."""
        kind = self.listing.kind
        standing = standing_verdicts(self._store, self.who if self.blind else None, kind)
        with_sample = kind == MISMATCH and not self.blind
        return QueueView(
            self._queue,
            self._order,
            self._scale,
            standing,
            self.who,
            self.listing.verdict,
            kind,
            partial(sample_verdicts, self._store) if with_sample else None,
        )

    def agreement(self) -> pd.DataFrame:
        """As `Audit.agreement`, for this kind of finding, and with the `share` agreed on."""
        pairs = agreement(self.view().standing)
        return pairs.assign(share=pairs["agreed"] / pairs["both"])

    def disputes(self) -> pd.DataFrame:
        """The `row`, `rating` and `text` of each disputed review, and what was `said` of it."""
        said = self.view().disputes
        said = said[said.index.isin(self._queue.index)]
        return self._queue.loc[said.index, ["row", "rating", "text"]].assign(said=said)

    def visible_log(self, log: pd.DataFrame) -> tuple[pd.DataFrame, Callable[[], bytes]]:
        """The lines of `Audit.log` that this auditor may see, and what gives them as a CSV file."""
        log = log[given_by(log, self.who)] if self.blind else log
        return log, partial(to_csv, log, for_excel=True)

    def to_measure(self, task: str, first: int, stored: CardEvidence) -> list[int]:
        """The review `first`, and the next in the list for which `task` has `stored` nothing."""
        done = stored.evidence if task == "evidence" else stored.neighbours
        following = self._queue.index[self.view().listed].difference(done.index, sort=False)
        return list(dict.fromkeys([first, *following[: _MEASURED_ON_REQUEST[task]].tolist()]))

    def csv(self) -> bytes:
        """The listed reviews, with the user's own columns."""
        return list_csv(self.view(), self._store.original())


@dataclass(frozen=True)
class Triage:
    """The queue, and what the controls above it can offer."""

    _store: AuditFolder
    _load: Callable
    """The audit's `_load`."""
    _queue: pd.DataFrame
    _findings: pd.DataFrame | None

    @cached_property
    def scale(self) -> Scale:
        return self._store.scale

    @property
    def kinds(self) -> dict[str, Kind]:
        """Mismatches, and the other kinds of finding that the audit has."""
        found = set() if self._findings is None else set(self._findings["kind"].unique())
        return {name: KINDS[name] for name in (MISMATCH, *(n for n in KINDS if n in found))}

    @property
    def sorts(self) -> dict[str, str]:
        """The scores that the queue can be sorted by, with their titles."""
        return {name: title for name, title in SORTS.items() if self._queue[name].notna().any()}

    @property
    def products(self) -> list[str] | None:
        """None if the export names no products."""
        if self._store.reading.product_column is None:
            return None
        return sorted(filter(None, self._queue["product"].dropna().unique()))

    @property
    def ratings(self) -> dict[float, str]:
        """The ratings that were given, with their names."""
        given = np.sort(self._queue["rating"].unique()).tolist()
        return {rating: self.scale.name(rating) for rating in given}

    @property
    def has_dates(self) -> bool:
        return bool(self._queue["date"].notna().any())

    @property
    def columns(self) -> list[str]:
        """Those of the user's file."""
        return list(map(str, self._store.reading.columns))

    @property
    def new_reviews(self) -> int | None:
        """How many no earlier export had. None if that is true of all."""
        return len(self._queue) - seen if (seen := len(seen_before(self._store))) else None

    @cached_property
    def carry(self) -> Carry | None:
        return last_carry(self._store)

    def cells(self, column: str) -> Sequence[str]:
        """The different cells in a column of the user's file."""
        return self._load(AuditFolder.original)[column].unique()

    def listed(self, listing: Listing, who: str, blind: bool) -> ReviewList:
        """The list for the auditor `who`. If `blind`, it knows nothing of others' verdicts."""
        queue, selection = self._queue, None
        if listing.kind != MISMATCH:
            assert self._findings is not None
            queue = finding_list(queue, self._findings, listing.kind)
        original = self._load(AuditFolder.original) if listing.filters.columns else None
        passed = listing.filters.passed(queue, original)
        if listing.new_only:
            passed &= ~among(queue, seen_before(self._store))
        if listing.selection:
            saved = find_selection(self._store, listing.selection)
            picked = among(queue, saved.reviews if saved else [])
            passed &= picked
            selection = Selection(saved.label, queue.index[picked].tolist()) if saved else None
        order = in_order(queue[listing.sort], passed)
        return ReviewList(self._store, queue, order, self.scale, listing, who, blind, selection)

    def evidence(self) -> CardEvidence:
        """What is measured for the cards, and whether more can be."""
        store = self._store
        summary = store.summary()
        missing = "Marked sentences and the typo test need the tuned model"
        if summary and summary["left_out"]:
            why = f"{missing}. {summary['left_out']}"
        elif not store.settings.budget.training_tokens:
            why = f"{missing}, which a quick audit leaves out. The Model page can run the rest."
        elif is_shipped(store):
            why = f"{missing}, which the sample's audit comes without. Run it afresh to get more."
        elif store.busy:
            why = "More evidence may appear when the job is done. Your verdicts are kept."
        else:
            why = "" if summary else f"{missing}. Resume the audit to get them."
        idle = bool(summary) and store.writable and not store.busy
        evidence, neighbours = self._load(_stored_evidence)
        return CardEvidence(evidence, neighbours, why, idle)

    def csv(self, only_by: str | None) -> bytes:
        """The whole queue, with everyone's verdicts or those given `only_by` one auditor."""
        return queue_csv(self._queue, standing_verdicts(self._store, only_by))


def load_worklist(store: AuditFolder) -> pd.DataFrame | None:
    """The audit's `worklist`, or None until its reviews have scores."""
    queue = store.shown_queue()
    return None if queue is None else worklist(queue, text_facts(store), store.scale)


def _stored_evidence(store: AuditFolder) -> list[pd.DataFrame]:
    tables = map(store.results.find, (EVIDENCE, NEIGHBOURS))
    return [pd.DataFrame() if table is None else table for table in tables]
