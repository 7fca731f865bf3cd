"""Shows how an export was read, so that the user can see that it was."""

import pandas as pd
import streamlit as st

from starlint.core.report.charts.ratings import rating_histogram
from starlint.core.report.queue import skipped_rows
from starlint.core.reviews import Export, Reading
from starlint.pages.shared.text import column_name, literal

FIRST_ROWS = 6


def show_reading(export: Export) -> None:
    reading, records = export.reading, export.records
    usable = records[records["skipped"] == ""]
    st.header("How it was read")
    st.write(f"**{reading.usable_rows:,} of {reading.rows:,} rows** can be audited.")
    for note in reading.notes:
        st.info(literal(note))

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
