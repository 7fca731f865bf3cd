"""The Attacks page's finding: success against length, what follows, and one flipped review."""

import pandas as pd
import streamlit as st

from starlint.core.audit.robustness import (
    FALSE_POSITIVE_RATE,
    AttacksView,
    LengthEffect,
    Moves,
    Robustness,
    SuspectSurvival,
)
from starlint.core.report.charts import attacks as charts
from starlint.core.report.robustness import engine_note, example_label, mark_edits, reads_as
from starlint.core.wording import counted, share
from starlint.pages.shared.text import marked_text

from .form import NO_TOOLBAR, explain_style


def show_finding(view: AttacksView, tuned: bool, is_growing: bool) -> None:
    if (robustness := view.robustness) is None:
        return
    effect = robustness.by_typos.get(st.session_state.get("typos", ""))
    effect = effect or robustness.overall
    st.subheader(effect.headline, anchor=False)
    if is_growing:
        st.badge("Still attacking: these figures grow", icon=":material/hourglass_top:")
    st.write(
        f"Typos were put into reviews that the {'tuned' if tuned else 'pretrained'} model had read "
        "correctly and never trained on. A review **flips** when the model then takes praise for a "
        f"complaint, or the reverse. {effect.counts}"
    )
    left, right = st.columns([2, 1], gap="large")
    with left:
        st.segmented_control(
            "Typos in each review",
            robustness.by_typos,
            default=next(iter(robustness.by_typos)),
            required=True,
            key="typos",
        )
        st.plotly_chart(charts.success_by_length(effect), key="length", config=NO_TOOLBAR)
        st.caption(
            "Each dot is a group of reviews of about one length. "
            + (
                "Too few flipped, or held, to fit a curve."
                if effect.curve is None
                else "The line is fitted to all tries, and the band is its 95% interval."
            )
            + f" {engine_note(view.engines)}"
        )
    with right:
        st.markdown("**What follows for this file**")
        _show_short_share(robustness, effect)
        if robustness.suspects:
            _show_survival(robustness.suspects, effect.limit)


def _show_short_share(robustness: Robustness, effect: LengthEffect) -> None:
    short, reviews = robustness.shorter_than(effect.limit), len(robustness.words)
    with st.container(border=True, gap="xsmall"):
        st.metric(f"Reviews under {counted(effect.limit, 'word')}", share(short, reviews))
        advice = " Trust the model less on those." if effect.short_is_weaker else ""
        st.caption(f"{short:,} of the file's {counted(reviews, 'review')} are that short.{advice}")


def _show_survival(survival: SuspectSurvival, limit: int) -> None:
    with st.container(border=True, gap="xsmall"):
        if not survival.tested:
            st.write("The queue has no suspect to put typos into.")
            return
        label = f"Suspects that survive {counted(survival.typos, 'typo')}"
        st.metric(label, f"{survival.survived:,} of {survival.tested:,}")
        is_sample = survival.tested < survival.suspects
        sample = f" These are a sample of the queue's {survival.suspects:,}." if is_sample else ""
        st.caption(
            f"{survival.by_length(limit)} The attacked model is only one of those that rank the "
            f"queue, so all of them read the typos.{sample}"
        )


QUESTIONS = {
    "dsa": "DSA asks whether a text lies nearer the other side's reviews",
    "rde": "RDE asks how rare such a text is on its side",
}


def show_move(moves: Moves, backwards: bool) -> None:
    st.header("One review, flipped")
    examples = moves.examples
    left, right = st.columns(2, gap="large")
    with left:
        labels = list(map(example_label, examples["attack"], examples["original_text"]))
        line = examples.iloc[st.selectbox("Example", range(len(labels)), 0, labels.__getitem__)]
        explain_style(line["attack"])
        with st.container(border=True, gap="xsmall"):
            st.caption(f"As written, it reads as {reads_as(line['from_high'], backwards)}:")
            st.text(line["original_text"])
            st.caption(f"After the attack, it reads as {reads_as(line['high'], backwards)}:")
            marked_text(mark_edits(line["original_text"], line["attacked_text"]))
        _show_alarms(line)
    with right:
        figure = charts.move(line, moves.background, backwards)
        st.plotly_chart(figure, config=NO_TOOLBAR)
        st.caption("The model's map of your reviews: those that it reads alike lie together.")


def _show_alarms(line: pd.Series) -> None:
    known = [name for name in QUESTIONS if pd.notna(line.get(f"{name}_caught"))]
    for name in known:
        verdict = ":green-badge[Caught]" if line[f"{name}_caught"] else ":red-badge[Missed]"
        st.markdown(
            f"{verdict} {QUESTIONS[name]}. This one stands out more than "
            f"{line[f'{name}_share']:.0%} of untouched reviews."
        )
    if known:
        st.caption(
            f"Each sees only the text, and may flag {FALSE_POSITIVE_RATE:.0%} of untouched "
            "reviews. The Detectors page says how often they catch an attack."
        )
