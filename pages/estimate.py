"""Estimate: how many mismatches the whole file has, from a random sample that a person reads."""

import pandas as pd
import streamlit as st

from starlint.core.judging.estimate import (
    MOST_READINGS,
    Estimate,
    drawn_sample,
    estimate_from,
    plan_sample,
    tally,
)
from starlint.core.judging.stratified import ROUND
from starlint.core.judging.verdicts import MISMATCH, current_verdicts
from starlint.core.judging.worklist import opposite, worklist
from starlint.pages.shared import card
from starlint.pages.shared.audit import loaded
from starlint.pages.shared.auditor import auditor_name
from starlint.pages.shared.current import current_audit
from starlint.pages.shared.figures import show_figures
from starlint.pages.shared.job import stop_without
from starlint.pages.shared.sitting import current_sitting
from starlint.pages.shared.verdict_keys import undo_button, verdict_keys

SIZES = {50: "50, a first look", 100: "100", 200: "200", 400: "400, for a report"}
MORE = 100

opened = current_audit("Estimate")
audit = opened.store
reviews, scale = audit.reading.usable_rows, audit.reading.scale
found = loaded(audit, worklist)
if found is None:
    stop_without(opened, "a random sample to read")
queue = found
backwards = (audit.summary() or {}).get("backwards", False)
sitting = current_sitting(audit, auditor_name(), "sample")
card.style_cards()


def offer_sample() -> None:
    st.markdown(
        "**How big is the problem?** The queue can't say: it shows what the model suspects, not "
        "what it missed. Read a random sample of the whole file, and you get the share of "
        "mismatches with a margin that you can defend."
    )
    st.markdown(
        "You see each review with its rating and nothing else, so the model can't sway you. "
        "Suspect reviews are drawn more often and count for less, which takes fewer readings than "
        "a simple sample does."
    )
    sizes = {size: label for size, label in SIZES.items() if size < reviews}
    if reviews <= max(SIZES):
        sizes[reviews] = f"All {reviews:,}"
    size = st.segmented_control(
        "How many will you read?",
        sizes,
        default=min(200, reviews),
        required=True,
        format_func=sizes.__getitem__,
    )
    st.caption(
        f"At ten seconds a review, that is about {max(1, round(size / 6))} min. You can pause, "
        "share the work, and add more later. The more you read, the narrower the margin."
    )
    if st.button("Draw the sample", type="primary", shortcut="N"):
        plan_sample(audit, size)
        st.rerun()


def read_sample(sample: pd.DataFrame, unread: pd.Index) -> None:
    if sitting.card is None:
        sitting.card = int(unread[0])
    shown, read = [sitting.card], len(sample) - len(unread)
    st.progress(read / len(sample), f"{read:,} of {len(sample):,} read")
    left, right = st.columns([13, 5])
    with left:
        review = queue.loc[sitting.card]
        card.draw_card(card.plain_review(review, scale, backwards))
        st.caption(
            "It is a **mismatch** if the text belongs on the other side of the scale: praise under "
            "a poor rating, or a complaint under a good one. One step off is not. If you can't "
            "tell, say **Unclear**; there is no skipping, which would bend the sample."
        )
    with right, st.container(gap="xsmall"):
        mirrored = opposite(queue.loc[shown, "rating"], scale).iloc[0]
        verdict_keys(sitting, review["rating"], mirrored, lambda: shown)
        sitting.show_last()
    with left.expander("The estimate so far", key="so-far", on_change="rerun") as so_far:
        if so_far.open:
            estimate = estimate_from(sample)
            st.markdown(estimate.sentence if estimate else f"It needs {ROUND} readings at least.")
            st.caption("Read to the end: to stop when the figure pleases you makes it biased.")


def show_result(sample: pd.DataFrame, estimate: Estimate) -> None:
    st.markdown(f"**{estimate.sentence}**")
    least, confirmed = estimate.unclear_as_right, current_verdicts(audit)["verdict"] == MISMATCH
    figures = [
        (
            "Estimated mismatches",
            f"{least.rate * reviews:,.0f}",
            f"between {least.low * reviews:,.0f} and {least.high * reviews:,.0f}, from the sample",
        ),
        ("Suspects", f"{queue['suspect'].sum():,}", "the model's opinion"),
        ("Confirmed", f"{confirmed.sum():,}", "judged a mismatch by a person"),
    ]
    show_figures(*figures)
    st.caption(
        "These are three different things: only the first speaks of the whole file. A 95% "
        "interval is a range made in a way that holds the true figure 19 times in 20."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        more = min(MORE, min(reviews, MOST_READINGS) - len(sample))
        if more and st.button(f"Read {more} more", shortcut="N"):
            plan_sample(audit, len(sample) + more)
            st.rerun()
        undo_button(sitting, stretch=False)
        sitting.show_last()

    st.header("With unclear readings counted each way")
    ways = {"As right": least, "As mismatches": estimate.unclear_as_mismatch}
    rates = [(f"{way.rate:.1%}", f"{way.low:.1%} to {way.high:.1%}") for way in ways.values()]
    table = pd.DataFrame(rates, list(ways), ["Mismatch rate", "95% interval"])
    st.table(table.rename_axis(f"{estimate.unclear:,} unclear"), border="horizontal")

    st.header("Where the readings came from")
    st.caption(
        "The file was cut into three groups by mismatch score, and each was sampled at random. "
        "A group counts by its size, so the estimate is sound even where the model is wrong."
    )
    groups = tally(sample).rename(columns=str.capitalize).rename_axis("Group")
    st.table(groups.map("{:,}".format), border="horizontal")


@st.fragment
def work() -> None:
    sample = drawn_sample(audit)
    unread = sample.index[sample["verdict"] == ""]
    if sample.empty:
        offer_sample()
    elif len(unread):
        read_sample(sample, unread)
    elif estimate := estimate_from(sample):
        show_result(sample, estimate)


work()
