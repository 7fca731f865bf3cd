"""Upload's choices of effort, models and an audit to follow, and the bar that starts the audit."""

import threading
from dataclasses import dataclass, field
from pathlib import Path

import streamlit as st

from starlint.core.audit.create import Choices, Column, NewAudit, ParseReport, column_name
from starlint.core.errors import StarlintError
from starlint.core.settings import EFFORTS, Settings
from starlint.core.wording import counted, without_flags
from starlint.pages.shared.access import is_shared, signed_in
from starlint.pages.shared.current import known_audits, open_page
from starlint.pages.shared.model_fields import ask_models
from starlint.pages.shared.text import literal

from .audits import describe
from .corrections import discard_corrections
from .reading import choose_source

state = st.session_state


@dataclass
class PendingAudit:
    """The one audit that an export gets, however often Start is pressed.

    A second click runs the page again while its first run is still at work, so they take turns.
    """

    new: NewAudit
    audit_id: str | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)

    def start(self, settings: Settings, after: Path | None, choices: Choices) -> str:
        with self.lock:
            if self.audit_id is None:
                owner = signed_in() if is_shared() else None
                audit = self.new.set_up(settings, after=after, owner=owner)
                self.audit_id = audit.folder.name
                audit.start()
                if choices != Choices():
                    self.new.remember(choices)
            return self.audit_id


def forget_started_audit() -> None:
    """Clears the page for the next export, unless this run is a late click on Start."""
    if "pending" not in state or not (audit_id := state["pending"].audit_id):
        return
    # Once another page has run, only drawing the button again tells whether it was clicked.
    if st.button("Start audit", "start"):
        open_page("triage", audit_id)
    for key in ("pending", "attempt", "chosen_effort"):
        state.pop(key, None)
    discard_corrections()
    choose_source(sample=False)
    st.rerun()


def offer_start(new: NewAudit, choices: Choices | None) -> None:
    """`new` was read with the `choices`. They are None while a correction stands in the way."""
    if "pending" not in state or state["pending"].new is not new:
        state["pending"] = PendingAudit(new)
    pending = state["pending"]

    st.header("How to audit it")
    effort = _ask_effort(new)
    costs = st.empty()
    after = _ask_earlier_audit()
    split = _ask_split(new.reading)
    with st.expander("Models"):
        settings = ask_models(Settings(effort, split=split))
    megabytes = new.downloads(settings or Settings(effort))
    download = f"{sum(megabytes.values()) / 1000:.1f} GB" if megabytes else ""
    listed = ", ".join(f"{name} ({size:,} MB)" for name, size in megabytes.items())
    costs.caption(
        "You can start on a first queue within seconds. Times are for this machine's processor. "
        + (f"**This audit first downloads {download}**: {listed}." if megabytes else "")
    )

    with st.bottom:
        problem = st.empty()
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            clicked = st.button(
                "Start audit",
                "start",
                type="primary",
                icon=":material/play_arrow:",
                disabled=settings is None or choices is None,
            )
            if choices is None:
                promise = "The file can't be read that way. See **Correct the reading** above."
            elif settings is None:
                promise = "See **Models** above."
            else:
                promise = _promise(new, settings, download)
            st.container().markdown(promise)
    if clicked and settings and choices:
        try:
            audit_id = pending.start(settings, after, choices)
        except StarlintError as error:
            problem.error(literal(without_flags(str(error))))
        else:
            open_page("triage", audit_id)


def _ask_effort(new: NewAudit) -> str:
    efforts = list(EFFORTS)
    captions = []
    for name in efforts:
        possible = not new.tuning_needs or not EFFORTS[name].training_tokens
        gives = EFFORTS[name].description if possible else "For this file, a queue only."
        captions.append(f"{gives} **{new.time(Settings(name)).capitalize()}.**")
    usual = new.usual_effort
    # The key keeps the choice when the times change, and `chosen_effort` when the usual one does.
    start = efforts.index(state.get("chosen_effort", usual))
    effort = st.radio("Effort", efforts, start, str.title, f"effort-{usual}", captions=captions)
    if effort != efforts[start]:
        state["chosen_effort"] = effort
    return effort


def _ask_earlier_audit() -> Path | None:
    if not (audits := known_audits()):
        return None
    chosen = st.selectbox(
        "Earlier audit to follow",
        list(audits),
        None,
        lambda audit_id: f"{audits[audit_id].name} · {describe(audits[audit_id])}",
        key="follow",
        persist_state="page",
        placeholder="None: start afresh",
        help="For a later export of the same reviews. It keeps that audit's verdicts, its sample "
        "for the estimate, and its tuned model.",
    )
    return audits[chosen].folder if chosen in audits else None


def _ask_split(reading: ParseReport) -> Column | None:
    taken = (*reading.text_columns, reading.rating_column, reading.date_column)
    if not (columns := [column for column in reading.columns if column not in taken]):
        return None
    return st.selectbox(
        "Column of training and test splits",
        columns,
        None,
        column_name,
        key="split",
        persist_state="page",
        placeholder="None: each file is a split" if len(reading.files) > 1 else "None",
        help="For a training set. A text that lies in two splits is then flagged as a leak.",
    )


def _promise(new: NewAudit, settings: Settings, download: str) -> str:
    """What pressing Start will cost, and what it won't give."""
    time = new.time(settings)
    cost = f"{counted(new.reading.usable_rows, 'review')} at {settings.effort} effort: {time}"
    cost += f", after a download of {download}." if download else "."
    if not new.tuning_needs:
        return cost
    return (
        f"{cost} **You get the queue, but no map, surprise scores or attacks.** They need a model "
        f"tuned on {new.tuning_needs}."
    )
