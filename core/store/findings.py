"""An audit's stored findings."""

import pandas as pd

from starlint.core.findings.finding import split_names
from starlint.core.findings.kinds import Search

from .folder import AuditFolder
from .results import CHECKS, FINDINGS


def load_findings(audit: AuditFolder) -> Search:
    """What the finders stored. The `audit` must have finished its queue."""
    return Search(audit.results.read(FINDINGS), audit.results.read(CHECKS))


def splits_of(audit: AuditFolder) -> pd.Series:
    """Each record's split, or its file if no column names one."""
    if audit.settings.split is None:
        return audit.records(["file"])["file"]
    return split_names(audit.original()[str(audit.settings.split)])


def findings_table(audit: AuditFolder) -> pd.DataFrame:
    """What `findings.csv` holds, indexed by the review."""
    findings = load_findings(audit).findings.set_index("review").rename_axis(None)
    places = audit.records(["file", "row"]).loc[findings.index]
    return pd.concat([places, findings], axis=1)
