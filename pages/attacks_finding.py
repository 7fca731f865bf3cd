"""The Attacks page's finding: success against length, and what follows for this file."""

import streamlit as st

from starlint.core.attacks.catalogue import SUSPECT_TYPO_COUNT
from starlint.core.attacks.length import LengthEffect
from starlint.core.report.charts import attacks as charts
from starlint.core.report.robustness import ALL_TYPOS, Robustness, SuspectSurvival
from starlint.core.wording import counted, share
from starlint.pages.shared.audit import DashboardAudit
from starlint.pages.shared.model_fields import may_send_to


def show_finding(audit: DashboardAudit, robustness: Robustness, tuned: bool) -> None:
    effect = robustness.by_typos.get(st.session_state.get("typos", ""))
    effect = effect or robustness.by_typos[ALL_TYPOS]
    st.subheader(effect.headline, anchor=False)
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
            default=ALL_TYPOS,
            required=True,
            key="typos",
        )
        st.plotly_chart(charts.success_by_length(effect), config={"displayModeBar": False})
        st.caption(
            "Each dot is a group of reviews of about one length. "
            + (
                "Too few flipped, or held, to fit a curve."
                if effect.curve is None
                else "The line is fitted to all tries, and the band is its 95% interval."
            )
        )
    with right:
        st.markdown("**What follows for this file**")
        _show_short_share(robustness, effect)
        if robustness.suspects:
            _show_survival(robustness.suspects, effect.limit)
        elif tuned:
            _offer_survival(audit)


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
        label = f"Suspects that survive {counted(SUSPECT_TYPO_COUNT, 'typo')}"
        st.metric(label, f"{survival.survived:,} of {survival.tested:,}")
        is_sample = survival.tested < survival.suspects
        sample = f" These are a sample of the queue's {survival.suspects:,}." if is_sample else ""
        st.caption(
            f"{survival.by_length(limit)} The attacked model is only one of those that rank the "
            f"queue, so all of them read the typos.{sample}"
        )


def _offer_survival(audit: DashboardAudit) -> None:
    with st.container(border=True):
        st.write("Would the queue's suspects still be found with typos in them?")
        blocked = not may_send_to(audit.settings.server, "survival") or audit.busy
        st.button("Find out", disabled=blocked, on_click=audit.start, args=("robustness",))
