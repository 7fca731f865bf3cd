"""Map: every review as a point, by what it talks about or by how the model's layers read it."""

from pathlib import Path
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from starlint.core.audit.map import BY_SUBJECT, MOST_ATTACKS, TUNED, ReviewMap, Selection
from starlint.core.report.charts.map import COLOURINGS, in_common, map_labels, review_map
from starlint.core.wording import counted
from starlint.pages.shared.audit import DashboardAudit
from starlint.pages.shared.current import current_audit, open_in_triage
from starlint.pages.shared.job import stop_without
from starlint.pages.shared.text import literal

LISTED = 1000
SUBJECTS, LAYERS = "What people talk about", "Inside the model"
READINGS = {
    SUBJECTS: "Reviews on one subject lie together, and those of one theme closer still. Zoom in "
    "for the themes' parts.",
    LAYERS: "Step from the untuned model to the last tuned layer: complaints and praise move "
    "apart, and a mismatch ends up among the other side's ratings.",
}
MEANINGS = {
    "theme": "A review has the colour of the theme that it is most typical of.",
    "finding": "A review with several findings has the colour of the rarest.",
    "suggested_rating": "The suggested rating is the one that the models read from the text alone.",
    "rde": "RDE is how far a review lies from the typical one on its side of the rating scale.",
    "dsa": "DSA is high when a review lies nearer to those on the other side of the rating scale.",
    "mismatch": "The mismatch score is how likely it is that a rating contradicts its text.",
}
COLUMN = "column:"
TOOLS = {
    "displayModeBar": True,
    "doubleClick": "reset",
    "modeBarButtons": [
        ["lasso2d", "pan2d", "zoom2d", "zoomIn2d", "zoomOut2d", "resetScale2d", "toImage"]
    ],
}
STYLE = """
body:has(.st-key-map-layers) { --above-map: 19.7rem; }
div:has(> .st-key-map-chart) { height: max(28rem, 100vh - var(--above-map, 16.5rem)) !important; }
div:has(> .st-key-map-chart) { flex: none; }
.st-key-map-chart { height: 100% !important; }
"""


# Figures are large, so they are kept apart from the loaded results.
@st.cache_resource(max_entries=6, show_spinner="Drawing the points")
def figure(
    name: str, _drawn: ReviewMap, _colouring: str | pd.Series, _attacks: pd.DataFrame | None
) -> tuple[go.Figure, list[dict[str, Any]]]:
    chart = review_map(_drawn, _colouring, _attacks).update_layout(meta={"figure": name})
    return chart, map_labels(_drawn, isinstance(_colouring, str) and _colouring == "theme")


@st.fragment(run_every=2)
def await_job(audit: DashboardAudit, stamp: object) -> None:
    """UMAP is compiled outside the audit's jobs, so their progress bar does not cover it."""
    if audit.active_task or audit.stamp != stamp:
        st.rerun()
    if audit.maps_need_compiling:
        st.info(
            "UMAP is being compiled for this machine, which takes about two minutes and happens "
            "only once. The map then appears here. Every other page works meanwhile.",
            icon=":material/hourglass_top:",
        )


def draw_missing(audit: DashboardAudit) -> None:
    if audit.active_task:
        return
    if audit.start_maps():
        await_job(audit, audit.stamp)
    elif audit.writable and st.button("Draw the maps", type="primary"):
        audit.start_maps(asked=True)
        await_job(audit, audit.stamp)


def review_list(drawn: ReviewMap, selection: Selection, label: str) -> None:
    """Lists the selected reviews. `label` says in Triage where they came from."""
    reviews, scale = selection.reviews, drawn.scale
    count, suspects = len(reviews), int(reviews["suspect"].sum())
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{counted(count, 'review')}**, with {counted(suspects, 'suspect')}")
        if st.button("Open in Triage", type="primary", icon=":material/fact_check:"):
            open_in_triage(reviews.index.tolist(), label)
    st.write(literal(in_common(selection)))
    listed = reviews.head(LISTED)
    table = pd.DataFrame(
        {
            "Row": listed["row"],
            "Rated": listed["rating"].map(scale.name),
            "Reads as": listed["suggested_rating"].map(scale.name),
            "Mismatch": listed["mismatch"],
            "Review": listed["text"].str.slice(0, 2000).str.replace("\n", " "),
        }
    )
    columns = {
        "Row": st.column_config.NumberColumn(width=60),
        "Rated": st.column_config.TextColumn(width=70),
        "Reads as": st.column_config.TextColumn(width=80),
        "Mismatch": st.column_config.ProgressColumn(
            help=MEANINGS["mismatch"], format="%.2f", min_value=0, max_value=1, width=110
        ),
        "Review": st.column_config.TextColumn(width=640),
    }
    st.dataframe(table, hide_index=True, column_config=columns)
    if count > LISTED:
        st.caption(f"The {LISTED:,} most suspect are listed. Triage gets all of them.")


