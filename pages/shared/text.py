"""Shows users' text as text. Most Streamlit elements would read it as Markdown."""

import html
import re
from collections.abc import Iterable

import streamlit as st


def literal(text: str) -> str:
    """For alerts, captions and labels. Prefer `st.text` where it will do."""
    escaped = re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", text)
    # Emoji and icon codes are found after the escapes are undone; a word joiner hides them.
    return re.sub(r":(?=\S+:)", ":\u2060", escaped)


def marked_text(pieces: Iterable[tuple[str, bool]]) -> None:
    """Draws a text from its pieces, with the marked ones highlighted."""
    mark = '<mark style="background:#f5b94266;color:inherit;border-radius:3px">{}</mark>'
    body = "".join((mark if marked else "{}").format(html.escape(text)) for text, marked in pieces)
    st.html(f'<div style="white-space:pre-wrap;overflow-wrap:anywhere">{body}</div>')
