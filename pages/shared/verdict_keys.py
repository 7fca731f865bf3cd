"""The buttons beside a card, each with its key."""

import math
from collections.abc import Callable

import streamlit as st

from starlint.core.judging.verdicts import CAUSES, MISMATCH, RIGHT, UNCLEAR, VERDICTS
from starlint.core.reviews import Scale
from starlint.pages.shared.sitting import Decision, Sitting
from starlint.pages.shared.text import literal

# Streamlit keeps C and R for itself.
KEYS = {MISMATCH: "M", RIGHT: "K", UNCLEAR: "U"}
_CAUSE_KEYS = {"backwards": "B", "delivery": "D", "visibility": "V", "other": "O"}
_MOST_RATING_BUTTONS = 11


def verdict_keys(
    sitting: Sitting, given: float, proposal: float, reviews: Callable[[], list[int]]
) -> None:
    """For the sitting's card. `reviews` is asked, when a key is pressed, what it applies to.

    Each card has buttons of its own, so no key reaches a review that is not yet on screen.
    """
    scale, card = sitting.audit.reading.scale, f"{sitting.source}-{sitting.card}"

    def decide(verdict: str, rating: float | None = None) -> None:
        cause = st.session_state.pop(f"cause-{card}", "") if verdict == MISMATCH else ""
        note = st.session_state.get(f"note-{card}", "")
        sitting.judge_card(reviews(), Decision(verdict, rating, cause, note))

    proposed = "" if math.isnan(proposal) else f": should be {literal(scale.name(proposal))}"
    for verdict, key in KEYS.items():
        mismatch = verdict == MISMATCH
        st.button(
            VERDICTS[verdict] + (proposed if mismatch else ""),
            f"{verdict}-{card}",
            on_click=decide,
            args=(verdict, float(proposal) if mismatch else None),
            disabled=mismatch and not proposed,
            shortcut=key,
            width="stretch",
        )
    with st.container(horizontal=True, gap="xsmall"):
        # A random sample with its hard cases skipped would no longer be random.
        if sitting.source != "sample":
            skip = {"on_click": sitting.skip, "args": (sitting.card,), "shortcut": "S"}
            st.button("Skip", f"skip-{card}", width="stretch", **skip)  # type: ignore[arg-type]
        undo_button(sitting)
    _ratings(scale, given, card, lambda rating: decide(MISMATCH, rating))
    _causes(card)
    st.text_input("Note", key=f"note-{card}", placeholder="Note", label_visibility="collapsed")


def undo_button(sitting: Sitting, stretch: bool = True) -> None:
    width = "stretch" if stretch else "content"
    st.button("Undo", "undo", on_click=sitting.undo, shortcut="Z", width=width)  # type: ignore[arg-type]


def _ratings(scale: Scale, given: float, card: str, choose: Callable[[float], None]) -> None:
    others = [rating for rating in scale.values() if rating != given]
    label, key = "Mismatch, and it should be", f"rating-{card}"
    if len(scale.values()) > _MOST_RATING_BUTTONS:
        st.selectbox(
            label,
            others,
            None,
            scale.name,
            key,
            on_change=lambda: choose(st.session_state[key]),
            placeholder="Choose a rating",
        )
        return
    digits = {float(digit): str(digit) for digit in range(10)}
    if scale.low > 0:
        digits[10] = "0"
    st.caption(label)
    with st.container(horizontal=True, gap="xsmall"):
        for rating in others:
            st.button(
                literal(scale.name(rating)) + ("" if scale.labels else "★"),
                f"{key}-{rating}",
                on_click=choose,
                args=(rating,),
                shortcut=digits.get(rating),
                size="small",
            )


def _causes(card: str) -> None:
    key = f"cause-{card}"

    def toggle(cause: str) -> None:
        st.session_state[key] = "" if st.session_state.get(key) == cause else cause

    st.caption("If you wish, first a cause or a note")
    for cause, shortcut in _CAUSE_KEYS.items():
        chosen = st.session_state.get(key) == cause
        st.button(
            CAUSES[cause],
            f"{key}-{cause}",
            on_click=toggle,
            args=(cause,),
            type="primary" if chosen else "secondary",
            icon=":material/check:" if chosen else None,
            shortcut=shortcut,
            size="small",
            width="stretch",
        )
