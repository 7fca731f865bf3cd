"""What the views of the queue share: the verdicts as this auditor may see them, and the order."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import streamlit as st

from starlint.core.judging import filters, verdicts
from starlint.core.judging.agreement import running_yield
from starlint.core.judging.worklist import first_in_line
from starlint.core.store.folder import AuditFolder
from starlint.pages.triage_filters import Listing


@dataclass
class Desk:
    """Made anew for every key press, so that it sees what other auditors have just done."""

    audit: AuditFolder
    queue: pd.DataFrame
    listing: Listing
    passed: np.ndarray
    who: str
    blind: bool

    @cached_property
    def standing(self) -> pd.DataFrame:
        return verdicts.standing_verdicts(self.audit, who=self.who if self.blind else None)

    @cached_property
    def verdicts(self) -> pd.Series:
        return verdicts.outcomes(self.standing)

    @cached_property
    def listed(self) -> np.ndarray:
        return self.passed & filters.with_verdict(self.queue, self.verdicts, self.listing.verdict)

    def first(self, waiting: np.ndarray, count: int) -> pd.Index:
        priority = self.queue[self.listing.sort].to_numpy()
        return self.queue.index[first_in_line(priority, waiting, count)]

    def show_progress(self) -> None:
        judged = filters.among(self.queue, self.verdicts.index)
        suspects = (self.queue["suspect"].to_numpy() & self.passed & ~judged).sum()
        confirmed = (self.verdicts == verdicts.MISMATCH).sum()
        parts = [
            f"**{self.listed.sum():,}** listed",
            f"**{suspects:,}** unread {'suspect' if suspects == 1 else 'suspects'}",
            f"**{judged.sum():,}** judged",
            f"**{confirmed:,}** confirmed",
        ]
        found = running_yield(self.standing, self.who, self.queue["copies"])
        if found.latest:
            dots = "".join(":orange[●]" if real else ":gray[○]" for real in found.latest)
            advice = ": a good place to stop" if found.running_dry else ""
            parts.append(f"{found.sentence}{advice} {dots}")
        st.markdown(f":small[{' · '.join(parts)}]")

    def explain_empty(self) -> None:
        if self.listing.verdict == filters.UNREAD and self.passed.any():
            st.success("Every review in this list has a verdict. Choose “Any” above to see them.")
        else:
            st.info("No review passes these filters. Loosen them above.")
