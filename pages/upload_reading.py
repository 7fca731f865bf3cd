"""Reads what was dropped on Upload, and shows how it was read."""

import pandas as pd
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from starlint.core.errors import StarlintError
from starlint.core.report.charts.ratings import rating_histogram
from starlint.core.report.queue import skipped_rows
from starlint.core.reviews import Choices, ColumnsError, Export, Reading, forget
from starlint.core.store.home import choices_folder
from starlint.core.store.uploads import SAMPLE, read_uploads
from starlint.core.wording import without_flags
from starlint.pages.shared.text import literal
from starlint.pages.upload_corrections import ask, column_name

FIRST_ROWS = 6
state = st.session_state


def choose_source(sample: bool) -> None:
    state.update(use_sample=sample, choices=Choices(), export=None)


def read_dropped(files: list[UploadedFile]) -> Export | None:
    """The export, read once for each set of choices; or what stands in the way."""
    choices = state.setdefault("choices", Choices())
    if state.setdefault("use_sample", False):
        st.caption("The sample is an invented shop's export. Its reviews are model-written.")
        files = []
    elif not (files := _without_failed(files)):
        return None
    if not state.get("export") or state["export"][0] != choices:
        uploads = [(file.name, file.getvalue()) for file in files]
        try:
            with st.spinner("Reading the file"):
                export = read_uploads(uploads or [("sample.csv", SAMPLE.read_bytes())], choices)
        except StarlintError as error:
            state["failed"] = bool(files)
            _show_failure(error, choices)
            return None
        state.update(export=(choices, export), failed=False)
    return state["export"][1]


def _without_failed(files: list[UploadedFile]) -> list[UploadedFile]:
    """The uploader keeps every file. A new drop sets aside the one before it, if that failed."""
    drops: dict[str, int] = state.setdefault("drops", {})
    aside: set[str] = state.setdefault("set_aside", set())
    if new := [file.file_id for file in files if file.file_id not in drops]:
        last = max(drops.values(), default=0)
        if state.get("failed"):
            aside.update(file for file, drop in drops.items() if drop == last)
        drops.update(dict.fromkeys(new, last + 1))
    kept = [file for file in files if file.file_id not in aside] or files
    if names := ", ".join(file.name for file in files if file not in kept):
        st.caption(f"Left out, since it could not be read: {literal(names)}")
    return kept


def _show_failure(error: StarlintError, choices: Choices) -> None:
    if isinstance(error, ColumnsError):
        ask(error)
    else:
        st.error(literal(without_flags(str(error))))
    if choices != Choices():
        st.button("Undo my corrections", on_click=choose_source, args=(state["use_sample"],))


def _forget(reading: Reading) -> None:
    forget(reading.columns, choices_folder())
    state["export"] = None


def show_reading(export: Export) -> None:
    reading, records = export.reading, export.records
    usable = records[records["skipped"] == ""]
    st.header("How it was read")
    st.write(f"**{reading.usable_rows:,} of {reading.rows:,} rows** can be audited.")
    for note in reading.notes:
        st.info(literal(without_flags(note)))
    if reading.remembered:
        st.button("Forget the earlier choices", on_click=_forget, args=(reading,))

    left, right = st.columns(2, gap="large", vertical_alignment="center")
    left.dataframe(_columns(reading), hide_index=True)
    right.plotly_chart(rating_histogram(usable["rating"], reading.scale))

    first = usable.head(FIRST_ROWS)
    first = first.assign(text=first["text"].str.replace("\n", " · "))
    first = first.assign(rating=first["rating"].map(reading.scale.name), date=first["date"].dt.date)
    found = [
        role
        for role in ("product", "date", "author")
        if getattr(reading, f"{role}_column") is not None
    ]
    st.dataframe(
        first[["row", "rating", "text", *found]].rename(columns=str.title),
        hide_index=True,
        column_config={"Text": st.column_config.TextColumn(width="large")},
    )
    if reading.skipped:
        counts = ", ".join(f"{reason} ({count:,})" for reason, count in reading.skipped.items())
        with st.expander(f"Skipped rows: {literal(counts)}"):
            st.dataframe(skipped_rows(records).rename(columns=str.title), hide_index=True)


def _columns(reading: Reading) -> pd.DataFrame:
    scale = reading.scale
    ends = f"{scale.name(scale.low)} to {scale.name(scale.high)}"
    found = {
        "Text": " + ".join(map(column_name, reading.text_columns)),
        "Rating": column_name(reading.rating_column),
        "Scale": f"{ends} (assumed)" if scale.assumed else ends,
        "Product": column_name(reading.product_column),
        "Date": column_name(reading.date_column),
        "Author": column_name(reading.author_column),
    }
    return pd.DataFrame(found.items(), columns=["What", "In your file"])
