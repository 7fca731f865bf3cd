"""Themes: what complaints and praise are about, what each costs, and checking its reviews."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from starlint.core.audit.themes import COMPLAINT, LONGEST_NAME, PRAISE, ThemeDetail, ThemesView
from starlint.core.report.charts import themes as charts
from starlint.core.report.themes import UNTHEMED, size_sentence, themes_sentence
from starlint.pages.shared.access import may_manage
from starlint.pages.shared.auditor import auditor_name
from starlint.pages.shared.current import current_audit, open_in_triage
from starlint.pages.shared.figures import clicked, show_quote
from starlint.pages.shared.text import literal, marked_text

_KINDS = {COMPLAINT: "Complaints", PRAISE: "Praise"}
_READ, _DOUBTFUL, _RANDOM = "Read", "Check the doubtful", "Random check"
_CHECKING = {
    _DOUBTFUL: "The most doubtful review comes first, and the theme learns from each answer.",
    _RANDOM: "These are drawn at random, to correct the count and narrow its range.",
}

audit = current_audit("Themes")
kind = st.session_state.get("theme-kind") or COMPLAINT
if (view := audit.themes_view(kind)) is None:
    if audit.active_task or not audit.is_ranked:
        st.info("This page will show the themes when the audit gets there.")
    else:
        st.info("This audit's reviews have not been sorted into themes.")
        start = partial(audit.start, "themes")
        st.button("Find the themes", type="primary", disabled=audit.busy, on_click=start)
    st.stop()

locked, who = not (audit.writable and may_manage(audit)), auditor_name()


def rename(name: str, new_name: str) -> None:
    audit.rename_theme(name, new_name, kind=kind, who=who)
    st.session_state["theme"] = " ".join(new_name.split())


def save(name: str) -> None:
    typed, merged, part = (st.session_state.get(f"{f}-{name}") for f in ("name", "merge", "split"))
    if part:
        audit.split_theme(name, part, kind=kind, who=who)
    rename(name, merged or (typed or "").strip() or name)


def _as_csv(view: ThemesView) -> bytes:
    return audit.csv(view.with_quotes())


def draw_adding() -> None:
    with st.form("add", clear_on_submit=True, border=False):
        description = st.text_input(
            "Describe it", placeholder="the parcel never arrived", max_chars=LONGEST_NAME
        )
        typed = st.text_area("Reviews that raise it, one to a line (optional)")
        if st.form_submit_button("Add", disabled=audit.busy) and description.strip():
            examples = [line for line in typed.splitlines() if line.strip()]
            audit.start("themes", describe=description, examples=examples, kind=kind, who=who)
            st.rerun()


def draw_edits() -> None:
    edits = audit.theme_edits
    if (edits := edits[edits["kind"] == kind]).empty:
        return
    with st.expander("Edits", expanded=True):
        for number, edit in edits[["number", "edit"]].to_numpy()[::-1]:
            row = st.container(horizontal=True, vertical_alignment="center")
            row.text(edit, width="stretch")
            undo = partial(audit.undo_theme_edit, number, who=who)
            row.button("Undo", f"undo-{number}", on_click=undo, disabled=locked, type="tertiary")


def draw_reading(name: str, others: list[str], detail: ThemeDetail) -> None:
    members = detail.members
    if len(detail.parts):
        parts = (f"{literal(str(part))} ({count:,})" for part, count in detail.parts.items())
        st.caption(f"**Parts:** {' · '.join(parts)}")
    for rating, quote in detail.quotes:
        show_quote(f"Rated {rating}", quote)
    if not (detail.quotes or members.empty):
        st.caption("No quote was found that surely shows this. Read its reviews in Triage.")
    if detail.timeline is not None:
        st.plotly_chart(charts.theme_over_time(detail.timeline), config={"displayModeBar": False})
    with st.container(horizontal=True, gap="xsmall"):
        if st.button("Open in Triage", type="primary", disabled=members.empty):
            open_in_triage(members["review"], f"Theme: {name}")
        st.download_button(
            "Download",
            lambda: audit.with_own_columns(
                members.set_index("review")[["theme", "part", "passage"]]
            ),
            "theme-reviews.csv",
            disabled=members.empty,
        )
        edit = st.popover("Edit", disabled=locked, key=f"popover-{name}")
        with edit, st.form(f"edit-{name}", border=False, clear_on_submit=True):
            st.text_input("Name", name, max_chars=LONGEST_NAME, key=f"name-{name}")
            st.selectbox("Merge it into", others, index=None, key=f"merge-{name}")
            if len(detail.parts):
                st.selectbox("Split off", detail.parts.index, index=None, key=f"split-{name}")
            with st.container(horizontal=True, horizontal_alignment="distribute"):
                st.form_submit_button("Save", type="primary", on_click=save, args=(name,))
                st.form_submit_button("Delete", on_click=rename, args=(name, ""))


def draw_checking(view: ThemesView, name: str, mode: str, detail: ThemeDetail) -> None:
    """A key belongs to the card on screen, so a hasty second press never judges the next one."""
    card, row = view.card(name, mode == _RANDOM), st.container(horizontal=True, gap="xsmall")

    def press(label: str, key: str, act: Callable[[], Any], enabled: bool) -> None:
        own = f"{key}-{name}-{card and card.review}"
        row.button(
            label, own, on_click=act, shortcut=key, disabled=not (enabled and audit.writable)
        )

    for label, key, belongs in (("Raises it", "Y", True), ("Doesn't", "N", False)):
        options: dict[str, Any] = {
            "random": mode == _RANDOM,
            "kind": kind,
            "who": who,
            "wait": False,
        }
        check = partial(audit.check_theme, name, card and card.review, belongs, **options)
        press(label, key, check, card is not None)
    press(
        "Undo",
        "Z",
        partial(audit.undo_theme_check, name, kind=kind, who=who, wait=False),
        any(detail.checks),
    )
    if card:
        before, passage, after = (
            card.text.partition(card.passage) if card.passage else (card.text, "", "")
        )
        with st.container(key="theme-card", gap="xsmall"):
            st.caption(f"Rated {literal(card.rating)}")
            marked_text([(before, False), (passage, bool(passage)), (after, False)])
    else:
        st.write("No review is left to check.")
    st.caption(
        "{} Checked so far: {:,}, of which {:,} at random.".format(_CHECKING[mode], *detail.checks)
    )


st.subheader(literal(themes_sentence(view.table, kind)), anchor=False)
left, right = st.columns([11, 9], gap="large")
with left:
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        hidden: dict[str, Any] = {"required": True, "label_visibility": "collapsed"}
        st.segmented_control(
            "Kind",
            _KINDS,
            default=COMPLAINT,
            format_func=lambda kind: _KINDS[kind],
            key="theme-kind",
            **hidden,
        )
        by_size = (
            st.segmented_control("Order", ["By size", "By stars"], default="By size", **hidden)
            == "By size"
        )
    themes = view.table if by_size else view.by_impact
    names, unthemed = themes["name"].tolist(), view.unthemed
    if names or unthemed:
        figure = (
            charts.theme_sizes(themes, kind, unthemed)
            if by_size
            else charts.theme_impacts(themes, kind)
        )
        bar = clicked(figure, f"sizes-{kind}-{by_size}")
        # A chart keeps its selection, which must not undo a later choice from the list.
        is_fresh, st.session_state["theme-bar"] = bar != st.session_state.get("theme-bar"), bar
        if bar and is_fresh and (place := int(bar["y"])) < len(names):
            st.session_state["theme"] = names[place]
        elif bar and is_fresh and (rest := list(unthemed)[place - len(names) :]):
            open_in_triage(unthemed[rest[0]], f"Themes: {UNTHEMED[rest[0]]}")
        meaning = charts.SIZES_MEANING if by_size else charts.IMPACT_MEANING
        st.caption(f"Click a bar to read its reviews. {meaning}")
    with st.container(horizontal=True):
        with st.popover("Add a theme", icon=":material/add:", disabled=locked):
            draw_adding()
        file = "themes.csv" if kind == COMPLAINT else "praise.csv"
        st.download_button("All themes", partial(_as_csv, view), file, icon=":material/download:")
    draw_edits()

if names:
    with right.container(border=True):
        if st.session_state.get("theme") not in names:
            st.session_state["theme"] = names[0]
        name = st.selectbox("Theme", names, key="theme", label_visibility="collapsed")
        theme, detail = themes.iloc[names.index(name)], view.detail(name)
        if detail.members.empty:
            st.write("No review fits it. Try the words that a reviewer would use.")
        else:
            st.write(size_sentence(theme, kind))
        if detail.is_new:
            st.caption("It is new: proposed for the reviews that the list left over.")
        mode = st.segmented_control(
            "Mode", [_READ, *_CHECKING], default=_READ, key="theme-mode", **hidden
        )
        if mode in _CHECKING:
            draw_checking(view, name, mode, detail)
        else:
            draw_reading(name, [other for other in names if other != name], detail)
