"""Map: every review as a point, by what it talks about or by how the tuned model reads it."""

import plotly.graph_objects as go
import streamlit as st

from starlint.core.findings import map_views
from starlint.core.findings.map_views import TUNED
from starlint.core.report.charts.map import COLOURINGS, review_map
from starlint.core.store import results
from starlint.pages.map_list import review_list
from starlint.pages.shared.audit import DashboardAudit
from starlint.pages.shared.current import current_audit
from starlint.pages.shared.job import stop_without

BY_SUBJECT, BY_SIDE = "What people talk about", "After fine-tuning"
QUESTIONS = {
    BY_SUBJECT: "Reviews on the same subject lie together. **Ringed points are suspects**: see "
    "which subjects they gather in.",
    BY_SIDE: "The same reviews, after the model has learnt this file's ratings. Praise and "
    "complaints move apart, so **a mismatch sits in the wrong camp**.",
}
MEANINGS = {
    "rating": "A point whose colour differs from its neighbours' has an unexpected rating.",
    "theme": "Each complaint has the colour of the theme that it is closest to.",
    "finding": "A review with several findings has the colour of the rarest.",
    "suggested_rating": "The suggested rating is the one that the models read from the text alone.",
    "rde": "RDE is how far a review lies from the typical one on its side of the rating scale.",
    "dsa": "DSA is high when a review lies nearer to those on the other side of the rating scale.",
    "mismatch": "The mismatch score is how likely it is that a rating contradicts its text.",
}
TOOLS = {
    "scrollZoom": False,
    "displayModeBar": True,
    "displaylogo": False,
    "modeBarButtonsToRemove": ["zoomIn2d", "zoomOut2d", "autoScale2d"],
}


# Figures are large and every search makes one, so they are kept apart from the loaded results.
@st.cache_resource(max_entries=3, show_spinner="Drawing the points")
def figure(
    _audit: DashboardAudit,
    version: object,
    view: str,
    colouring: str,
    shown: tuple[int, ...] | None,
    attacked: bool,
    dark: bool,
) -> go.Figure:
    points = map_views.with_themes(_audit.store, _audit.load(map_views.mapped_reviews, view))
    return review_map(
        points,
        _audit.store.scale,
        colouring,
        map_views.labels(points, view, _audit.store.scale),
        shown=None if shown is None else points.index.isin(shown),
        attacks=_audit.load(map_views.mapped_attacks) if attacked else None,
        dark=dark,
    )


def keep_lasso(chart: str, lasso: str) -> None:
    """A chart forgets its selection when it is drawn again, so the session keeps it."""
    marks = st.session_state[chart].selection.points
    st.session_state[lasso] = sorted({mark["customdata"] for mark in marks if "customdata" in mark})


audit = current_audit("Map")
if not audit.store.results.has(results.MAP):
    stop_without(audit, "the map")

layers = audit.load(map_views.frozen_views)
with st.container(horizontal=True, vertical_alignment="bottom"):
    question = st.segmented_control("View", QUESTIONS, default=BY_SUBJECT, required=True)
    colouring = st.selectbox("Colour by", COLOURINGS, format_func=COLOURINGS.__getitem__, width=190)
    words = st.text_input("Search", placeholder="Text or product").strip()
    with st.popover("More"):
        layer = st.selectbox(
            "Layer for the subjects",
            layers,
            format_func=layers.__getitem__,
            help="A model reads in layers: early ones see wording, and late ones meaning.",
        )
        attacked = st.toggle(
            "Show attacked texts",
            disabled=question == BY_SUBJECT,
            help="After fine-tuning: reviews that were changed a little, by typos for instance, "
            "until the model misread them.",
        )
view = TUNED if question == BY_SIDE else layer
attacked = attacked and view == TUNED
st.write(QUESTIONS[question])

points = audit.load(map_views.mapped_reviews, view)
if points is None:
    st.info(
        "This view will appear once it is drawn." if audit.busy else "This view is not drawn yet."
    )
    st.button(
        "Draw this view",
        type="primary",
        disabled=audit.busy,
        on_click=audit.start,
        args=("map",),
        kwargs={"view": view},
    )
    st.stop()

points = map_views.with_themes(audit.store, points)
lasso = f"lasso-{audit.folder}"
enclosed = st.session_state.get(lasso, [])
chosen = map_views.narrowed(points, enclosed, words) if enclosed or words else None
options = (view, colouring, None if chosen is None else tuple(chosen.index), attacked)
version = (str(audit.folder), audit.store.stamp(), tuple(points["theme"].unique()))
chart = f"map-{hash(options)}"
st.plotly_chart(
    figure(audit, version, *options, dark=st.context.theme.type == "dark"),
    key=chart,
    on_select=lambda: keep_lasso(chart, lasso),
    selection_mode=("lasso", "box", "points"),
    config=TOOLS,
)

notes = [MEANINGS[colouring], "Only nearness counts: the axes mean nothing."]
if audit.load(map_views.is_sketch, view):
    notes.append("This is a first, rough layout. The audit replaces it with a finer one.")
if attacked and audit.load(map_views.mapped_attacks) is None:
    notes.append("No attack has fooled the model, so there are no attacked texts to show.")
elif attacked:
    notes.append(
        "A line runs from a review to a cross among the reviews that the model likens to its "
        f"attacked text, for up to {map_views.MOST_ATTACKS} successes of each attack."
    )
if len(points) < audit.reading.usable_rows:
    notes.append(
        f"The map and its search hold {len(points):,} of {audit.reading.usable_rows:,} reviews: "
        "every suspect, and a random sample of the others."
    )
st.caption(" ".join(notes))

st.header("Selected reviews")
if chosen is None:
    st.write("Point at a review to read it. Draw a loop around some, or search, to list them here.")
    st.stop()
if enclosed:
    st.button(
        "Clear the loop", on_click=st.session_state.pop, args=(lasso, None), icon=":material/close:"
    )
if chosen.empty:
    st.info("No review here has all of those words.")
else:
    label = "Selected on the map" if enclosed else f"Map: “{words}”"
    review_list(
        chosen, audit.store.scale, label, map_views.in_common(chosen, points, audit.store.scale)
    )
