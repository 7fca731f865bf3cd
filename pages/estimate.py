"""Estimate: how many mismatches the whole file has, from a random sample that a person reads."""

from functools import partial

import pandas as pd
import streamlit as st

from starlint.core.audit.sample import ROUND, Estimate, SampleView, minutes_to_read
from starlint.pages.shared.auditor import auditor_name
from starlint.pages.shared.current import current_audit
from starlint.pages.shared.figures import show_figures
from starlint.pages.shared.job import stop_without
from starlint.pages.shared.presses import Json, Wants
from starlint.pages.shared.verdict_panel import CARDS_AHEAD, entry, verdict_panel

SIZES = {50: "50, a first look", 100: "100", 200: "200", 400: "400, for a report"}
MORE = 100

audit = current_audit("Estimate")
found = audit.sample_view()
if found is None:
    stop_without(audit, "a random sample to read")
sample, reviews = found, found.reviews
who = auditor_name()


def offer_top_up() -> None:
    st.markdown(
        "**The earlier audit's sample still counts** for the reviews that are in this export too. "
        "It is topped up with some of the new ones as soon as the queue is final."
    )
    if st.button("Top it up now", disabled=not audit.writable):
        audit.top_up_sample()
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
        f"At ten seconds a review, that is about {minutes_to_read(size)} min. You can pause, "
        "share the work, and add more later. The more you read, the narrower the margin."
    )
    if st.button("Draw the sample", type="primary", shortcut="N", disabled=not audit.writable):
        audit.sample(size)
        st.rerun()


def show_result(estimate: Estimate) -> None:
    st.markdown(f"**{estimate.sentence}**")
    if estimate.with_earlier:
        st.markdown(f"Together with the earlier exports: {estimate.with_earlier.sentence}")
    count, low, high = estimate.counts
    interval = f"between {low:,.0f} and {high:,.0f}, from the sample"
    figures = [
        ("Estimated mismatches", f"{count:,.0f}", interval),
        ("Suspects", f"{sample.suspects:,}", "the model's opinion"),
        ("Confirmed", f"{sample.confirmed:,}", "called a mismatch by a person"),
    ]
    show_figures(*figures)
    st.caption(
        "These are three different things: only the first speaks of the whole file. A 95% "
        "interval is a range made in a way that holds the true figure 19 times in 20."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        more = min(MORE, sample.room)
        if more > 0 and st.button(f"Read {more} more", disabled=not audit.writable):
            audit.sample(sample.size + more)
            st.rerun()
        if st.button("Undo", shortcut="Z", disabled=not audit.writable):
            if audit.undo(who=who, in_sample=True):
                st.rerun()
            st.caption("You have no verdict here to undo.")

    if estimate.unclear:
        st.header("With unclear reviews counted each way")
        ways = {
            "As right": estimate.unclear_as_right,
            "As mismatches": estimate.unclear_as_mismatch,
        }
        rates = [(f"{way.rate:.1%}", f"{way.low:.1%} to {way.high:.1%}") for way in ways.values()]
        table = pd.DataFrame(rates, list(ways), ["Mismatch rate", "95% interval"])
        st.table(table.rename_axis(f"{estimate.unclear:,} unclear"), border="horizontal")

    st.header("Where the sample came from")
    st.caption(
        "Each export was cut into three groups by mismatch score, and each was sampled at random. "
        "A group counts by its size, so the estimate is sound even where the model is wrong."
    )
    groups = sample.strata.rename(columns=str.capitalize).rename_axis("Group")
    st.table(groups.map("{:,}".format), border="horizontal")


def next_cards(drawn: SampleView, wants: Wants) -> Json:
    now = drawn.refreshed()
    entries = [
        entry(wants, [review], proposal, None, partial(now.card, review))
        for review, proposal in now.next_reviews(wants.tab, CARDS_AHEAD, wants.undone).items()
    ]
    so_far = ""
    if wants.estimate:
        too_few = f"It needs {ROUND} reviews read at least, with one from every group."
        so_far = estimate.sentence if (estimate := now.estimate) else too_few
    bar = f'<progress value="{now.read}" max="{now.size}"></progress>'
    progress = f"{bar}{now.read:,} of {now.size:,} read"
    return {"entries": entries, "progress": progress, "empty": "", "estimate": so_far}


if sample.awaits_top_up:
    offer_top_up()
elif not sample.size:
    offer_sample()
elif sample.unread:
    # When the last is read, the panel has the page drawn again.
    cards = partial(next_cards, sample)
    verdict_panel(audit.recorder(), who, None, cards, source="sample", version=sample.read)
elif result := sample.estimate:
    show_result(result)
