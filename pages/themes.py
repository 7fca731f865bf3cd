"""Themes: what the complaints are about, and how much of each hides under good ratings."""

import streamlit as st

from starlint.core.findings.themes import LONGEST_NAME, read_edits
from starlint.core.report.charts import summary as charts
from starlint.core.report.replies import with_own_columns
from starlint.core.report.spreadsheet import to_csv
from starlint.core.report.themes import quoted, theme_timeline, themed_reviews, themes_sentence
from starlint.core.store.results import THEMES
from starlint.core.wording import counted
from starlint.pages.shared.analysis import analysis_of, clicked, show_quote
from starlint.pages.shared.current import current_audit
from starlint.pages.shared.selection import open_in_triage
from starlint.pages.shared.text import literal

audit = current_audit("Themes")
if not audit.store.results.has(THEMES):
    if audit.store.busy or audit.store.summary() is None:
        st.info("This page will show the themes of the complaints when the audit gets there.")
    else:
        st.info("This audit's complaints have not been sorted into themes.")
        st.button(
            "Find the themes",
            type="primary",
            disabled=audit.busy,
            on_click=audit.start,
            args=("themes",),
        )
    st.stop()

analysis = analysis_of(audit, "the themes")
themes, locked = analysis.themes, not audit.store.writable
names = themes["name"].tolist()
st.subheader(literal(themes_sentence(themes)), anchor=False)
left, right = st.columns([11, 9], gap="large")

with left:
    if names:
        bar = clicked(charts.theme_sizes(themes), "sizes")
        # A chart keeps its selection, which must not undo a later choice from the list.
        if bar != st.session_state.get("theme-bar") and bar:
            st.session_state["theme"] = names[min(int(bar["y"]), len(names) - 1)]
        st.session_state["theme-bar"] = bar
        st.caption(f"Click a bar to read its reviews. {charts.MEANINGS['themes']}")
    with st.form("add", clear_on_submit=True, border=False):
        row = st.container(horizontal=True, vertical_alignment="bottom")
        description = row.text_input(
            "Add a theme by describing it",
            placeholder="the parcel never arrived",
            max_chars=LONGEST_NAME,
        )
        if row.form_submit_button("Add", disabled=audit.busy) and description.strip():
            audit.start("themes", describe=description)
            st.rerun()
    with st.container(horizontal=True):
        table = to_csv(themes, for_excel=True)
        st.download_button("All themes", table, "themes.csv", icon=":material/download:")
        if "" in read_edits(audit.store).names.values():
            st.button(
                "Show hidden themes", on_click=audit.rename_theme, args=("", None), disabled=locked
            )
if not names:
    st.stop()


def rename(name: str, new_name: str | None) -> None:
    audit.rename_theme(name, new_name)
    st.session_state["theme"] = " ".join((new_name or "").split())


def submit(name: str) -> None:
    typed, merged = (st.session_state[f"{field}-{name}"] for field in ("name", "merge"))
    rename(name, merged or typed.strip() or name)


with right.container(border=True):
    if st.session_state.get("theme") not in names:
        st.session_state["theme"] = names[0]
    name = st.selectbox("Theme", names, key="theme")
    theme = themes.iloc[names.index(name)]
    members = themed_reviews(audit.store, analysis.reviews).loc[
        lambda lines: lines["theme"] == name
    ]
    if members.empty:
        st.write("No complaint fits it. Try the words that a reviewer would use.")
    else:
        trend = f" It is **{theme['trend']}**." if theme["trend"] else ""
        st.write(
            f"{counted(theme['reviews'], 'review')}, of which {theme['hidden']:,} "
            f"({theme['hidden_share']:.0%}) have a good rating.{trend}"
        )
    for line in quoted(members).itertuples():
        show_quote(f"Rated {analysis.scale.name(line.rating)}", line.quote)
    if len(members) and (timeline := theme_timeline(members, analysis.reviews)) is not None:
        st.plotly_chart(charts.theme_over_time(timeline), config={"displayModeBar": False})
    with st.container(horizontal=True, gap="xsmall"):
        if st.button("Open in Triage", type="primary", disabled=members.empty):
            open_in_triage(members["review"], f"Theme: {name}")
        st.download_button(
            "Download",
            lambda: with_own_columns(
                audit.store, members.set_index("review")[["theme", "passage"]]
            ),
            "theme-reviews.csv",
            disabled=members.empty,
        )
        with st.popover("Edit", disabled=locked), st.form(f"edit-{name}", border=False):
            st.text_input("Name", name, max_chars=LONGEST_NAME, key=f"name-{name}")
            others = [other for other in names if other != name]
            st.selectbox("Or merge it into", others, index=None, key=f"merge-{name}")
            with st.container(horizontal=True):
                st.form_submit_button("Save", type="primary", on_click=submit, args=(name,))
                st.form_submit_button("Hide", on_click=rename, args=(name, ""))
                st.form_submit_button("Undo changes", on_click=rename, args=(name, None))
