"""Summary: the finding, whom it hurts, and how far it can be trusted."""

from typing import Any

import streamlit as st

from starlint.core.judging.impact import period_name
from starlint.core.report.brief import Brief
from starlint.core.report.charts import summary as charts
from starlint.core.report.summary import CHARTED_PRODUCTS
from starlint.core.wording import shortened
from starlint.pages.shared.analysis import analysis_of, clicked, show_quote
from starlint.pages.shared.current import current_audit, open_page
from starlint.pages.shared.selection import open_in_triage
from starlint.pages.shared.text import literal
from starlint.pages.shared.tour import start_tour
from starlint.pages.summary_checks import show_findings


def average(label: str, width: int) -> Any:
    return st.column_config.NumberColumn(label, format="%.2f", width=width)


PRODUCT_COLUMNS = {
    "product": st.column_config.TextColumn("Product"),
    "ratings": st.column_config.NumberColumn("Ratings", format="localized"),
    "confirmed": st.column_config.NumberColumn("Confirmed"),
    "open": st.column_config.NumberColumn("Open suspects"),
    "published": average("As published", 100),
    "with_confirmed": average("With confirmed", 110),
    "with_suspects": average("If all confirmed", 110),
    "beyond_chance": st.column_config.CheckboxColumn("Beyond chance"),
}


audit = current_audit("Summary")
analysis = analysis_of(audit, "the findings")
reviews, brief = analysis.reviews, Brief(analysis)

if not analysis.summary:
    st.info(
        "These are first figures. They will change when the stronger models have read the file."
    )
st.subheader(analysis.headline, anchor=False)
st.write(analysis.basis, brief.directions, f"**{brief.rating}**")
for place, quote in zip(st.columns(2), brief.quotes, strict=False):
    with place:
        show_quote(quote.title, quote.text)
if brief.steps:
    for place, step in zip(st.columns(3), brief.steps, strict=False):
        with place.container(border=True, gap="xsmall", height="stretch"):
            st.markdown(f"**{literal(step.action)}**")
            st.container(height="stretch").caption(literal(step.reason))
            first = step is brief.steps[0]
            if st.button(f"Go to {step.page.title()}", type="primary" if first else "secondary"):
                st.session_state["theme"] = step.theme
                open_page(step.page)
st.caption(
    f"{analysis.standing} {literal(analysis.causes)} A mismatch is a rating at odds with its "
    "text, not a sign that the review is fake."
)
for place, figure in zip(st.columns(3), analysis.figures, strict=True):
    with place.container(border=True, gap="xsmall", height="stretch"):
        st.metric(figure.name, figure.value, figure.detail, delta_color="off", delta_arrow="off")
        st.caption(figure.meaning)
if analysis.estimate:
    st.write(analysis.estimate.sentence)
    st.caption("A sample's ranges don't take the models on trust. They narrow as more is read.")
with st.container(horizontal=True):
    for page, label in {
        "triage": "Check the suspects",
        "estimate": "Read a sample",
        "report": "Hand over",
    }.items():
        if st.button(label):
            open_page(page)
    if "tour" not in st.query_params and st.button("Take the tour", type="tertiary"):
        start_tour()
if analysis.notes:
    st.info("\n".join(f"- {literal(note)}" for note in analysis.notes), title="About this audit")

show_findings(audit)

left, right = st.columns(2, gap="large")
with left:
    st.header("Given and suggested ratings")
    if cell := clicked(charts.given_against_suggested(analysis.matrix), "matrix"):
        row, column = int(cell["y"]), int(cell["x"])
        label = f"Rated {analysis.matrix.index[row]}, reads as {analysis.matrix.columns[column]}"
        open_in_triage(analysis.in_cell(row, column), label)
    st.caption(f"Click a cell or a bar to open its reviews. {charts.MEANINGS['matrix']}")
if analysis.timeline is not None:
    with right:
        st.header("Over time")
        if bar := clicked(charts.mismatches_over_time(analysis.timeline), "timeline"):
            period = analysis.timeline.index[bar["point_index"]]
            open_in_triage(analysis.in_period(period), f"Mismatches: {period_name(period)}")
        st.caption(f"{analysis.timeline_sentence} {charts.MEANINGS['timeline']}")

if len(top := analysis.affected_products.head(CHARTED_PRODUCTS)):
    st.header("Products")
    st.write(analysis.products_sentence)
    if bar := clicked(charts.product_shifts(top), "products"):
        product = top.index[int(bar["y"])]
        flagged = reviews.index[reviews["flagged"] & (reviews["product"] == product)]
        open_in_triage(flagged, f"Mismatches: {shortened(product, 80)}")
    st.dataframe(
        analysis.products.reset_index()[list(PRODUCT_COLUMNS)],
        hide_index=True,
        height="auto" if len(analysis.products) <= 7 else 282,
        column_config=PRODUCT_COLUMNS,
    )
    st.caption(literal(analysis.products_method))

if analysis.fragility is not None:
    st.header("How fragile is the model?")
    st.write(literal(analysis.fragility_sentence))
    if bar := clicked(charts.attack_success(analysis.fragility), "fragility"):
        line = bar["point_index"]
        open_in_triage(analysis.fooled_by(line), f"Fooled by {analysis.fragility.at[line, 'name']}")
    st.caption(charts.MEANINGS["fragility"])
