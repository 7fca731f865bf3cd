"""A list of reviews that someone picked out, with the way to Triage."""

import pandas as pd
import streamlit as st

from starlint.core.reviews import Scale
from starlint.core.wording import counted
from starlint.pages.shared.selection import open_in_triage
from starlint.pages.shared.text import literal

_LISTED = 1000


def review_list(reviews: pd.DataFrame, scale: Scale, label: str, in_common: str) -> None:
    """`reviews` are lines of the queue. `label` says in Triage where they came from."""
    count, suspects = len(reviews), int(reviews["suspect"].sum())
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{counted(count, 'review')}**, with {counted(suspects, 'suspect')}")
        if st.button("Open in Triage", type="primary", icon=":material/fact_check:"):
            open_in_triage(reviews.index.tolist(), label)
    st.write(literal(in_common))
    listed = reviews.head(_LISTED)
    table = pd.DataFrame(
        {
            "Row": listed["row"],
            "Rated": listed["rating"].map(scale.name),
            "Reads as": listed["suggested_rating"].map(scale.name),
            "Mismatch": listed["mismatch"],
            "Review": listed["text"].str.slice(0, 2000).str.replace("\n", " "),
        }
    )
    columns = {
        "Row": st.column_config.NumberColumn(width=60),
        "Rated": st.column_config.TextColumn(width=70),
        "Reads as": st.column_config.TextColumn(width=80),
        "Mismatch": st.column_config.ProgressColumn(
            help="How likely it is that the rating contradicts the text.",
            format="%.2f",
            min_value=0,
            max_value=1,
            width=110,
        ),
        "Review": st.column_config.TextColumn(width=640),
    }
    st.dataframe(table, hide_index=True, column_config=columns)
    if count > _LISTED:
        st.caption(f"The {_LISTED:,} most suspect are listed. Triage gets all of them.")
