"""Groups: where and when the complaints and the mismatches come, with chance accounted for."""

import streamlit as st

from starlint.core.report.charts import summary as charts
from starlint.core.report.groups import MONTH, possible_groupings
from starlint.core.report.spreadsheet import to_csv
from starlint.core.wording import shortened
from starlint.pages.shared.analysis import analysis_of, clicked
from starlint.pages.shared.current import current_audit
from starlint.pages.shared.selection import open_in_triage
from starlint.pages.shared.text import literal

COLUMNS = {
    "ratings": st.column_config.NumberColumn("Ratings", format="localized", width=70),
    "published": st.column_config.NumberColumn("Average", format="%.2f", width=75),
    "implied": st.column_config.NumberColumn("Texts imply", format="%.2f", width=90),
    "complaint_rate": st.column_config.NumberColumn("Complaints", format="%.0f%%", width=90),
    "mismatches": st.column_config.NumberColumn("Suspects", format="localized", width=80),
    "stands_out": st.column_config.TextColumn("Beyond chance", width=300),
}

audit = current_audit("Groups")
analysis = analysis_of(audit, "the groups")
if not (choices := possible_groupings(audit.store)):
    st.info("The file has only texts and ratings. Export it with dates, versions or products.")
    st.stop()
by = st.selectbox("Group by", choices, key="by", bind="query-params", width=280)
grouping = analysis.grouped_by(by)
st.markdown(f"##### {literal(grouping.sentence)}")
if grouping.table.empty:
    st.stop()

charted = grouping.charted
if bar := clicked(charts.complaints_by_group(charted, grouping.usual("complaint_rate")), by):
    group = charted["group"].iloc[bar["point_index"]]
    open_in_triage(grouping.members([group]), f"{by}: {shortened(group, 80)}")
largest = f"The {len(charted)} largest or most unusual are drawn. "
st.caption(f"{largest * (len(charted) < len(grouping.table))}{charts.MEANINGS['groups']}")

table = grouping.listed(notable_first=by != MONTH)
picked = st.dataframe(
    table[["group", *COLUMNS]].assign(complaint_rate=100 * table["complaint_rate"]),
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
    file = to_csv(grouping.table, for_excel=True)
    st.download_button("Download the table", file, "groups.csv", icon=":material/download:")
