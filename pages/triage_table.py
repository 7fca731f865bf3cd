"""The queue as a table, with one verdict for all the rows that are ticked."""

import pandas as pd
import streamlit as st
from streamlit import column_config

from starlint.core.judging.filters import VERDICT_FILTERS
from starlint.core.judging.verdicts import CAUSES, MISMATCH, VERDICTS
from starlint.core.judging.worklist import with_copies
from starlint.core.store.keys import digest
from starlint.pages.shared.sitting import Decision, Sitting
from starlint.pages.shared.verdict_keys import KEYS, undo_button
from starlint.pages.triage_view import Desk

_MOST_ROWS = 500
_PERCENTILE = "The share of this file that the tuned model finds less out of place, by {}."
_COLUMNS = {
    "rating": column_config.TextColumn("Rated", width=55),
    "suggested_rating": column_config.TextColumn("Suggests", width=70),
    "mismatch": column_config.NumberColumn(
        "Score", width=55, format="%.2f", help="The chance that the rating is a mismatch."
    ),
    "text": column_config.TextColumn("Review", width=470),
    "verdict": column_config.TextColumn("Verdict"),
    "dsa_percentile": column_config.NumberColumn(
        "DSA", format="%d%%", help=_PERCENTILE.format("its distance to either side's reviews")
    ),
    "rde_percentile": column_config.NumberColumn(
        "RDE", format="%d%%", help=_PERCENTILE.format("how rare such reviews are on its side")
    ),
    "product": column_config.TextColumn("Product"),
    "date": column_config.DateColumn("Date"),
    "row": column_config.NumberColumn("Row", format="%d"),
}


def show_table(desk: Desk, sitting: Sitting) -> None:
    reviews = desk.first(desk.listed, _MOST_ROWS)
    ticked: list[int] = []
    if len(reviews):
        # A table keeps its ticks when its rows change, unless its key changes with them.
        key = f"queue-{digest(reviews, len(sitting.steps))}"
        picked = st.dataframe(
            _rows(desk, reviews),
            hide_index=True,
            column_config=_COLUMNS,
            height=400,
            row_height=52,
            key=key,
            on_select="rerun",
            selection_mode="multi-row",
        )
        ticked = reviews[picked.selection.rows].tolist()
    else:
        desk.explain_empty()
    _bulk_verdicts(desk, sitting, ticked)
    if desk.listed.sum() > len(reviews):
        st.caption(f"The table holds the first {len(reviews)}. The download holds every review.")


def _rows(desk: Desk, reviews: pd.Index) -> pd.DataFrame:
    rows, name = desk.queue.loc[reviews], desk.audit.reading.scale.name
    labels = {verdict: label for label, verdict in VERDICT_FILTERS.items()}
    rows = rows.assign(
        rating=rows["rating"].map(name),
        suggested_rating=rows["suggested_rating"].map(name),
        text=rows["text"].str.replace("\n", " · "),
        verdict=desk.verdicts.map(labels).reindex(reviews, fill_value=""),
    )[list(_COLUMNS)]
    return rows.loc[:, (rows.notna() & (rows != "")).any()]


def _bulk_verdicts(desk: Desk, sitting: Sitting, ticked: list[int]) -> None:
    scale = desk.audit.reading.scale
    same = with_copies(desk.queue, ticked, desk.verdicts.index)

    def decide(verdict: str) -> None:
        state = st.session_state
        reviews, note = same if state.get("bulk-copies") else ticked, state["bulk-note"]
        if verdict != MISMATCH:
            sitting.judge(reviews, Decision(verdict, note=note))
            return
        rating = state["bulk-rating"]
        if rating is None:
            rating = desk.queue.loc[reviews, "proposal"].to_numpy()
        sitting.judge(reviews, Decision(verdict, rating, state["bulk-cause"] or "", note))

    with st.container(horizontal=True, gap="xsmall"):
        st.selectbox(
            "A mismatch should be",
            scale.values(),
            None,
            scale.name,
            "bulk-rating",
            placeholder="What each text suggests",
            help="Left empty, each review gets the rating that its text suggests or, if that is "
            "on the side that it already has, the opposite rating.",
        )
        st.selectbox("Cause", CAUSES, None, CAUSES.__getitem__, "bulk-cause", placeholder="None")
        st.text_input("Note", key="bulk-note")
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        for verdict, key in KEYS.items():
            st.button(
                VERDICTS[verdict],
                on_click=decide,
                args=(verdict,),
                disabled=not ticked,
                shortcut=key,
            )
        undo_button(sitting, stretch=False)
        st.caption(f"{len(ticked):,} ticked" if ticked else "Tick rows to judge them together.")
        if len(same) > len(ticked):
            label = f"Also {len(same) - len(ticked):,} more with the same text and rating"
            st.checkbox(label, True, "bulk-copies")
    sitting.show_last()
