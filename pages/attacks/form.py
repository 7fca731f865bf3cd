"""Starts another attack: on the audit's reviews, on a typed review, or from a TextAttack log."""

from typing import Any

import pandas as pd
import streamlit as st

from starlint.core.audit.robustness import (
    ATTACKS,
    LEAST_QUERIES,
    MAX_TYPED_CHARACTERS,
    PROBE_ATTACK,
    QUERIES,
    TYPO_RATE,
    LastRun,
    TextPrediction,
)
from starlint.core.report.charts.attacks import success_by_length
from starlint.core.report.robustness import (
    attack_text,
    attack_title,
    engine_note,
    mark_edits,
    reads_as,
    style_note,
)
from starlint.pages.shared.audit import DashboardAudit
from starlint.pages.shared.text import literal, marked_text

# A form, and its result beside it.
COLUMNS = (1, 2)
NO_TOOLBAR = {"displayModeBar": False}


def explain_style(*attacks: str) -> None:
    if note := style_note(attacks):
        st.caption(note)


def offer_attack(audit: DashboardAudit) -> None:
    form, result = st.columns(COLUMNS, gap="large")
    with form:
        names = list(ATTACKS)
        attack = st.selectbox("Attack", names, names.index("textfooler"), attack_title, "attack")
        st.caption(f"{ATTACKS[attack].description} {style_note([attack])}")
        choices: dict[str, Any] = {
            "reviews": st.number_input(
                "Reviews to attack", 1, value=None, placeholder="A few minutes' worth"
            )
        }
        if ATTACKS[attack].searches:
            choices["queries"] = st.number_input(
                "Versions of each",
                LEAST_QUERIES,
                value=QUERIES,
                help="The most versions of one review that the attacker may show to the model.",
            )
        if "rate" in ATTACKS[attack].takes:
            choices["rate"] = st.number_input("Typos per word", 0.01, 1.0, TYPO_RATE)
        if st.button("Start the attack", type="primary", disabled=audit.busy):
            audit.start("attack", attack=attack, **choices)
            st.rerun()
    with result.container(border=True, height="stretch"):
        _show_last_run(audit.last_run, audit.is_attacking)


def _show_last_run(run: LastRun | None, is_growing: bool) -> None:
    if run is None:
        st.caption("The result will appear here, and grow while the attack runs.")
        return
    if run.effect is None:
        st.write(
            "Attacking the first reviews…" if is_growing else "The last run changed no review."
        )
        return
    st.markdown(f"{'So far: ' if is_growing else ''}{literal(attack_text(run.totals))}.")
    chart, examples = st.columns([3, 2])
    chart.plotly_chart(success_by_length(run.effect, height=250), key="run", config=NO_TOOLBAR)
    with examples:
        show_examples(run.examples.head(2), run.backwards)
    if note := engine_note(run.engines):
        st.caption(note)


def show_examples(successes: pd.DataFrame, backwards: bool) -> None:
    for success in successes.itertuples():
        with st.container(border=True, gap="xsmall"):
            st.text(success.original_text)
            marked_text(mark_edits(success.original_text, success.attacked_text))
            st.caption(f"It now reads as {reads_as(success.high, backwards)}.")


def offer_import(audit: DashboardAudit, logs: pd.DataFrame) -> None:
    form, result = st.columns(COLUMNS, gap="large")
    log = form.file_uploader("A CSV log from TextAttack", max_upload_size=100)
    if log and form.button("Check the log", disabled=audit.busy):
        audit.start_log(log.getvalue(), log.name)
        st.rerun()
    with result.container(border=True, height="stretch"):
        if len(logs):
            st.text(attack_text(logs))
        st.caption("A log's successes count only if they fool this model too.")


def show_probe(audit: DashboardAudit) -> None:
    form, result = st.columns(COLUMNS, gap="large")
    with form.form("probe", border=False):
        text = st.text_area("A review of your own", max_chars=MAX_TYPED_CHARACTERS, height=80)
        names = list(ATTACKS)
        attack = st.selectbox("Attack it with", names, names.index(PROBE_ATTACK), attack_title)
        explain_style(*names)
        if st.form_submit_button("Attack this review", disabled=audit.busy):
            audit.start_probe(text, attack)
            st.rerun()
    with result.container(border=True, height="stretch"):
        if (probe := audit.last_probe) is None:
            st.caption("What the model makes of it will appear here, before and after the attack.")
            return
        _show_prediction("As typed", probe.before, probe.before.text)
        title = attack_title(probe.attack)
        if probe.after.text == probe.before.text:
            st.write(f"{title} found nothing to change in this text.")
        else:
            outcome = "fooled the model" if probe.succeeded else "did not fool the model"
            _show_prediction(f"{title} {outcome}", probe.after, probe.before.text)
        st.caption(
            "Surprise is how much nearer the text lies to the other side's reviews than to those "
            "of the side that the model first gave it. The measure is called DSA3."
        )


def _show_prediction(title: str, prediction: TextPrediction, original: str) -> None:
    st.markdown(f"**{title}**")
    marked_text(mark_edits(original, prediction.text))
    facts = [
        f"Reads as **{literal(prediction.rating_name)}**",
        f"chance of a high rating **{prediction.high:.0%}**",
    ]
    if pd.notna(prediction.dsa):
        facts.append(
            f"surprise **{prediction.dsa:.2f}**, above {prediction.dsa_share:.0%} of reviews"
        )
    st.caption(" · ".join(facts))
