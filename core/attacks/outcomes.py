"""The outcomes of the attacks that an audit has run."""

import pandas as pd

from ..workspace.folder import AuditFolder


def attack_outcomes(audit: AuditFolder) -> pd.DataFrame | None:
    """A line for each attacked review of each attack, as `perturbations.perturb` describes."""
    tables = [audit.table(name) for name in audit.names("attack-")]
    outcomes = pd.concat(tables, ignore_index=True) if tables else None
    return None if outcomes is None or outcomes.empty else outcomes
