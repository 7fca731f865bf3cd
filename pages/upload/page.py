"""Upload: drop an export, see how it was read, and start its audit."""

import streamlit as st

from starlint.core.audit.shipped import open_sample
from starlint.pages.shared.access import is_shared, signed_in
from starlint.pages.shared.current import open_page
from starlint.pages.upload.audits import list_earlier_audits
from starlint.pages.upload.corrections import current_corrections, offer_corrections
from starlint.pages.upload.reading import choose_source, read_dropped, show_failure, show_reading
from starlint.pages.upload.start import forget_started_audit, offer_start

forget_started_audit()
st.title("Find the reviews whose stars contradict their text")
files = st.file_uploader(
    "Drop a review export: CSV, Excel, JSON or Parquet, zipped or not. It stays on this machine.",
    accept_multiple_files=True,
    on_change=choose_source,
    args=(False,),
)
with st.container(horizontal=True, vertical_alignment="center"):
    if st.button("Try the sample", icon=":material/science:"):
        open_page("summary", open_sample(signed_in() if is_shared() else None))
    st.button("Audit its file yourself", type="tertiary", on_click=choose_source, args=(True,))

# One container, so that the fields below keep their place, and what is being typed into them.
with st.container():
    new, failure = read_dropped(files)
    if new:
        show_reading(new)
    elif failure:
        show_failure(failure)
if new:
    offer_corrections(new, failure)
    offer_start(new, None if failure else current_corrections().choices)

list_earlier_audits()
