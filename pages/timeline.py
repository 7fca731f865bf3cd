"""Timeline: what broke and when, what it cost, and whether it is over."""

import streamlit as st

from starlint.core.audit.answers import PERIODS
from starlint.core.report import claims
from starlint.core.report.charts import timeline as charts
from starlint.core.wording import counted, day_name, period_name
from starlint.pages.shared.current import current_audit, open_in_triage, open_page
from starlint.pages.shared.figures import clicked, ranked_analysis, show_headline, show_quote
from starlint.pages.shared.text import literal

_BADGES = {"over": "green", "ongoing": "red", "unknown": "orange"}
_LISTED = 12

audit = current_audit("Timeline")
timeline = ranked_analysis(audit, "what changed").timeline
show_headline(claims.timeline_headline(timeline))
if not audit.is_finished and timeline.themes.empty:
    st.caption("The themes are still to come, and may bring more incidents.")
if timeline.has_dates:
    with st.container(horizontal=True):
        code = st.segmented_control(
            "By",
            timeline.periods,
            default=timeline.usual_period,
            format_func=lambda code: PERIODS[code].title(),
            required=True,
        )
        subject = (
            st.selectbox("Follow", timeline.subjects, width=320) if timeline.subjects else None
        )
    if mark := clicked(charts.over_time(timeline, code, subject), f"timeline-{code}-{subject}"):
        period = timeline.by_period(code).index[mark["point_index"]]
        counted_subject = subject if mark["curve_number"] == 0 else None
        label = ": ".join(filter(None, [period_name(period), counted_subject]))
        open_in_triage(timeline.in_period(period, counted_subject), label)
    undated = f" Left out for having no date: {counted(timeline.undated, 'rating')}."
    left_out = f"{undated * bool(timeline.undated)} {claims.repeats_note(timeline)}"
    st.caption(f"{charts.MEANING} Click a mark to read its reviews.{left_out}")

if timeline.incidents:
    st.header("Incidents")
for at, incident in enumerate(timeline.incidents[:_LISTED]):
    left, right = st.container(border=True).columns(2, gap="medium")
    with left.container(gap="xsmall"):
        badge = f":{_BADGES[incident.status]}-badge[{claims.STATUSES[incident.status]}]"
        st.markdown(f"**{literal(claims.incident_title(incident))}** {badge}")
        st.caption(literal(claims.incident_place(incident)))
        st.write(claims.incident_evidence(incident))
        if st.button(f"Read its {counted(len(incident.members), 'review')}", key=f"incident-{at}"):
            open_in_triage(incident.members, f"Incident: {incident.name}")
    with right:
        for title, text in claims.incident_quotes(timeline, incident):
            show_quote(title, text)
if timeline.incidents:
    label = f"Download {counted(len(timeline.incidents), 'incident')}"
    file = audit.csv(timeline.incident_table)
    st.download_button(label, file, "incidents.csv", icon=":material/download:")

if timeline.steps or (timeline.has_dates and timeline.incidents):
    st.header("The average")
    if not timeline.steps:
        st.write(claims.no_step(timeline))
for step in sorted(timeline.steps, key=lambda step: step.day):
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(claims.say(step))
        if st.button(
            "Compare",
            key=f"step-{day_name(step.day)}",
            type="tertiary",
            icon=":material/compare_arrows:",
        ):
            st.session_state[f"since-{audit.folder}"] = step.day.date()
            open_page("compare")

if timeline.spells:
    st.header("Busy spells")
for at, spell in enumerate(timeline.spells):
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(literal(claims.say(spell)), width="stretch")
        reviews = timeline.with_text(spell.records)
        if st.button("Read them", key=f"spell-{at}", disabled=reviews.empty):
            open_in_triage(reviews, f"Busy spell from {day_name(spell.start)}")
