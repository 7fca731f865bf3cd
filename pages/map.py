"""Map: every review as a point, near those that the model reads alike."""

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

MEANINGS = {
    "rating": "A point whose colour differs from its neighbours' has an unexpected rating.",
    "suggested_rating": "The suggested rating is the one that the models read from the text alone.",
    "rde": "RDE is how far a review lies from the typical one on its side of the rating scale.",
    "dsa": "DSA is high when a review lies nearer to those on the other side of the rating scale.",
    "mismatch": "The mismatch score is how likely it is that a rating contradicts its text.",
}
TOOLS = {"scrollZoom": False, "displayModeBar": True, "displaylogo": False}


# Figures are large and every search makes one, so they are kept apart from `loaded`'s results.
@st.cache_resource(max_entries=3, show_spinner="Drawing the points")
def figure(
    _audit: DashboardAudit, version: object, view: str, colouring: str, words: str, attacked: bool
) -> go.Figure:
    points = _audit.load(map_views.mapped_reviews, view)
    return review_map(
        points,
        _audit.reading.scale,
        colouring,
        backwards=_audit.store.scale.backwards,
        found=map_views.matching(points, words) if words else None,
        attacks=_audit.load(map_views.mapped_attacks) if attacked else None,
    )


audit = current_audit("Map")
if not audit.store.results.has(results.MAP):
    stop_without(audit, "the map")

st.write(
    "Each point is a review, placed near those that the model reads alike. Only nearness counts: "
    "the axes mean nothing. Point at a review to read it, or draw a loop around some to list them."
)
views = audit.load(map_views.view_names)
first, second, third = st.columns([2, 3, 3])
colouring = first.selectbox("Colour by", COLOURINGS, format_func=COLOURINGS.__getitem__)
view = second.selectbox(
    "Model",
    views,
    format_func=views.__getitem__,
    help="Fine-tuning teaches the model this file's ratings. Before it, reviews gather by topic. "
    "A model reads in layers: early ones see wording, and late ones meaning.",
)
words = third.text_input("Search", placeholder="Words in the text or the product").strip()

points = audit.load(map_views.mapped_reviews, view)
if points is None:
    busy = audit.busy
    st.info("This view will appear once it is drawn." if busy else "This view is not drawn yet.")
    if st.button("Draw this view", type="primary", disabled=busy):
        audit.start("map", view=view)
        st.rerun()
    st.stop()

if audit.load(map_views.is_sketch, view):
    st.caption("This is a first, rough layout. The audit replaces it with a finer one.")
attacked = view == TUNED and st.toggle(
    "Show attacked texts",
    help="Reviews that were changed a little, by typos for instance, until the model misread them.",
)
options = (view, colouring, words, attacked)
chart = st.plotly_chart(
    figure(audit, (str(audit.store.path), audit.store.stamp()), *options),
    key=f"map-{options}",
    on_select="rerun",
    selection_mode=("lasso", "box", "points"),
    config=TOOLS,
)
notes = [MEANINGS[colouring], "Rings mark suspects. Labels give each cluster's telling words."]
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
lassoed = [point["customdata"] for point in chart.selection.points if "customdata" in point]
sizes = points.loc[points["cluster"] != "", "cluster"].value_counts()
cluster = st.selectbox(
    "Cluster",
    sizes.index,
    index=None,
    format_func=lambda name: f"{name} ({sizes[name]:,})",
    placeholder="Choose a cluster, or draw a loop on the map",
    label_visibility="collapsed",
    disabled=bool(lassoed),
    width=420,
)
if lassoed:
    chosen, label = points[points.index.isin(lassoed)], "Selected on the map"
elif cluster or words:
    chosen = map_views.narrowed(points, cluster, words)
    label = "Map: " + " and ".join(f"“{part}”" for part in (cluster, words) if part)
else:
    st.stop()
if chosen.empty:
    st.info("No review here has all of those words.")
else:
    review_list(chosen, audit.reading.scale, label)
