"""Report: the files to hand to people who will never open starlint."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from typing import Any

import streamlit as st

from starlint.core.audit.export import MOST_ROWS, TABLES, Copy
from starlint.core.wording import counted, without_flags
from starlint.pages.shared.cleaning import choose_cleaning, show_evaluation
from starlint.pages.shared.current import current_audit
from starlint.pages.shared.job import stop_without
from starlint.pages.shared.text import literal

audit = current_audit("Report")
if not audit.is_ranked:
    stop_without(audit, "the report and the exports")
options = audit.copy_options()
stem, confirmed, own = options.stem, options.confirmed, options.own_suffix


def download(label: str, make: Callable[[], Copy], name: str, **keywords: Any) -> None:
    keywords |= {"icon": ":material/download:", "on_click": "ignore"}
    st.download_button(label, lambda: make().content, f"{stem}-{name}", **keywords)


def offer_tables(
    name: str, make: Callable[[str], Copy], disabled: bool = False, but: str = ""
) -> None:
    with st.container(horizontal=True):
        for suffix in (each for each in TABLES if each != but):
            off = disabled or (suffix == ".xlsx" and not options.fits_excel)
            label = f"{name.title()} {TABLES[suffix]}"
            download(label, partial(make, suffix), name + suffix, disabled=off)
    if not options.fits_excel:
        st.caption(f"An Excel sheet holds {MOST_ROWS:,} rows, fewer than this file has.")
    if options.formula_note:
        st.caption(literal(options.formula_note))


st.write("Each file is made when you ask for it, with the verdicts as they stand then.")
with st.container(border=True):
    st.header("The report")
    st.write(
        "One HTML file with the findings, charts, examples, method and limits. It opens in any "
        "browser without a network, and prints to paper or PDF."
    )
    gaps = {
        "No mismatch has been confirmed in Triage.": not confirmed,
        "No sample has been read on the Estimate page.": audit.estimate is None,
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
        partial(audit.report_html, authors),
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
    offer_tables("scored", audit.scored_copy)
with right.container(border=True, height="stretch"):
    st.header("A cleaned copy")
    st.write(
        f"Your file with {counted(confirmed, 'rating')} corrected: those that a person confirmed "
        "as mismatches. Suspects stay as they are, and no row is removed."
        if confirmed
        else "Your file with the confirmed mismatches corrected. None is confirmed yet, and "
        "starlint changes no rating without a person's verdict."
    )
    with st.container(horizontal=True):
        edited, exact_copy = (partial(audit.cleaned_copy, own, exact) for exact in (False, True))
        download(f"Cleaned copy ({own})", edited, f"cleaned{own}", disabled=not options.can_edit)
        label = "Exact copy, for importing"
        download(label, exact_copy, f"exact{own}", disabled=not options.can_be_exact)
    if options.notes:
        st.info(literal(without_flags(" ".join(options.notes))))
    if options.why_never_exact or options.can_be_exact or not confirmed:
        st.caption(
            literal(options.why_never_exact or "")
            or "Both keep your file's format. The exact copy has the same bytes but for the "
            "corrections, so it has no guard against formulas: give it to your shop, not to Excel."
        )
    with st.expander("Other formats"):
        offer_tables("cleaned", audit.cleaned_copy, disabled=not confirmed, but=own)
with st.container(border=True):
    st.header("A training set")
    st.write(
        "Your table with every confirmed finding acted on: mismatches corrected, personal data "
        "masked and the rest dropped. One of each set of copies stays, as does whatever a person "
        "called a false alarm."
    )
    cleaning = choose_cleaning(audit)
    exact = st.checkbox(
        "Exact CSV, for a program",
        help="Otherwise a text that begins with `=`, `+`, `-` or `@` gets an apostrophe in front, "
        "so that no spreadsheet runs it. The log lists those cells.",
    )
    with (
        st.spinner("Looking for personal data in every column") if cleaning.mask else nullcontext()
    ):
        plan = audit.cleaning_plan(cleaning, search=True)
    st.caption(literal(f"{plan.sentence} {options.formula_note or ''}".strip()))
    training_set = partial(audit.training_set, cleaning, exact=exact)
    files = {
        "Training set CSV": (lambda: training_set(".csv")[0], "training.csv"),
        "Training set Parquet": (lambda: training_set(".parquet")[0], "training.parquet"),
        "Log of changes": (lambda: training_set(".csv")[1], "training-changes.csv"),
    }
    with st.container(horizontal=True):
        for label, (make, name) in files.items():
            download(label, make, name, disabled=not plan.changes_anything)
    show_evaluation(audit, cleaning, plan.can_be_evaluated)
st.caption(
    "starlint adds no formula. In any CSV file but an exact one, a text that a spreadsheet could "
    "take for one gets an apostrophe in front; in other formats it stays as typed."
)
