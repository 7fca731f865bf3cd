"""Estimate: how many mismatches the whole file has, from a random sample that a person reads."""

import pandas as pd
import streamlit as st

from starlint.core.judging.estimate import Estimate, drawn_sample, tally
from starlint.core.judging.sample import LARGEST_SAMPLE, earlier_sample, top_up_sample
from starlint.core.judging.stratified import ROUND
from starlint.core.judging.verdicts import MISMATCH
from starlint.core.judging.worklist import worklist
from starlint.pages.estimate_cards import show_sample_cards
from starlint.pages.shared.auditor import choose_auditor
from starlint.pages.shared.current import current_audit
from starlint.pages.shared.figures import show_figures
from starlint.pages.shared.job import stop_without

SIZES = {50: "50, a first look", 100: "100", 200: "200", 400: "400, for a report"}
MORE = 100

audit = current_audit("Estimate")
store, reviews = audit.store, audit.reading.usable_rows
found = audit.load(worklist)
if found is None:
    stop_without(audit, "a random sample to read")
queue = found
who, _ = choose_auditor()


def offer_top_up() -> None:
    st.markdown(
        "**The earlier audit's sample still counts** for the reviews that are in this export too. "
        "It is topped up with some of the new ones as soon as the queue is final."
    )
    if st.button("Top it up now", disabled=not store.writable):
        top_up_sample(store)
        st.rerun()


def offer_sample() -> None:
    st.markdown(
        "**How big is the problem?** The queue can't say: it shows what the model suspects, not "
        "what it missed. Read a random sample of the whole file, and you get the share of "
        "mismatches with a margin that you can defend."
    )
    st.markdown(
        "You see each review with its rating and nothing else, so the model can't sway you. "
        "Suspect reviews are drawn more often and count for less, so you read fewer than "
        "a simple sample would need."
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
    if st.button("Draw the sample", type="primary", shortcut="N", disabled=not store.writable):
        audit.sample(size)
        st.rerun()


def read_sample(unread: int) -> None:
    show_sample_cards(store, queue, who, unread)
    with st.expander("The estimate so far", key="so-far", on_change="rerun") as so_far:
        if so_far.open:
            estimate = audit.estimate
            needs = f"It needs {ROUND} reviews read at least, with one from every group."
            st.markdown(estimate.sentence if estimate else needs)
            st.caption("Read to the end: to stop when the figure pleases you makes it biased.")


def show_result(sample: pd.DataFrame, estimate: Estimate) -> None:
    st.markdown(f"**{estimate.sentence}**")
    if estimate.with_earlier:
        st.markdown(f"Together with the earlier exports: {estimate.with_earlier.sentence}")
    least, confirmed = estimate.unclear_as_right, audit.verdicts["verdict"] == MISMATCH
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
        more = min(MORE, min(reviews, LARGEST_SAMPLE) - len(sample))
        if more > 0 and st.button(f"Read {more} more", shortcut="N", disabled=not store.writable):
            audit.sample(len(sample) + more)
            st.rerun()
        if st.button("Undo", shortcut="Z", disabled=not store.writable):
            if audit.undo(who=who, in_sample=True):
                st.rerun()
            st.caption("You have no verdict here to undo.")

    if estimate.unclear:
        st.header("With unclear reviews counted each way")
        ways = {"As right": least, "As mismatches": estimate.unclear_as_mismatch}
        rates = [(f"{way.rate:.1%}", f"{way.low:.1%} to {way.high:.1%}") for way in ways.values()]
        table = pd.DataFrame(rates, list(ways), ["Mismatch rate", "95% interval"])
        st.table(table.rename_axis(f"{estimate.unclear:,} unclear"), border="horizontal")

    st.header("Where the sample came from")
    st.caption(
        "Each export was cut into three groups by mismatch score, and each was sampled at random. "
        "A group counts by its size, so the estimate is sound even where the model is wrong."
    )
    groups = tally(sample).rename(columns=str.capitalize).rename_axis("Group")
    st.table(groups.map("{:,}".format), border="horizontal")


sample = drawn_sample(store)
if sample.empty and earlier_sample(store)[1].share:
    offer_top_up()
elif sample.empty:
    offer_sample()
elif unread := (sample["verdict"] == "").sum():
    read_sample(unread)
elif estimate := audit.estimate:
    show_result(sample, estimate)