@st.fragment
def selected(drawn: ReviewMap, words: str, chart: dict[str, Any], lasso: str, notes: str) -> None:
    """A lasso runs only this part of the page, so the chart stays as it is."""

    def keep_lasso() -> None:
        st.session_state[lasso] = st.session_state["map-script"].lasso or []

    enclosed = st.session_state.get(lasso, [])
    chosen = drawn.select(enclosed, words) if enclosed or words else None
    ids = None if chosen is None else chosen.reviews.index.tolist()
    # Registered on each run, as the registry belongs to the running server.
    source = Path(__file__).with_name("chart.js").read_text(encoding="utf-8")
    script = st.components.v2.component("map_script", js=source, css=STYLE, isolate_styles=False)
    sample = f"A sample of {len(drawn.points):,} of " * (len(drawn.points) < drawn.reviews)
    status = f"{sample}{counted(drawn.reviews, 'review')}, laid out by {drawn.method}."
    if ids:
        status += f" <b>{len(ids):,} selected, and listed below.</b>"
    data = chart | {"status": status, "chosen": ids, "chosen_key": str(hash((words, *enclosed)))}
    if chosen is None:
        st.write("Point at a review to read it. Draw a loop around some, or search, to list them.")
    elif chosen.reviews.empty:
        st.info(
            "No review here has all of those words." if words else "None of them is shown here."
        )
    else:
        review_list(drawn, chosen, "Selected on the map" if enclosed else f"Map: “{words}”")
    if enclosed:
        st.button(
            "Clear the loop", on_click=st.session_state.pop, args=(lasso,), icon=":material/close:"
        )
    st.caption(notes)
    script(key="map-script", data=data, on_lasso_change=keep_lasso)


audit = current_audit("Map")
if audit.is_ranked and audit.lacks_maps:
    draw_missing(audit)

layers, columns = audit.map_layers(), audit.map_columns()
with st.container(horizontal=True, vertical_alignment="bottom"):
    question = st.segmented_control("View", READINGS, default=SUBJECTS, required=True)
    scored = [name for name in COLOURINGS if layers or name not in ("dsa", "rde")]
    colouring = st.selectbox(
        "Colour by",
        [*scored, *(COLUMN + column for column in columns)],
        index=scored.index("theme" if question == SUBJECTS else "rating"),
        format_func=lambda name: COLOURINGS.get(name) or f"Column: {name.removeprefix(COLUMN)}",
        width=190,
    )
    words = st.text_input("Search", placeholder="Text, product or theme").strip()
view, attacked = BY_SUBJECT, False
if question == LAYERS:
    if not layers:
        stop_without(audit, "the model's layers")
    with st.container(horizontal=True, vertical_alignment="center", key="map-layers"):
        view = st.pills(
            "Layer",
            layers,
            default=TUNED,
            required=True,
            format_func=layers.__getitem__,
            label_visibility="collapsed",
        )
        attacked = st.toggle(
            "Show attacked texts",
            disabled=view != TUNED,
            help="In the last layer: reviews that were changed a little, by typos for instance, "
            "until the model misread them.",
        )

if (drawn := audit.review_map(view)) is None:
    if not audit.is_finished:
        st.info("This page will show the map when the audit gets there.")
    elif not audit.lacks_maps:
        st.info("The map needs the themes, and this audit has none. Find them on the Themes page.")
    elif not audit.writable:
        st.info("This map is not drawn, and the audit is read-only. Open a copy of it to draw it.")
    st.stop()

notes = ["Only nearness counts: the axes mean nothing."]
notes += [READINGS[question], MEANINGS.get(colouring, "")]
attacks = audit.mapped_attacks() if attacked and view == TUNED else None
if attacks is not None:
    notes.append(
        "A line runs from a review to the cross where UMAP places its attacked text, for up to "
        f"{MOST_ATTACKS} successes of each attack."
    )
elif attacked and view == TUNED:
    notes.append("No attacked text that fooled the model has a place on the map.")
if len(drawn.points) < drawn.reviews:
    notes.append("The sample takes the suspects first, and the search covers only the sample.")

name = f"{drawn.version} {hash(colouring)} {attacks is not None}"
values = colouring if colouring in COLOURINGS else audit.map_column(colouring.removeprefix(COLUMN))
chart, labels = figure(name, drawn, values, attacks)
with st.container(key="map-chart", height=600, border=False):
    st.plotly_chart(chart, height="stretch", config=TOOLS)
left, right = chart.layout.xaxis.range
facts = {
    "figure": name,
    "view": f"{audit.folder.name} {view} {left}",
    "labels": labels,
    "width": right - left,
}
selected(drawn, words, facts, f"lasso-{audit.folder}", " ".join(notes))
