"""The part of `Audit` that takes people's verdicts, and what follows from them."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.export.downloads import readable_log
from starlint.core.jobs.outputs import publish_summary
from starlint.core.store.findings import load_findings
from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import ATTACKS, FINDINGS, MAPS, THEMES
from starlint.core.store.selections import save_selection
from starlint.core.verdicts import carry as carries
from starlint.core.verdicts.agreement import agreement
from starlint.core.verdicts.estimate import Estimate, drawn_sample, estimate_rate
from starlint.core.verdicts.log import (
    MISMATCH,
    Source,
    cause_title,
    current_verdicts,
    login_name,
    offer_causes,
    offered_causes,
    record,
    standing_verdicts,
    undo,
    whole_log,
)
from starlint.core.verdicts.sample import plan_sample, planned_sample, top_up_sample
from starlint.core.verdicts.worklist import opposite

from .base import AuditBase
from .recorder import Recorder
from .sample import SampleView
from .triage import Triage, load_worklist


class VerdictsPart(AuditBase):
    @property
    def verdicts(self) -> pd.DataFrame:
        """What people have said so far: a line for each checked review, with its file and row."""
        verdicts = current_verdicts(self._store)
        places = self._store.records().loc[verdicts.index, ["file", "row"]]
        return places.join(verdicts).reset_index(drop=True)

    @property
    def log(self) -> pd.DataFrame:
        """Every verdict ever given, on any kind of finding, newest first. Undone ones stay."""
        store = self._store
        log = whole_log(store)
        reviews = carries.identified_reviews(store, pd.Index(log["review"].unique()))
        return readable_log(log, reviews)

    @property
    def agreement(self) -> pd.DataFrame:
        """For each pair of auditors: the reviews that `both` checked and `agreed` on, and kappa."""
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
        """The whole file's mismatch rate, or None until enough of the `sample` is read."""
        return estimate_rate(self._store)

    def sample(self, size: int | None = None) -> pd.DataFrame:
        """The random sample behind `estimate`, in its order and without the models' opinion.

        Args:
            size: Draws the sample, or makes it longer.
        """
        store = self._store
        if size is not None:
            plan_sample(store, size)
        verdicts = drawn_sample(store)["verdict"]
        shown = store.records(["file", "row", "rating", "text"]).loc[verdicts.index]
        return shown.assign(verdict=verdicts).reset_index(drop=True)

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
        """Records a person's verdict on some reviews.

        Args:
            rows: Values of `row`.
            verdict: "mismatch", "right" or "unclear". For another `kind`, "confirmed" takes the
                place of "mismatch".
            rating: What a mismatch should be rated. By default it is the suggested rating, if that
                is on another side of the scale. If it is not, and always in the sample, it is the
                given rating mirrored: 5 becomes 1.
            cause: Why a mismatch came about: one of `causes`, or any text.
            note: Any remark.
            who: The auditor's name. By default, your login.
            kind: The kind of finding that the verdict is about.
            file: The file that the rows are in, if the audit has several.
            in_sample: Marks a verdict given from `sample()` alone.
        """
        store, source = self._ranked, _source(in_sample)
        reviews = _reviews_at(store, rows, file, in_sample)
        propose = verdict == MISMATCH and rating is None
        ratings = _proposed_ratings(store, reviews, in_sample) if propose else rating
        record(store, reviews, verdict, who or login_name(), ratings, cause, note, source, kind)
        publish_summary(store)

    def undo(self, *, who: str | None = None, in_sample: bool = False, carry: bool = False) -> int:
        """Takes back an auditor's last `judge`, and counts the reviews that lost a verdict.

        Args:
            who: The auditor's name. By default, your login.
            in_sample: Takes back their last verdict in the sample.
            carry: Takes back all that `after` brought instead.
        """
        store = self._store
        if carry:
            count = carries.undo_carry(store)
        else:
            count = len(undo(store, who or login_name(), _source(in_sample), kind=None))
        publish_summary(store)
        return count

    def triage(self) -> Triage | None:
        """What the Triage page draws, or None until the reviews have scores."""
        store, queue = self._store, self._load(load_worklist)
        if queue is None:
            return None
        findings = self._load(load_findings).findings if store.results.has(FINDINGS) else None
        return Triage(store, self._load, queue, findings)

    def sample_view(self) -> SampleView | None:
        """What the Estimate page draws, or None until the reviews have scores."""
        store, queue = self._store, self._load(load_worklist)
        return None if queue is None else SampleView(store, queue, store.scale)

    def recorder(self) -> Recorder:
        """Stores key presses, for which `judge` is too slow."""
        return Recorder(self._store)

    def top_up_sample(self) -> None:
        """Extends the followed audit's sample to the reviews that are new."""
        top_up_sample(self._store)

    def carry_again(self) -> None:
        """Brings back what `undo(carry=True)` took."""
        if carry := carries.last_carry(self._store):
            carries.follow(self._store, AuditFolder(carry.earlier))
            self.top_up_sample()

    def save_selection(self, reviews: Iterable[int], label: str) -> str:
        """Keeps some `reviews` under a `label`, and gives the name by which Triage lists them."""
        return save_selection(self._store, reviews, label)

    def missing_results(self) -> set[str]:
        """Those of "themes", "map" and "attacks" that the audit does not have."""
        results = {"themes": THEMES, "map": MAPS, "attacks": ATTACKS}
        return {name for name, result in results.items() if not self._store.results.has(result)}


def _source(in_sample: bool) -> Source:
    return "sample" if in_sample else "triage"


def _reviews_at(
    audit: AuditFolder, rows: int | Iterable[int], file: str | None, in_sample: bool
) -> pd.Index:
    """The index of the audited reviews in these rows."""
    files = audit.reading.files
    if file not in files and (file is not None or len(files) > 1):
        raise StarlintError(f"Say which file the rows are in: file= one of {', '.join(files)}.")
    records = audit.records(["file", "row", "skipped"])
    records = records[(records["skipped"] == "") & (records["file"] == (file or files[0]))]
    if in_sample:
        records = records[records.index.isin(planned_sample(audit).index)]
    wanted = list(rows) if isinstance(rows, Iterable) else [rows]
    places = pd.Index(records["row"]).get_indexer(wanted)
    if (places < 0).any():
        table = "sample()" if in_sample else "queue"
        raise StarlintError(
            f"Row {wanted[places.argmin()]!r} is not in the {table.strip('()')}. Take the numbers "
            f"from the column `row` of `{table}`."
        )
    return records.index[places]


def _proposed_ratings(audit: AuditFolder, reviews: pd.Index, in_sample: bool) -> np.ndarray:
    """What a plain "Mismatch" gives these reviews on the dashboard."""
    queue = load_worklist(audit)
    assert queue is not None
    proposals = opposite(queue["rating"], audit.scale) if in_sample else queue["proposal"]
    return proposals.loc[reviews].to_numpy()
