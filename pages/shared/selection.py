"""Takes reviews picked on a chart to the Triage page."""

from collections.abc import Iterable
from typing import NoReturn

import streamlit as st

from starlint.core.judging.filters import ANY
from starlint.core.store.selections import save_selection
from starlint.pages.shared.current import known_audits, open_page


def open_in_triage(review_ids: Iterable[int], label: str) -> NoReturn:
    """Call it from a page's body: a widget's callback can't change the page."""
    audit = known_audits()[st.session_state["audit"]].store
    open_page("triage", selection=save_selection(audit, review_ids, label), verdict=ANY)
