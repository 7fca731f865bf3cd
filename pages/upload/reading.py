"""Reads what was dropped on Upload, and shows how it was read."""

from dataclasses import dataclass, replace

import pandas as pd
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from starlint.core.audit.create import (
    SAMPLE,
    Choices,
    ColumnsError,
    NewAudit,
    ParseReport,
    column_name,
)
from starlint.core.errors import StarlintError
from starlint.core.report.charts.ratings import rating_histogram
from starlint.core.wording import without_flags
from starlint.pages.shared.text import literal

from .corrections import ask, current_corrections, discard_corrections

FIRST_ROWS = 6
state = st.session_state


@dataclass(frozen=True)
class Attempt:
    """The outcome of reading some files, known by their ids, with some choices."""

    files: tuple[str, ...] = ()
    choices: Choices | None = None
    new: NewAudit | None = None
    """After a failure, what these files last gave with other choices, if anything."""
    failure: StarlintError | None = None


def choose_source(sample: bool) -> None:
    state["use_sample"] = sample


def read_dropped(files: list[UploadedFile]) -> tuple[NewAudit | None, StarlintError | None]:
    """The `new` and `failure` of an `Attempt`, made once for each set of files and choices."""
    ids = tuple(file.file_id for file in files)
    if state.get("use_sample"):
        st.caption("The sample is an invented shop's export. Its reviews are model-written.")
        ids, files = (SAMPLE.name,), []
    last: Attempt = state.get("attempt", Attempt())
    # Corrections outlast the adding or removing of a file, but are not for another export.
    if ids != last.files and not set(ids) & set(last.files):
        discard_corrections()
    (corrections := current_corrections()).take_entered()
    choices = corrections.choices
    if not ids:
        state["attempt"] = Attempt()
    elif (ids, choices) != (last.files, last.choices):
        uploads = [(file.name, file.getvalue()) for file in files]
        try:
            if choices.text == ():
                raise StarlintError("Choose at least one column for the text.")
            with st.spinner("Reading the file"):
                new = NewAudit.of_uploads(uploads or [("sample.csv", SAMPLE.read_bytes())], choices)
            state["attempt"] = Attempt(ids, choices, new)
        except StarlintError as error:
            state["attempt"] = Attempt(ids, choices, last.new if ids == last.files else None, error)
    return state["attempt"].new, state["attempt"].failure


def show_failure(error: StarlintError) -> None:
    if isinstance(error, ColumnsError):
        ask(error)
    else:
        st.error(literal(without_flags(str(error))))
    if current_corrections().choices != Choices():
        st.button("Undo my corrections", on_click=discard_corrections)


def _forget(new: NewAudit) -> None:
    new.forget()
    state["attempt"] = replace(state["attempt"], choices=None)


def show_reading(new: NewAudit) -> None:
    reading, usable = new.reading, new.reviews
    st.header("How it was read")
    st.write(f"**{reading.usable_rows:,} of {reading.rows:,} rows** can be audited.")
    for note in reading.notes:
        st.info(literal(without_flags(note)))
    if reading.remembered:
        st.button("Forget the earlier choices", on_click=_forget, args=(new,))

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
            st.dataframe(new.skipped.rename(columns=str.title), hide_index=True)


def _columns(reading: ParseReport) -> pd.DataFrame:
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
