"""The fields that choose an audit's models: before it starts, and again if it fails."""

from dataclasses import replace
from typing import Any

import streamlit as st

from starlint.core.audit.model import model_named, naming_hint, typed_name
from starlint.core.errors import StarlintError
from starlint.core.settings import Settings

from .access import is_shared
from .text import literal


def ask_models(settings: Settings) -> Settings | None:
    """`settings` with the models as typed, or None while something stands in their way."""
    st.caption(literal(naming_hint()))
    model = st.text_input(
        "Encoder to fine-tune",
        typed_name(settings.model),
        help="“auto” chooses by the reviews' languages.",
        **_kept("model", settings),
    )
    as_is = st.checkbox(
        "It is my own classifier: audit it as it is, without fine-tuning",
        settings.as_is,
        **_kept("as_is", settings),
    )
    judge = st.text_input(
        "Judge of the suspects",
        typed_name(settings.judge),
        help="“auto” chooses by the reviews' languages. Or name a model, or an OpenAI-compatible "
        "server with its model, such as `http://localhost:11434/v1#llama3.2` for Ollama.",
        **_kept("judge", settings),
    ).strip()
    is_server = "://" in judge
    allowed = may_send_to(judge.partition("#")[0] if is_server else None, "models")
    star_model = st.text_input(
        "Classifier beside the judge",
        typed_name(settings.star_model),
        help="The default one is used only for languages other than English. Any other always is.",
        **_kept("star_model", settings),
    )
    layer = st.number_input(
        "Layer to score and map",
        1,
        value=settings.layer,
        placeholder="The last",
        **_kept("layer", settings),
    )
    try:
        chosen = replace(
            settings,
            model=_named(model, settings.model),
            judge=judge if is_server else _named(judge, settings.judge),
            star_model=_named(star_model, settings.star_model),
            layer=layer,
            as_is=as_is,
        )
    except StarlintError as error:
        st.error(literal(str(error)))
        return None
    return chosen if allowed else None


def _kept(field: str, settings: Settings) -> dict[str, Any]:
    """Keywords that keep what was entered while a question or an error hides the field."""
    return {"key": f"models-{field}-{getattr(settings, field)}", "persist_state": "page"}


def _named(typed: str, before: str) -> str:
    """A folder that the command line chose may stay, though none can be typed here."""
    return before if typed == before else model_named(typed)


def may_send_to(server: str | None, place: str) -> bool:
    """Asks for consent, if there is a server. `place` tells the questions on one page apart."""
    if not server:
        return True
    # The server's key must not go to an address that a visitor chooses.
    if is_shared():
        st.error("A shared dashboard sends no reviews to a server. Use `starlint audit --judge`.")
        return False
    return st.checkbox(
        f"Send the reviews' texts to {literal(server)}",
        key=f"consent-{place}-{server}",
        help="The key in `OPENAI_API_KEY` goes with them, if there is one.",
    )
