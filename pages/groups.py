"""Groups: where and when the complaints and the mismatches come, with chance accounted for."""

import streamlit as st

from starlint.core.report import sentences
from starlint.core.report.charts import summary as charts
from starlint.core.report.claims import repeats_note
from starlint.core.wording import shortened
from starlint.pages.shared.current import current_audit, open_in_triage
from starlint.pages.shared.figures import clicked, ranked_analysis, show_headline
from starlint.pages.shared.text import literal

COLUMNS = {
    "ratings": st.column_config.NumberColumn("Ratings", format="localized", width=70),
    "published": st.column_config.NumberColumn("Average", format="%.2f", width=75),
    "implied": st.column_config.NumberColumn("Texts imply", format="%.2f", width=90),
    "complaint_rate": st.column_config.NumberColumn(
        "Complaints", format="percent", step=0.01, width=90
    ),
    "mismatches": st.column_config.NumberColumn("Suspects", format="localized", width=80),
    "stands_out": st.column_config.TextColumn("Beyond chance", width=300),
}

audit = current_audit("Groups")
analysis = ranked_analysis(audit, "the groups")
if not (choices := audit.possible_groupings):
    st.info("The file has only texts and ratings. Export it with dates, versions or products.")
    st.stop()
headline = st.container()
by = st.selectbox("Group by", choices, key="by", bind="query-params", width=280)
grouping = audit.grouping(analysis, by)
with headline:
    show_headline(sentences.grouping_sentence(grouping))
    if basis := f"{sentences.grouping_basis(grouping)} {repeats_note(analysis.timeline)}".strip():
        st.caption(literal(basis))
if grouping.table.empty:
    st.stop()

charted = grouping.leading(charts.CHARTED_GROUPS)
if bar := clicked(charts.complaints_by_group(charted, grouping.usual("complaint_rate")), by):
    group = charted["group"].iloc[bar["point_index"]]
    open_in_triage(
        grouping.members([group], complaints=True), f"Complaints, {by} {shortened(group, 80)}"
    )
largest = f"The {len(charted)} largest or most unusual are drawn. "
st.caption(f"{largest * (len(charted) < len(grouping.table))}{charts.MEANINGS['groups']}")

table = sentences.with_standouts(grouping.table if grouping.is_by_month else grouping.ranked)
table = table.round({"complaint_rate": 2})  # Streamlit would cut 72.7% to 72%.
picked = st.dataframe(
    table[["group", *COLUMNS]],
    hide_index=True,
    column_config={"group": st.column_config.TextColumn(by)} | COLUMNS,
    height="auto" if len(table) <= 10 else 387,
    on_select="rerun",
    key=f"groups-{by}",
).selection.rows
with st.container(horizontal=True):
    if st.button("Open the ticked in Triage", disabled=not picked):
        groups = table["group"].iloc[picked].tolist()
        open_in_triage(grouping.members(groups), f"{by}: {shortened(', '.join(groups), 80)}")
    file = audit.csv(grouping.table)
    st.download_button("Download the table", file, "groups.csv", icon=":material/download:")

if by == str(analysis.reading.product_column) and len(products := analysis.affected_products):
    st.header("What the mismatches do to each product")
    st.write(sentences.products_sentence(analysis))
    if bar := clicked(charts.product_shifts(products), "products"):
        product = products.index[int(bar["y"])]
        open_in_triage(analysis.of_product(product), f"Mismatches: {shortened(product, 80)}")
    st.caption(literal(sentences.products_method(analysis)))
