"""The dashboard's navigation. Open it with `starlint serve` or `streamlit run app.py`."""

from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware

from starlint.core.errors import explain
from starlint.pages.shared.access import AuthMiddleware, require_allow_list, require_sign_in
from starlint.pages.shared.current import keep_audit_in_url, served_audit
from starlint.pages.shared.presses import presses_route
from starlint.pages.shared.text import literal
from starlint.pages.shared.tour import show_tour

PAGES = Path(__file__).parent / "pages"
SECTIONS = {
    "The audit": {
        "upload": ":material/upload_file:",
        "summary": ":material/summarize:",
        "themes": ":material/forum:",
        "groups": ":material/bar_chart:",
        "compare": ":material/compare_arrows:",
        "replies": ":material/reply:",
        "triage": ":material/fact_check:",
        "estimate": ":material/percent:",
        "map": ":material/scatter_plot:",
        "report": ":material/ios_share:",
    },
    "Model checks": {
        "attacks": ":material/bolt:",
        "detectors": ":material/radar:",
        "model": ":material/monitoring:",
    },
}


def main() -> None:
    st.set_page_config(page_title="starlint", page_icon="⭐", layout="wide")
    first = "summary" if served_audit() else "upload"
    sections = {
        section: [_page(name, icon, default=name == first) for name, icon in pages.items()]
        for section, pages in SECTIONS.items()
    }
    # Streamlit serves the default page at "/" alone, so a hidden twin answers to its name.
    sections["The audit"].append(
        st.Page(PAGES / f"{first}.py", visibility="hidden", title=first.title())
    )
    page = st.navigation(sections, expanded=True)
    try:
        require_sign_in()
        keep_audit_in_url()
        show_tour(page.title.lower())
        page.run()
    except Exception as error:
        if (message := explain(error)) is None:
            raise
        st.error(literal(message))


def _page(name: str, icon: str, default: bool) -> st.Page:
    path = "first" if default else name
    return st.Page(
        PAGES / f"{name}.py", title=name.title(), icon=icon, url_path=path, default=default
    )


app = st.App(
    main,
    lifespan=require_allow_list,
    routes=[presses_route()],
    middleware=[Middleware(AuthMiddleware)],
)
