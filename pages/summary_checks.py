"""The other checks, those that found nothing included."""

import pandas as pd
import streamlit as st

from starlint.core.findings.checks import Check, check_file
from starlint.pages.shared.audit import DashboardAudit
from starlint.pages.shared.selection import open_in_triage

_BADGES = {
    "Found": ":orange-badge[:material/flag: Found]",
    "Nothing found": ":green-badge[:material/check: Nothing found]",
    "Could not run": ":gray-badge[:material/remove: Could not run]",
}


def file_checks(audit: DashboardAudit) -> list[Check]:
    """Kept for as long as the file is read the same way, however often the scores change."""
    return _file_checks(audit, str(audit.store.path), audit.store.created)


@st.cache_resource(max_entries=8, show_spinner="Looking for copies and bursts")
def _file_checks(_audit: DashboardAudit, path: str, created: object) -> list[Check]:
    return check_file(_audit.store.records(), _audit.reading.scale)


def show_check(check: Check, audited: pd.Index) -> None:
    """A burst may hold ratings without a text. Only the `audited` can go to Triage."""
    with st.container(border=True, gap="xsmall"):
        st.markdown(f"**{check.name}** &nbsp; {_BADGES[check.outcome]} &nbsp; {check.sentence}")
        st.caption(check.meaning)
        if not check.groups:
            return
        table = pd.DataFrame(
            [(len(group.reviews), group.subject, group.detail) for group in check.groups],
            columns=["Reviews", check.subject, "Details"],
        )
        picked = st.dataframe(
            table,
            hide_index=True,
            height="auto" if len(table) <= 5 else 210,
            column_config={
                "Reviews": st.column_config.NumberColumn(width=70),
                check.subject: st.column_config.TextColumn(width=360),
                "Details": st.column_config.TextColumn(width=380),
            },
            on_select="rerun",
            key=f"check-{check.name}-{check.sentence}",
        ).selection.rows
        chosen = [review for row in picked for review in check.groups[row].reviews]
        reviews = audited[audited.isin(chosen or check.reviews)]
        label = f"Open {'the ticked' if picked else 'all'} in Triage ({len(reviews):,})"
        if st.button(label, key=f"open-{check.name}", disabled=reviews.empty):
            open_in_triage(reviews, check.name)
