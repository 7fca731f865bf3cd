"""Offers the verdicts that an earlier export of the same reviews already has."""

from pathlib import Path

import pandas as pd
import streamlit as st

from starlint.core.judging import carry
from starlint.core.store.folder import AuditFolder, list_audits
from starlint.pages.shared.audit import loaded
from starlint.pages.shared.current import known_audits
from starlint.pages.shared.text import literal


def offer_earlier_verdicts(audit: AuditFolder) -> None:
    """Looks among the dashboard's audits, and in the folders beside this one."""
    declined = f"carry-declined-{audit.path}"
    if st.session_state.get(declined):
        return
    others = [*(known.store for known in known_audits().values()), *list_audits(audit.path.parent)]
    offers = (
        carry.make_offer(audit, earlier, loaded(audit, _matches, str(earlier.path)))
        for earlier in carry.candidates(audit, others)
    )
    offer = next(filter(None, offers), None)
    if not offer:
        return
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.markdown(
            f"{len(offer.seen):,} of these reviews were in {literal(offer.earlier.name)} "
            f"({offer.earlier.created:%Y-%m-%d}), with verdicts on "
            f"{offer.verdicts['review'].nunique():,}. "
            f"{audit.reading.usable_rows - len(offer.seen):,} are new.",
            width="stretch",
        )
        if st.button("Keep those verdicts", type="primary"):
            carry.carry_over(audit, offer)
            st.session_state.pop("sitting-triage", None)
            st.rerun()
        st.button("Not now", on_click=st.session_state.update, args=({declined: True},))


def _matches(audit: AuditFolder, earlier: str) -> pd.Series:
    return carry.match_reviews(AuditFolder(Path(earlier)).reviews(), audit.reviews())
