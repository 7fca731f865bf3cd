"""Upload: drop an export, see how it was read, and start its audit."""

import streamlit as st

from starlint.pages.upload_audits import list_earlier_audits
from starlint.pages.upload_corrections import offer_corrections
from starlint.pages.upload_reading import choose_source, read_dropped, show_reading
from starlint.pages.upload_start import forget_started_audit, offer_start

forget_started_audit()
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
