"""The part of `Audit` that gives the findings of every kind."""

import pandas as pd

from starlint.core.findings.kinds import KINDS, kind_counts, kind_named
from starlint.core.store.findings import findings_table, load_findings

from .base import AuditBase

__all__ = ["KINDS", "FindingsPart", "kind_named"]


class FindingsPart(AuditBase):
    @property
    def findings(self) -> pd.DataFrame:
        """A line for each review and kind of finding, with the columns of `findings.csv`."""
        return findings_table(self._ranked).reset_index(drop=True)

    def finding_counts(self) -> pd.DataFrame:
        """Each kind's `title`, `meaning`, `reviews` (missing if it could not run) and `remark`."""
        return kind_counts(self._load(load_findings))
