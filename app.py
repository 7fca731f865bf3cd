"""The dashboard's navigation. Open it with `starlint serve` or `streamlit run app.py`."""

from pathlib import Path

import streamlit as st

from core.errors import StarlintError
from pages.parts.current import keep_audit_in_url, served_audit
from pages.parts.text import literal

PAGES = {
    "upload": ":material/upload_file:",
    "summary": ":material/summarize:",
    "triage": ":material/fact_check:",
    "estimate": ":material/percent:",
    "map": ":material/scatter_plot:",
    "attacks": ":material/bolt:",
    "detectors": ":material/radar:",
    "model": ":material/monitoring:",
    "report": ":material/ios_share:",
}


def main() -> None:
    st.set_page_config(page_title="starlint", page_icon="⭐", layout="wide")
    folder = Path(__file__).parent / "pages"
    first = "summary" if served_audit() else "upload"
    pages = [
        st.Page(folder / f"{name}.py", title=name.title(), icon=icon, default=name == first)
        for name, icon in PAGES.items()
    ]
    page = st.navigation(pages)
    try:
        keep_audit_in_url()
        page.run()
    except (StarlintError, OSError) as error:
        st.error(literal(str(error)))


app = st.App(main)
