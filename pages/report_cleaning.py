"""The Report page's training set: the user's table without the findings."""

from functools import partial

import streamlit as st

from starlint.core.judging.cleaning import describe, planned_changes
from starlint.core.report.training_set import cleaned_file, log_file
from starlint.pages.shared.audit import DashboardAudit
from starlint.pages.shared.cleaning import choose_cleaning


def show_training_set(audit: DashboardAudit, stem: str) -> None:
    st.header("A training set")
    st.write(
        "Your table with every confirmed finding acted on: mismatches corrected, personal data "
        "masked and the rest dropped. One of each set of copies stays, as does whatever a person "
        "called a false alarm. The Model page tests whether it helps."
    )
    store, cleaning = audit.store, choose_cleaning(audit)
    changes = planned_changes(store, cleaning)
    st.caption(describe(changes))
    downloads = {
        "Training set CSV": ("training.csv", partial(cleaned_file, store, cleaning, ".csv")),
        "Training set Parquet": (
            "training.parquet",
            partial(cleaned_file, store, cleaning, ".parquet"),
        ),
        "Log of changes": ("training-changes.csv", partial(log_file, store, cleaning)),
    }
    with st.container(horizontal=True):
        for label, (name, content) in downloads.items():
            st.download_button(
                label,
                content,
                f"{stem}-{name}",
                icon=":material/download:",
                on_click="ignore",
                disabled=changes.empty,
            )
