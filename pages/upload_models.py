"""The Upload page's choice of a judge, and what the chosen models cost to download."""

import streamlit as st

from starlint.core.settings import AUTOMATIC
from starlint.pages.shared.access import is_shared
from starlint.pages.shared.text import literal


def ask_judge() -> tuple[str, bool]:
    """The judge as typed, and whether the audit may start: a server needs the user's consent."""
    judge = st.text_input(
        "Judge of the suspects",
        AUTOMATIC,
        help="“auto” chooses by the reviews' languages. Or name a model, or an OpenAI-compatible "
        "server with its model, such as `http://localhost:11434/v1#llama3.2` for Ollama.",
    ).strip()
    if "://" not in judge:
        return judge, True
    # The server's key must not go to an address that a visitor chooses.
    if is_shared():
        st.error("A shared dashboard sends no reviews to a server. Use `starlint audit --judge`.")
        return judge, False
    label = f"Send the suspects' texts to {literal(judge.partition('#')[0])}"
    help_text = "The key in `OPENAI_API_KEY` goes with them, if there is one."
    return judge, st.checkbox(label, key=f"consent-{judge}", help=help_text)


def describe_downloads(megabytes: dict[str, int]) -> str:
    if not megabytes:
        return ""
    listed = ", ".join(f"{name} ({size:,} MB)" for name, size in megabytes.items())
    return f"**This audit first downloads {sum(megabytes.values()) / 1000:.1f} GB**: {listed}."
