"""Report: the files to hand to people who will never open starlint."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from starlint.core.judging.estimate import estimate_rate
from starlint.core.judging.verdicts import MISMATCH, current_verdicts
from starlint.core.report.cleaned import cleaned_copy, own_suffix, why_not_exact
from starlint.core.report.document import write_report
from starlint.core.report.exports import TABLES, scored_file
from starlint.core.report.workbook import MOST_ROWS
from starlint.core.wording import counted
from starlint.pages.report_cleaning import show_training_set
from starlint.pages.shared.current import current_audit
from starlint.pages.shared.job import stop_without
from starlint.pages.shared.text import literal

audit = current_audit("Report")
if audit.store.summary() is None:
    stop_without(audit, "the report and the exports")
stem = re.sub(r"[^\w-]+", "-", Path(audit.reading.files[0]).stem)[:60]
confirmed = int((current_verdicts(audit.store)["verdict"] == MISMATCH).sum())


def download(label: str, make: Callable[[], bytes], name: str, **options: Any) -> None:
    icon = ":material/download:"
    st.download_button(label, make, f"{stem}-{name}", icon=icon, on_click="ignore", **options)


def offer_tables(
    name: str, make: Callable[[str], bytes], disabled: bool = False, but: str = ""
) -> None:
    too_long = audit.reading.rows > MOST_ROWS
    with st.container(horizontal=True):
        for suffix in (each for each in TABLES if each != but):
            off = disabled or (suffix == ".xlsx" and too_long)
            download(
                f"{name.title()} {TABLES[suffix]}",
                partial(make, suffix),
                name + suffix,
                disabled=off,
            )
    if too_long:
        st.caption(f"An Excel sheet holds {MOST_ROWS:,} rows, fewer than this file has.")


def cleaned(suffix: str, exact: bool = False) -> bytes:
    return cleaned_copy(audit.store, suffix, exact).content


st.write("Each file is made when you ask for it, with the verdicts as they stand then.")
with st.container(border=True):
    st.header("The report")
    st.write(
        "One HTML file with the findings, charts, examples, method and limits. It opens in any "
        "browser without a network, and prints to paper or PDF."
    )
    gaps = {
        "No mismatch has been confirmed in Triage.": not confirmed,
        "No sample has been read on the Estimate page.": estimate_rate(audit.store) is None,
    }
    if any(gaps.values()):
        missing = " ".join(gap for gap, true in gaps.items() if true)
        st.info(f"{missing} The report will say so.")
    unnamed = audit.reading.author_column is None
    authors = st.checkbox(
        "Name the reviews' authors",
        disabled=unnamed,
        help="This file names no authors." if unnamed else "Otherwise their names are left out.",
    )
    st.download_button(
        "Download the report",
        partial(write_report, audit.store, authors),
        f"{stem}-report.html",
        "text/html",
        type="primary",
        icon=":material/download:",
        on_click="ignore",
    )

left, right = st.columns(2)
with left.container(border=True, height="stretch"):
    st.header("Your file, with scores")
    st.write(
        f"All {counted(audit.reading.rows, 'row')} and every column, authors included. Scores and "
        "verdicts are added on the right, in columns that begin with `starlint`."
    )
    offer_tables("scored", partial(scored_file, audit.store))
with right.container(border=True, height="stretch"):
    st.header("A cleaned copy")
    st.write(
        f"Your file with {counted(confirmed, 'rating')} corrected: those that a person confirmed "
        "as mismatches. Suspects stay as they are, and no row is removed."
        if confirmed
        else "Your file with the confirmed mismatches corrected. None is confirmed yet, and "
        "starlint changes no rating without a person's verdict."
    )
    own, obstacle = own_suffix(audit.store), why_not_exact(audit.store)
    with st.container(horizontal=True):
        download(
            f"Cleaned copy ({own})", partial(cleaned, own), f"cleaned{own}", disabled=not confirmed
        )
        download(
            "Exact copy, for importing",
            partial(cleaned, own, exact=True),
            f"exact{own}",
            disabled=not confirmed or bool(obstacle),
        )
    st.caption(
        literal(obstacle or "")
        or "Both keep your file's format. The exact copy has the same bytes but for the "
        "corrections, so it has no guard against formulas: give it to your shop, not to Excel."
    )
    with st.expander("Other formats"):
        offer_tables("cleaned", cleaned, disabled=not confirmed, but=own)
with st.container(border=True):
    show_training_set(audit, stem)
st.caption(
    "starlint adds no formula. In any CSV file but the exact copy, a text that a spreadsheet could "
    "take for one gets an apostrophe in front; in other formats it stays as typed."
)
