"""One attacked review: its two texts, its move on the map, and whether DSA and RDE caught it."""

import pandas as pd
import streamlit as st

from starlint.core.attacks.rates import attack_title, mark_edits
from starlint.core.report.charts import attacks as charts
from starlint.core.report.robustness import Moves
from starlint.core.surprise.evaluation import FALSE_POSITIVE_RATE
from starlint.core.wording import shortened
from starlint.pages.attacks_form import explain_style
from starlint.pages.shared.audit import DashboardAudit
from starlint.pages.shared.text import marked_text

QUESTIONS = {
    "dsa": "DSA asks whether a text lies nearer the other side's reviews",
    "rde": "RDE asks how rare such a text is on its side",
}


def show_move(audit: DashboardAudit, moves: Moves) -> None:
    st.header("One review, flipped")
    examples, backwards = moves.examples, audit.store.scale.backwards
    left, right = st.columns(2, gap="large")
    with left:
        labels = [
            f"{attack_title(attack)}: {shortened(text, 70)}"
            for attack, text in zip(examples["attack"], examples["original_text"], strict=True)
        ]
        line = examples.iloc[st.selectbox("Example", range(len(labels)), 0, labels.__getitem__)]
        explain_style(line["attack"])
        with st.container(border=True, gap="xsmall"):
            st.caption(f"As written, it reads as {_tone(line['from_high'], backwards)}")
            st.text(line["original_text"])
            st.caption(f"After the attack, it reads as {_tone(line['high'], backwards)}")
            marked_text(mark_edits(line["original_text"], line["attacked_text"]))
        _show_alarms(line)
    with right:
        figure = charts.move(line, moves.background, backwards)
        st.plotly_chart(figure, config={"displayModeBar": False})
        st.caption("The model's map of your reviews: those that it reads alike lie together.")


def _tone(high: float, backwards: bool) -> str:
    tone = "praise" if (high > 0.5) != backwards else "a complaint"
    return f"**{tone}** ({min(max(high, 1 - high), 0.99):.0%} sure):"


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
