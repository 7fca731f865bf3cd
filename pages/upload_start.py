"""Upload's choices of effort, models and an audit to follow, and the bar that starts the audit."""

import threading
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
import streamlit as st

from starlint.core import jobs
from starlint.core.errors import StarlintError
from starlint.core.models.folds import MIN_TEXTS, MIN_TEXTS_PER_SIDE
from starlint.core.models.languages import sampled_languages, with_encoder
from starlint.core.models.sampling import MOST_ENCODED
from starlint.core.preparation import prepare_audit
from starlint.core.ranking.plan import Workload, downloads, expected_seconds
from starlint.core.reviews import Choices, Column, Export, Reading, remember
from starlint.core.reviews.names import shown
from starlint.core.reviews.usable import Reviews
from starlint.core.settings import EFFORTS, Settings
from starlint.core.store.home import choices_folder
from starlint.core.store.status import duration
from starlint.core.store.tracker import machine_pace
from starlint.core.wording import counted, without_flags
from starlint.pages.shared.current import known_audits, open_page
from starlint.pages.shared.model_fields import ask_models
from starlint.pages.shared.text import literal
from starlint.pages.upload_audits import describe
from starlint.pages.upload_reading import choose_source

state = st.session_state


@dataclass
class PendingAudit:
    """The one audit that an export gets, however often Start is pressed.

    A second click runs the page again while its first run is still at work, so they take turns.
    """

    export: Export
    work: Workload
    languages: pd.Series
    audit_id: str | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)

    def time(self, settings: Settings) -> str:
        settings = with_encoder(settings, lambda: self.languages)
        return duration(expected_seconds(self.work, settings, machine_pace()))

    def downloads(self, settings: Settings) -> dict[str, int]:
        settings = with_encoder(settings, lambda: self.languages)
        return downloads(self.work, settings, self.languages)

    def start(self, settings: Settings, after: Path | None, choices: Choices) -> str:
        with self.lock:
            if self.audit_id is None:
                audit = prepare_audit(None, self.export, settings, after)
                self.audit_id = audit.path.name
                jobs.start(audit)
                if choices != Choices():
                    reading = self.export.reading
                    remember(choices, reading.columns, choices_folder(), reading.files[0])
            return self.audit_id


def forget_started_audit() -> None:
    """Clears the page for the next export, unless this run is a late click on Start."""
    if "pending" not in state or not (audit_id := state["pending"].audit_id):
        return
    # Once another page has run, only drawing the button again tells whether it was clicked.
    if st.button("Start audit", "start"):
        open_page("triage", audit_id)
    del state["pending"]
    choose_source(sample=False)
    st.rerun()


def offer_start(export: Export) -> None:
    if "pending" not in state or state["pending"].export is not export:
        reviews = Reviews(export.records[export.records["skipped"] == ""], export.reading.scale)
        state["pending"] = PendingAudit(
            export, Workload.of(reviews), sampled_languages(reviews.texts)
        )
    pending = state["pending"]

    st.header("How to audit it")
    effort = _ask_effort(pending)
    costs = st.empty()
    after = _ask_earlier_audit()
    split = _ask_split(export.reading)
    with st.expander("Models"):
        settings = ask_models(Settings(effort, split=split))
    megabytes = pending.downloads(settings or Settings(effort))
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
                disabled=settings is None,
            )
            promise = _promise(pending, settings, download) if settings else "See **Models** above."
            st.container().markdown(promise)
    if clicked and settings:
        try:
            audit_id = pending.start(settings, after, state["choices"])
        except StarlintError as error:
            problem.error(literal(without_flags(str(error))))
        else:
            open_page("triage", audit_id)


def _ask_effort(pending: PendingAudit) -> str:
    work, efforts = pending.work, list(EFFORTS)
    captions = []
    for name in efforts:
        possible = work.trainable or not EFFORTS[name].training_tokens
        gives = EFFORTS[name].description if possible else "For this file, a queue only."
        captions.append(f"{gives} **{pending.time(Settings(name)).capitalize()}.**")
    # On a larger file, standard effort is too long a wait to get without choosing it.
    default = efforts.index(Settings().effort if work.reviews <= MOST_ENCODED else "quick")
    return st.radio("Effort", efforts, default, str.title, captions=captions)


def _ask_earlier_audit() -> Path | None:
    if not (audits := known_audits()):
        return None
    chosen = st.selectbox(
        "Earlier audit to follow",
        list(audits),
        None,
        lambda audit_id: f"{audits[audit_id].name} · {describe(audits[audit_id])}",
        key="follow",
        placeholder="None: start afresh",
        help="For a later export of the same reviews. It keeps that audit's verdicts, its sample "
        "for the estimate, and its tuned models.",
    )
    return audits[chosen].folder if chosen in audits else None


def _ask_split(reading: Reading) -> Column | None:
    taken = (*reading.text_columns, reading.rating_column, reading.date_column)
    if not (columns := [column for column in reading.columns if column not in taken]):
        return None
    return st.selectbox(
        "Column of training and test splits",
        columns,
        None,
        shown,
        placeholder="None: each file is a split" if len(reading.files) > 1 else "None",
        help="For a training set. A text that lies in two splits is then flagged as a leak.",
    )


def _promise(pending: PendingAudit, settings: Settings, download: str) -> str:
    """What pressing Start will cost, and what it won't give."""
    work, time = pending.work, pending.time(settings)
    cost = f"{counted(work.reviews, 'review')} at {settings.effort} effort: {time}"
    cost += f", after a download of {download}." if download else "."
    if work.trainable:
        return cost
    return (
        f"{cost} **You get the queue, but no map, surprise scores or attacks.** They need a model "
        f"tuned on {MIN_TEXTS} different texts, {MIN_TEXTS_PER_SIDE} on each side of the scale."
    )
