"""Takes reviews picked on a chart to the Triage page."""

from collections.abc import Iterable
from typing import NoReturn

import streamlit as st

from starlint.core.judging.verdicts import MISMATCH
from starlint.core.judging.view import ANY
from starlint.core.store.selections import save_selection
from starlint.pages.shared.current import known_audits, open_page


def open_in_triage(review_ids: Iterable[int], label: str, kind: str = MISMATCH) -> NoReturn:
    """Call it from a page's body: a widget's callback can't change the page."""
    audit = known_audits()[st.session_state["audit"]].store
    name = save_selection(audit, review_ids, label)
    open_page("triage", selection=name, verdict=ANY, kind=kind)
