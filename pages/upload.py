"""Upload: drop an export, see how it was read, and start its audit."""

from dataclasses import replace

import streamlit as st

from starlint.core import jobs
from starlint.core.audit import prepare_audit
from starlint.core.errors import StarlintError
from starlint.core.ranking.plan import Workload, downloads, expected_seconds
from starlint.core.reviews import Choices, Export, remember
from starlint.core.reviews.usable import Reviews
from starlint.core.settings import EFFORTS, Settings
from starlint.core.store.home import choices_folder, models_folder
from starlint.core.store.status import duration
from starlint.core.store.tracker import machine_pace
from starlint.core.store.uploads import model_named
from starlint.pages.shared.current import open_page
from starlint.pages.shared.text import literal
from starlint.pages.upload_audits import list_earlier_audits
from starlint.pages.upload_corrections import offer_corrections
from starlint.pages.upload_models import ask_judge, describe_downloads
from starlint.pages.upload_reading import choose_source, read_dropped, show_reading

state = st.session_state


def offer_start(export: Export) -> None:
    st.header("Start the audit")
    default = Settings()
    usable = export.records[export.records["skipped"] == ""]
    work = Workload.of(Reviews(usable, export.reading.scale))
    efforts = [name for name, effort in EFFORTS.items() if work.reviews <= effort.most_reviews]
    times = [expected_seconds(work, Settings(effort), machine_pace()) for effort in efforts]
    effort = st.radio(
        "Effort",
        efforts,
        index=efforts.index(default.effort) if default.effort in efforts else 0,
        format_func=str.title,
        captions=[
            f"{EFFORTS[effort].description} **{duration(seconds).capitalize()}.**"
            for effort, seconds in zip(efforts, times, strict=True)
        ],
    )
    costs = st.empty()
    with st.expander("Models"):
        st.caption(
            "A name on Hugging Face, downloaded on first use, or the name of a folder in "
            f"{literal(str(models_folder()))}."
        )
        model = st.text_input(
            "Encoder to fine-tune", default.model, help="“auto” chooses by the reviews' languages."
        )
        as_is = st.checkbox("It is my own classifier: audit it as it is, without fine-tuning")
        judge, may_start = ask_judge()
        star_model = st.text_input(
            "Classifier beside the judge",
            default.star_model,
            help="This one is used only for languages other than English. Any other always is.",
        )
        layer = st.number_input("Layer to score and map", 1, value=None, placeholder="The last")
    try:
        names = model_named(model), model_named(star_model)
        named_judge = judge if "://" in judge else model_named(judge)
        settings = Settings(effort, *names, layer, as_is=as_is, judge=named_judge)
    except StarlintError as error:
        st.error(literal(str(error)))
        settings, may_start = default, False
    costs.caption(
        "You can start on a first queue within seconds. Times are for this machine's processor. "
        + describe_downloads(
            downloads(work, replace(settings, effort=effort), usable["model_text"])
        )
    )
    if st.button(
        "Start audit", type="primary", icon=":material/play_arrow:", disabled=not may_start
    ):
        audit = prepare_audit(None, export, settings)
        if state["choices"] != Choices():
            reading = export.reading
            remember(state["choices"], reading.columns, choices_folder(), reading.files[0])
        jobs.start(audit)
        choose_source(sample=False)
        open_page("triage", audit.path.name)


st.title("Find the reviews whose stars contradict their text")
files = st.file_uploader(
    "Drop a review export: CSV, Excel, JSON or Parquet, zipped or not. It stays on this machine.",
    accept_multiple_files=True,
    on_change=choose_source,
    args=(False,),
)
st.button("Try the sample", icon=":material/science:", on_click=choose_source, args=(True,))

if export := read_dropped(files):
    show_reading(export)
    offer_corrections(export)
    offer_start(export)

list_earlier_audits()
