"""Shows what went wrong in plain words, beside the control that was pressed.

A press that fails leaves its page undrawn or half drawn. So the page is drawn again, with the
message over it. A failure without a press is the page's own, and its message ends the page.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from starlint.core.errors import explain

from .text import literal

_UNEXPECTED = "That did not work, through a fault in starlint. The server's log has the details."


@contextmanager
def explaining_failures() -> Iterator[None]:
    """Surrounds a page."""
    if earlier := st.session_state.pop("failure", None):
        st.toast(literal(earlier), icon=":material/error:", duration="long")
    try:
        yield
    except Exception as error:
        if (message := explain(error)) is None:
            raise
        if _was_pressed():
            st.session_state["failure"] = message
            st.rerun()
        if message != earlier:
            st.error(literal(message))


def _was_pressed() -> bool:
    """Whether a button started this run."""
    context = get_script_run_ctx()
    widgets = context.session_state.get_widget_states() if context else []
    return any(widget.trigger_value for widget in widgets)


def explain_escaped(error: Exception) -> bool:
    """Handles an error in a callback, a dialog or a fragment. Returns whether it is dealt with."""
    message, context = explain(error), get_script_run_ctx()
    if context and not context.has_script_started:
        st.session_state["failure"] = message or _UNEXPECTED
        st.rerun()  # No script is running, so this only asks for the next run.
        return True
    if message:
        st.error(literal(message))
    return message is not None
